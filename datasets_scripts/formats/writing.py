"""Records out, in the formats that other tools read."""

from collections.abc import Iterable, Mapping
from typing import cast

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, ending_of
from datasets_scripts.files.outputs import open_output
from datasets_scripts.files.table_writing import table_form
from datasets_scripts.formats import review_sheet
from datasets_scripts.formats.json_records import to_json
from datasets_scripts.formats.registry import FORMATS
from datasets_scripts.records import Record

__all__ = ["FORMS", "choose_form", "to_json", "write_records"]

_WRITERS = {name: each.write for name, each in FORMATS.items() if each.write}
FORMS = (*sorted(_WRITERS), "csv", "tsv", "xlsx")

_FORM_OF_ENDING = {".conll": "conll", ".bio": "conll", ".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx"}


def write_records(
    records: Iterable[Mapping[str, object]],
    path: PathLike | None = None,
    form: str | None = None,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Stream records to a file or standard output, in one of `FORMS` or else the form the ending shows.

    The output is checked before the first record is drawn. What a form cannot hold is counted and logged.
    """
    form = choose_form(path, form)
    with open_output(path, inputs, binary=form not in _WRITERS) as stream:
        if form in _WRITERS:
            stream.writelines(_WRITERS[form](cast(Iterable[Record], records)))
        else:
            review_sheet.write(cast(Iterable[Record], records), stream, form)


def choose_form(path: PathLike | None, form: str | None = None) -> str:
    table_form(path)  # refuses .xls and the like
    ending = ending_of(path or "")
    form = (form or _FORM_OF_ENDING.get(ending, "jsonl")).lower()
    if form not in FORMS:
        raise InputError(f"There is no form {form!r}. Choose one of {', '.join(FORMS)}.")
    if (form == "xlsx") != (ending == ".xlsx"):
        raise InputError(
            "A workbook, and nothing else, goes to a file ending in .xlsx. Change --output or --to."
        )
    return form
