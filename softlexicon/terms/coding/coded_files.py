"""Writes coded names: as JSON Lines, or as a table that can be corrected and given back as examples."""

from collections.abc import Iterable, Iterator
from itertools import tee

from datasets_scripts.files.lines import PathLike, ending_of
from datasets_scripts.files.outputs import open_output
from datasets_scripts.files.table_writing import table_form, write_rows
from datasets_scripts.files.tables import TABLE_ENDINGS
from datasets_scripts.formats.writing import to_json
from datasets_scripts.texts import Text, renamed_apart
from softlexicon.terms.coding.parts import require_short
from softlexicon.terms.coding.suggester import CodeSuggester, Coding

COLUMNS = ("code", "code_name", "code_score", "other_codes")


def write_coded(
    path: PathLike | None,
    suggester: CodeSuggester,
    records: Iterable[Text],
    top: int,
    inputs: Iterable[PathLike],
) -> None:
    records, to_code = tee(records)
    coded = zip(records, suggester.code_all(_names(to_code), top), strict=True)
    form = table_form(path)  # also refuses the tables that cannot be written
    is_table = ending_of(path or "") in TABLE_ENDINGS
    with open_output(path, inputs, binary=is_table) as stream:
        if is_table:
            rows = [
                renamed_apart(record, COLUMNS) | cells for record, coding in coded for cells in _cells(coding)
            ]
            own = dict.fromkeys(column for row in rows for column in row if column not in COLUMNS)
            header = [*(own or ["text"]), *COLUMNS]
            write_rows(stream, form, header, ([row.get(column, "") for column in header] for row in rows))
        else:
            stream.writelines(
                to_json({**renamed_apart(record, coding), **coding}) + "\n" for record, coding in coded
            )


def _names(records: Iterable[Text]) -> Iterator[str]:
    for number, record in enumerate(records, 1):
        require_short(record["text"], f"Input, name {number}")
        yield record["text"]


def _cells(coding: Coding) -> Iterator[dict[str, object]]:
    """One row for each code, and one for a name that has none."""
    candidates = [candidate for part in coding["parts"] for candidate in part["candidates"]]
    others = "; ".join(
        f"{other['code']} {other['name']}" for other in candidates if other not in coding["codes"]
    )
    for code in coding["codes"]:
        yield dict(zip(COLUMNS, (code["code"], code["name"], code["score"], others), strict=True))
    if not coding["codes"]:
        yield {"other_codes": others}
