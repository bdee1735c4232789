"""`softlexicon code`: give codes to names."""

from pathlib import Path
from typing import Annotated

import typer


def code(
    code_table: Annotated[
        Path,
        typer.Option(help="Your codes and their names (ICD-9-CM-3, ICD-10 or your own), or a saved ranker."),
    ],
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Names, one a line, or a table with --column. Default: standard input.", show_default=False
        ),
    ] = None,
    examples: Annotated[
        Path | None, typer.Option(help="Names that you have coded before, with their codes, to learn from.")
    ] = None,
    aliases: Annotated[
        Path | None, typer.Option(help="Your own abbreviations and eponyms, with their meanings.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="The most candidates for one part.")] = 5,
    column: Annotated[list[str] | None, typer.Option(help="The column of FILE that holds the names.")] = None,
    code_column: Annotated[str | None, typer.Option(help="The code table's column of codes.")] = None,
    name_column: Annotated[str | None, typer.Option(help="The code table's column of names.")] = None,
    save: Annotated[
        Path | None, typer.Option(help="A .safetensors file for what was learned. Without FILE, only save.")
    ] = None,
    score: Annotated[
        bool,
        typer.Option(
            "--score",
            help="Measure against the codes that FILE has. Without FILE, hold out a fifth of --examples.",
        ),
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl, .csv or .xlsx file. Default: standard output."),
    ] = None,
) -> None:
    """Give codes to procedure or diagnosis names, for a coder to confirm."""
    from datasets_scripts.errors import InputError
    from datasets_scripts.files.outputs import open_output
    from datasets_scripts.files.sources import with_columns
    from datasets_scripts.files.table_writing import table_form
    from datasets_scripts.term_lists.pairs import read_examples
    from datasets_scripts.texts import read_texts
    from softlexicon.terms.coding.coded_files import write_coded
    from softlexicon.terms.coding.measuring import hold_out, measure
    from softlexicon.terms.coding.saving import require_ending
    from softlexicon.terms.coding.suggester import CodeSuggester

    table = with_columns(code_table, code=code_column, word=name_column)
    inputs = [path for path in (file, code_table, examples, aliases) if path]
    table_form(output)
    if save:
        require_ending(save)
    if score:
        if save:
            raise InputError("--score only measures. Run it again with --save and without --score.")
        if examples and file in (None, examples):
            learning, known = hold_out(read_examples(examples))
            suggester = CodeSuggester(
                table, [(name, answers) for _, name, answers in learning], aliases or ()
            )
        else:
            known = read_examples(with_columns(file or "-", name=column[0] if column else None))
            suggester = CodeSuggester(table, examples or (), aliases or ())
        with open_output(output, inputs) as stream:
            print(measure(suggester, known), file=stream)
        return
    records = read_texts(file, column or ()) if file or output or not save else None
    suggester = CodeSuggester(table, examples or (), aliases or ())
    if save:
        suggester.save(save)
    if records is not None:
        write_coded(output, suggester, records, top, inputs)
