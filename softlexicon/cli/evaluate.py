"""`softlexicon evaluate`: score a model, or any system's predictions, against labelled text."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from datasets_scripts.errors import InputError
from softlexicon.cli import options


def evaluate(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL FILE",
            help="A checkpoint's folder or Hub id, then labelled files. With --predictions, the files alone.",
            show_default=False,
        ),
    ] = None,
    predictions: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Score these predictions of the same texts, in place of a model."),
    ] = None,
    train: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Training data, to score seen and unseen mentions. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write the scores as JSON.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page of charts and errors in context.")
    ] = None,
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
    split: options.Split = None,
    seed: options.Seed = options.DEFAULT_SEED,
    label: options.Label = None,
) -> None:
    """Report precision, recall and F1: overall, by type and by length, with errors by kind.

    With --dataset or --split it scores the test part, and the train part tells which mentions are seen.
    """
    from datasets_scripts.corpora.selection import load_splits
    from datasets_scripts.corpus import Corpus, read_corpus
    from datasets_scripts.files.outputs import open_output
    from softlexicon.evaluation.scoring import Records, score
    from softlexicon.reports.pages import write_evaluation_page
    from softlexicon.reports.terminal import format_scores

    def noted(corpus: Corpus, name: str) -> Corpus:
        for what, count in corpus.notes.items():
            print(f"{name}: {what}: {count:,}", file=sys.stderr)
        return corpus

    system, files = _system_and_files(arguments or [], predictions, dataset)
    parts = load_splits(files, dataset, data_dir, split, seed, label, need="test")
    gold = noted(parts["test"], "Gold").records
    if train:
        parts["train"] = noted(read_corpus(train, label), "Training")
    seen = parts["train"].records if "train" in parts else None

    predicted: Records
    if predictions:
        predicted = noted(read_corpus(predictions, label), "Predictions").detailed
        if len(predicted) != len(gold):
            raise InputError(
                f"{predictions} holds {len(predicted):,} records and the gold data holds {len(gold):,}. "
                "Give one prediction for each gold record, in the same order, even where nothing was found."
            )
    else:
        from softlexicon.annotation.annotator import Annotator

        predicted = Annotator(system)(gold)

    if html:
        inputs = [system, *files, *(train or ()), *([data_dir] if data_dir else ())]
        scores = write_evaluation_page(gold, predicted, html, seen, Path(system).resolve().name, inputs)
    else:
        scores = score(gold, predicted, seen)
    _warn_of_foreign_types(scores["by_type"])
    with open_output(None) as stream:
        print(
            json.dumps(scores, ensure_ascii=False, indent=2) if as_json else format_scores(scores),
            file=stream,
        )


def _system_and_files(
    arguments: list[str], predictions: str | None, dataset: str | None
) -> tuple[str, list[str]]:
    """Part what is scored, a model or a file of predictions, from the gold files."""
    named = [predictions, *arguments] if predictions else arguments
    if len(named) < (1 if dataset else 2):
        raise InputError(
            "Give a model and gold data: `evaluate MODEL FILE...`, or `evaluate --predictions FILE FILE...`. "
            "--dataset NAME may stand for the gold files."
        )
    if predictions and arguments and Path(arguments[0], "config.json").is_file():
        raise InputError(f"{arguments[0]} is a model. Give a model or --predictions, not both.")
    return named[0], named[1:]


def _warn_of_foreign_types(by_type: Mapping[str, Any]) -> None:
    """Two names for one type would otherwise pass for a poor model."""
    never_predicted = [label for label, row in by_type.items() if not row["predicted"]]
    never_gold = [label for label, row in by_type.items() if not row["gold"]]
    if never_predicted and never_gold:
        print(
            f"Types only in the gold data: {never_predicted}. Only in the predictions: {never_gold}. "
            "If these name the same things, rename them.",
            file=sys.stderr,
        )
