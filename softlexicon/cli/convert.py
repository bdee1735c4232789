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
    unswap: Annotated[
        bool, typer.Option("--unswap", help="Undo CCKS2019's swap of 上下, 左右 and 双两 in every text.")
    ] = False,
) -> None:
    """Convert labelled files or predictions, from standard input if none is named."""
    from datasets_scripts.corpora.swap import unswapped
    from datasets_scripts.corpus import read_corpus
    from datasets_scripts.formats.writing import choose_form, write_records

    form, sources = choose_form(output, to), files or ["-"]
    corpus = read_corpus(sources, label)
    if unswap:
        corpus = unswapped(corpus)
    brat_pairs = [
        Path(source).with_suffix(ending)
        for source in sources
        if Path(source).suffix in (".ann", ".txt") and Path(source).with_suffix(".ann").exists()
        for ending in (".ann", ".txt")
    ]
    write_records(corpus.detailed, output, form, [*sources, *brat_pairs])
    for what, count in corpus.notes.items():
        print(f"{what}: {count:,}", file=sys.stderr)
