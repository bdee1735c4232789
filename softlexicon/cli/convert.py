"""`softlexicon convert`: labelled text from one form to another."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from softlexicon.cli import options


def convert(
    files: options.Files = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORM",
            help="jsonl, conll, doccano, label-studio, csv or xlsx. Default: by --output, or jsonl.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Default: standard output.")
    ] = None,
    label: options.Label = None,
    format: options.Format = None,
    field: options.Fields = None,
    offsets: options.Offsets = None,
    unswap: Annotated[
        bool, typer.Option("--unswap", help="Undo CCKS2019's swap of 上下, 左右 and 双两 in every text.")
    ] = False,
) -> None:
    """Convert labelled files or predictions, from standard input if none is named."""
    from datasets_scripts.corpora.swap import unswapped
    from datasets_scripts.corpus import Reading, pair_of, read_corpus
    from datasets_scripts.formats.writing import choose_form, write_records
    from datasets_scripts.quoting import visible

    form, sources = choose_form(output, to), files or ["-"]
    corpus = read_corpus(sources, reading=Reading.from_options(format, field, offsets, label))
    if unswap:
        corpus = unswapped(corpus)
    partners = [file for source in sources for file in pair_of(source) or ()]
    write_records(corpus.detailed, output, form, [*sources, *partners])
    for what, count in corpus.notes.items():
        print(visible(f"{what}: {count:,}"), file=sys.stderr)
