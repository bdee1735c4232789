"""`softlexicon discover`: terms that a model finds and no list holds yet."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from datasets_scripts.errors import InputError


def discover(
    model: Annotated[str, typer.Argument(help="A model's folder or Hub name.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Notes or articles: text, JSON Lines, tables or folders. Default: standard input."
        ),
    ] = None,
    known: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A term list or code table. Repeatable.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="TYPE", help="Keep only this entity type. Repeatable.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The column or field of text. Repeatable.")
    ] = None,
    include_model_words: Annotated[
        bool, typer.Option("--include-model-words", help="Also list terms that the model's lexicon holds.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file. Default: standard output.")
    ] = None,
) -> None:
    """List the terms that a model finds and that neither its lexicon nor a known list holds."""
    from datasets_scripts.files.outputs import open_output
    from datasets_scripts.files.sources import split_source
    from datasets_scripts.files.table_writing import table_form, write_rows
    from datasets_scripts.texts import read_texts
    from softlexicon.annotation.annotator import Annotator
    from softlexicon.lexicons.defaults import read_all_terms
    from softlexicon.terms.discovery import COLUMNS, discover_terms, to_row
    from softlexicon.terms.elements import ElementSplitter

    form, records = table_form(output), read_texts(files, column or ())
    listed = read_all_terms(known or ())
    inputs = [model, *(files or ()), *(split_source(source)[1] for source in known or ())]
    # Opened first, so that a bad output is refused before hours of tagging.
    with open_output(output, inputs, binary=True) as stream:
        annotator = Annotator(model)
        model_labels = annotator.tagger.labels
        if unknown := [name for name in label or () if name not in model_labels]:
            choices = ", ".join(sorted(model_labels))
            raise InputError(f"The model has no type {unknown[0]!r}. Give --label one of {choices}.")
        all_terms = [*annotator.tagger.lexicon, *listed]
        terms = discover_terms(
            annotator(records),
            known=listed if include_model_words else all_terms,
            labels=label or (),
            splitter=ElementSplitter(all_terms),
        )
        write_rows(stream, form, COLUMNS, map(to_row, terms))
    print(
        f"New terms: {len(terms):,}, in {sum(term['count'] for term in terms):,} mentions.", file=sys.stderr
    )
