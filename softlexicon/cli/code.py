"""`softlexicon code`: suggest codes for names."""

from pathlib import Path
from typing import Annotated

import typer


def code(
    file: Annotated[
        Path, typer.Argument(help="Names, one a line, or a table with --column. - is standard input.")
    ],
    code_table: Annotated[
        Path, typer.Option(help="Your codes and their names: ICD-9-CM-3, ICD-10 or your own.")
    ],
    examples: Annotated[
        Path | None, typer.Option(help="Names that you have coded before, with their codes.")
    ] = None,
    aliases: Annotated[
        Path | None, typer.Option(help="Your own abbreviations and eponyms, with their meanings.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="The most candidates for one part.")] = 5,
    column: Annotated[list[str] | None, typer.Option(help="The column that holds the names.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A JSON Lines file to write, in place of standard output."),
    ] = None,
) -> None:
    """Suggest codes for procedure or diagnosis names, for a coder to confirm."""
    from datasets_scripts.errors import InputError
    from datasets_scripts.files.lines import name_of
    from datasets_scripts.files.outputs import open_output
    from datasets_scripts.files.tables import TABLE_ENDINGS
    from datasets_scripts.formats.writing import to_json
    from datasets_scripts.texts import read_texts, renamed_apart
    from softlexicon.terms.coding.code_inputs import require_short
    from softlexicon.terms.coding.suggester import CodeSuggester

    if output and output.suffix.lower() in TABLE_ENDINGS:
        raise InputError(f"{output}: `code` writes JSON Lines. Give the output the ending .jsonl.")
    records = read_texts(file, column or ())
    suggester = CodeSuggester(code_table, examples or (), aliases or ())
    with open_output(output, filter(None, [file, code_table, examples, aliases])) as stream:
        for number, record in enumerate(records, 1):
            require_short(record["text"], f"{name_of(file)}, name {number}")
            coded = {**renamed_apart(record, ["parts"]), "parts": suggester.suggest(record["text"], top)}
            stream.write(to_json(coded) + "\n")
