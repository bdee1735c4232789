"""`softlexicon predict`: texts in, records with entities out."""

import sys
from collections import deque
from pathlib import Path
from typing import Annotated

import typer

from datasets_scripts.errors import InputError
from softlexicon.annotation.options import Options
from softlexicon.cli.annotating import with_annotator_options


@with_annotator_options
def predict(
    model: Annotated[str, typer.Argument(help="A model's folder or Hub id.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Text, JSON Lines, tables or folders. Default: standard input."),
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(help="A text to tag, in place of files. Repeatable.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The column of text. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="JSON Lines, or a row an entity in .csv or .xlsx."
        ),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page of coloured entities.")
    ] = None,
    *,
    options: Options,
) -> None:
    """Tag texts. Writes one record for each input, in order."""
    from datasets_scripts.formats.writing import choose_form, write_records
    from datasets_scripts.texts import read_texts
    from softlexicon.annotation import distributed
    from softlexicon.annotation.annotator import Annotator

    if text and files:
        raise InputError("Give files or --text, not both.")
    if html and output and html.resolve() == output.resolve():
        raise InputError("--html and --output name the same file. Give each its own.")
    if distributed.is_shared() and not text and (not files or Path("-") in files):
        raise InputError("Under torchrun every process reads the input, so give files, not standard input.")
    choose_form(output)
    texts = [{"text": each} for each in text] if text else read_texts(files, column or ())
    records = Annotator(model, options)(texts)
    if not distributed.is_first_process():
        deque(records, maxlen=0)
        return
    inputs = [model, *(files or ()), *options.files]
    if html:
        from softlexicon.reports.pages import copy_to_page

        records = copy_to_page(records, html, Path(model).name, inputs)
    if text and not output and not any(options.stages) and sys.stdout.isatty():
        from softlexicon.reports.highlighting import print_highlighted

        print_highlighted(records)
    else:
        write_records(records, output, inputs=inputs)
