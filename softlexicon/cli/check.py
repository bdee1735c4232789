"""`softlexicon check`: look at labelled data before training on it."""

from typing import Annotated

import typer

from softlexicon.cli import options


def check(
    files: options.Files = None,
    dev: options.Dev = None,
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
    split: options.Split = None,
    seed: options.Seed = options.DEFAULT_SEED,
    label: options.Label = None,
    format: options.Format = None,
    field: options.Fields = None,
    offsets: options.Offsets = None,
    lexicon: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A term list to add when measuring coverage. Repeatable."),
    ] = None,
    default_lexicon: Annotated[bool, typer.Option(help="Count the default lexicon in coverage.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Write the whole report as JSON.")] = False,
) -> None:
    """Report samples, counts, overlaps, repairs, shared texts, clashing labels and lexicon coverage.

    Each file is a column of the report, unless --dev, --split or --dataset defines the parts.
    """
    from datasets_scripts.corpora.selection import load_splits
    from datasets_scripts.corpus import Reading, read_corpus
    from datasets_scripts.files.outputs import open_output
    from datasets_scripts.formats.writing import to_json
    from softlexicon.evaluation.checking import check_splits
    from softlexicon.lexicons import defaults as lexicons
    from softlexicon.reports.data_check import format_report
    from tokenization_lexicon.lexicon import Lexicon

    reading = Reading.from_options(format, field, offsets, label)
    if files and not (dev or split or dataset or data_dir):
        parts = {file: read_corpus(file, reading=reading) for file in files}
    else:
        parts = load_splits(files, dataset, data_dir, split, seed, label, dev=dev, need=None, reading=reading)
    terms = lexicons.read_all_terms(lexicon or ()) + lexicons.default_lexicon(
        "both" if default_lexicon else "none"
    )
    report = check_splits(parts, Lexicon(terms) if terms else None)
    with open_output(None) as stream:
        print(to_json(report) if as_json else format_report(report), file=stream)
