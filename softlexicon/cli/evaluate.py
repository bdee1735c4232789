"""`softlexicon evaluate`: score a model, or any system's predictions, against labelled text."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from datasets_scripts.errors import InputError
from softlexicon.cli import options
from softlexicon.cli.settings import is_typed

if TYPE_CHECKING:
    from datasets_scripts.records import Record
    from softlexicon.evaluation.rows import Row


def evaluate(
    context: typer.Context,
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
    renames: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="OLD=NEW", help="Score one label as another, on both sides. Repeatable."
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Score only this label, after --map. Repeatable."),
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
    format: options.Format = None,
    field: options.Fields = None,
    offsets: options.Offsets = None,
) -> None:
    """Report precision, recall and F1: overall, by type and by length, with errors by kind.

    With --dataset or --split it scores the test part, and the train part tells which mentions are seen.
    A model remembers the seed of its --split.
    """
    from datasets_scripts.corpora.mixing import answerable, labels_of
    from datasets_scripts.corpora.selection import load_splits
    from datasets_scripts.corpus import Corpus, Reading, read_corpus
    from datasets_scripts.files.outputs import open_output
    from softlexicon.evaluation.attributes import has_attributes
    from softlexicon.evaluation.labels import relabel
    from softlexicon.evaluation.scoring import score
    from softlexicon.reports.pages import write_evaluation_page
    from softlexicon.reports.terminal import format_scores

    def records_of(corpus: Corpus, name: str) -> "list[Record]":
        for what, count in corpus.notes.items():
            print(f"{name}: {what}: {count:,}", file=sys.stderr)
        pairs = zip(corpus.records, corpus.detailed, strict=True)
        return [{**record, "entities": details["entities"]} for record, details in pairs]

    system, files = _system_and_files(arguments or [], predictions, dataset)
    names, reading = _parse_renames(renames or []), Reading.from_options(format, field, offsets, label)
    if split and not predictions:
        from datasets_scripts.splits import seed_for_scoring
        from softlexicon.checkpoints.locating import locate

        seed = seed_for_scoring(locate(system), split, seed, is_typed(context, "seed"))
    parts = load_splits(files, dataset, data_dir, split, seed, need="test", reading=reading)
    gold = records_of(parts["test"], "Gold")
    seen = parts["train"].records if "train" in parts else None
    if train:
        seen = records_of(read_corpus(train, reading=reading), "Training")

    if predictions:
        predicted = records_of(read_corpus(predictions, label), "Predictions")
        known = labels_of(predicted)
        if len(predicted) != len(gold):
            raise InputError(
                f"{predictions} holds {len(predicted):,} records and the gold data holds {len(gold):,}. "
                "Give one prediction for each gold record, in the same order, even where nothing was found."
            )
    else:
        from softlexicon.annotation.annotator import Annotator

        annotator = Annotator(system)
        found, known = annotator(gold), set(annotator.tagger.labels)
        if has_attributes(gold):
            from softlexicon.context.attributes import add_context

            found = add_context(found)
        predicted = list(found)
        if not predicted:  # under torchrun, the first process has them all
            return

    _check_labels(known | labels_of(gold), names, only or [])
    predicted = list(relabel(answerable(gold, predicted), names, only or ()))
    gold, seen = list(relabel(gold, names, only or ())), seen and list(relabel(seen, names, only or ()))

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


def _parse_renames(options: list[str]) -> dict[str, str]:
    renames = {}
    for option in options:
        old, _, new = (part.strip() for part in option.partition("="))
        if not old or not new:
            raise InputError(f"--map {option} is not OLD=NEW. Write it as --map pro=手术.")
        renames[old] = new
    return renames


def _check_labels(labels: set[str], renames: Mapping[str, str], only: list[str]) -> None:
    """A misspelt label would otherwise change the scores without a word."""
    renamed = {renames.get(label, label) for label in labels}
    for option, names, present in (("--map", renames, labels), ("--only", only, renamed)):
        if missing := [name for name in names if name not in present]:
            raise InputError(
                f"{option} names {', '.join(missing)}, which neither side has. "
                f"Use {', '.join(sorted(present))}."
            )


def _warn_of_foreign_types(by_type: "Mapping[str, Row]") -> None:
    """Two names for one type would otherwise pass for a poor model."""
    never_predicted = [label for label, row in by_type.items() if not row["predicted"]]
    never_gold = [label for label, row in by_type.items() if not row["gold"]]
    if never_predicted and never_gold:
        print(
            f"Types only in the gold data: {never_predicted}. Only in the predictions: {never_gold}. "
            "If these name the same things, add --map OLD=NEW. --only LABEL scores some alone.",
            file=sys.stderr,
        )
