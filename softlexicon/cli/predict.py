"""`softlexicon predict`: texts in, records with entities out."""

import sys
from collections import deque
from pathlib import Path
from typing import Annotated

import typer

from datasets_scripts.errors import InputError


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
    force: Annotated[
        list[str] | None,
        typer.Option(metavar="[TYPE=]FILE", help="Terms that are always entities. Repeatable."),
    ] = None,
    block: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Terms that never are. Repeatable.")
    ] = None,
    elements: Annotated[
        bool, typer.Option("--elements", help="Split each entity into typed elements.")
    ] = False,
    lexicon: Annotated[
        list[str] | None,
        typer.Option(metavar="[TYPE=]FILE", help="More typed words for --elements. Repeatable."),
    ] = None,
    code_table: Annotated[
        list[str] | None,
        typer.Option(metavar="TYPE=FILE", help="Suggest codes for entities of a type. Repeatable."),
    ] = None,
    examples: Annotated[
        list[str] | None, typer.Option(metavar="TYPE=FILE", help="Names coded before, for --code-table.")
    ] = None,
    aliases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your abbreviations, for --code-table.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="The most codes to suggest for one part.")] = 5,
    backend: Annotated[
        str, typer.Option(metavar="NAME", help="torch, or onnx after `softlexicon export`.")
    ] = "torch",
) -> None:
    """Tag texts. Writes one record for each input, in order."""
    from datasets_scripts.formats.writing import choose_form, write_records
    from datasets_scripts.texts import read_texts
    from softlexicon.annotation import distributed
    from softlexicon.annotation.annotator import Annotator, Options

    if text and files:
        raise InputError("Give files or --text, not both.")
    if html and output and html.resolve() == output.resolve():
        raise InputError("--html and --output name the same file. Give each its own.")
    if distributed.is_shared() and not text and (not files or Path("-") in files):
        raise InputError("Under torchrun every process reads the input, so give files, not standard input.")
    options = Options(
        backend=backend,
        force=force or (),
        block=block or (),
        elements=elements,
        lexicon=lexicon or (),
        code_table=code_table or (),
        examples=examples or (),
        aliases=aliases,
        top=top,
    )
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
    if text and not output and not (elements or code_table) and sys.stdout.isatty():
        from softlexicon.reports.highlighting import print_highlighted

        print_highlighted(records)
    else:
        write_records(records, output, inputs=inputs)
