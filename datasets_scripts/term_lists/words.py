"""Term lists and code tables, from text, JSON, CSV or xlsx."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import Cells, is_total
from datasets_scripts.files.delimiters import (
    HEADER_DEPTH,
    find_delimiter,
    likeliest_mark,
    share,
    share_divided,
)
from datasets_scripts.files.lines import PathLike, at_line, ending_of, name_of
from datasets_scripts.files.sources import MARK, split_columns, split_source
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.codes import damage_test, turned_into_number, unwrapped
from datasets_scripts.term_lists.columns import (
    ANY_CODE,
    ANY_NAME,
    CODE_CELL,
    EXTRA_CODE,
    VERDICT,
    Roles,
    ask,
    columns_by_name,
)
from datasets_scripts.term_lists.grids import SEVERAL, Grid, ListFile, trimmed
from datasets_scripts.term_lists.layouts import NUMBERED, WHOLE_LINES, Layout, has_two_words, layout_of
from datasets_scripts.term_lists.shapes import COUNT_CELL, USUAL_TYPE, columns_by_shape

MAX_WORD_LENGTH = 256
WHOLE_LINE = "line"  # as the name of the words' column

_NAMES = {
    "word": (
        "words?|terms?",
        "entity|mention|术语|实体|实体名称|术语名称|手术术语|词|词语|词条|词汇|关键词",
        "(手术操作|手术|诊断|疾病|标准)名称",
        "name|名称|(药品)?通用名称?",
        *ANY_NAME,
        "text|文本",
    ),
    "code": ANY_CODE,
    "extra": EXTRA_CODE,
    "count": ("frequency|count|freq", "词频|频次|频数|频率|次数"),
    "type": ("label", "types?", "(entity|实体)?(type|category|类别|类型|标签)"),
    "verdict": VERDICT,
}
_TERM_LIST = Roles(_NAMES, ["word"])
_CODE_TABLE = Roles(_NAMES, ["word", "code"])

_LOOSE_MARKS = ",;|，、"  # they may divide columns, or stand in a word
_PLAINLY_A_CELL = re.compile(f"{COUNT_CELL.pattern}|{CODE_CELL.pattern}|{USUAL_TYPE}|")
_WRAP = re.compile(r"(?<!\s)\s*[\r\n]\s*")
_FIGURE = re.compile(r"[0-9]|^(#.*[!?]|#?n/a|nan|inf)$", re.IGNORECASE)  # or the failure to compute one
_TYPE_MARK = re.compile(f"{SEVERAL}|[|,;，；、]")


class Term(NamedTuple):
    """A row of a term list."""

    word: str
    frequency: int = 0
    types: tuple[str, ...] = ()
    code: str | None = None


_Placed = tuple[str | int, Term]  # a term with its place, or with its line number


def read_terms(source: PathLike, quiet: bool = False) -> list[Term]:
    """Read a term list in file order, a repeated row once, and unless `quiet` log what was understood.

    `Type=path` gives every word that type, and `path::word=COLUMN` names the column of words.
    """
    word_type, path = split_source(source)
    file = ListFile(split_columns(path), _TERM_LIST)
    terms = [term for _, term in _checked(file)]
    if all(term.word.isdigit() for term in terms):
        raise InputError(
            f"{name_of(file.source.path)} holds numbers and no words. Put one term on each line."
        )
    if word_type is not None:
        types = _types(word_type)
        terms = [term._replace(types=types) for term in terms]
    terms = list(dict.fromkeys(terms))
    if not quiet:
        file.report(len(terms), "term", ("/".join([term.word, *term.types]) for term in terms))
    return terms


def read_code_table(path: PathLike) -> list[Term]:
    """Read a term list in which every row has a code, refusing codes that Excel has turned into numbers."""
    file = ListFile(split_columns(path), _CODE_TABLE)
    rows = list(_checked(file))
    codes = [term.code for _, term in rows if term.code]
    if not codes:
        raise InputError(
            f"{file.source.path} has no codes. Give it columns named code (编码) and name (名称), "
            f"or name its columns, as in {file.source.path}{MARK}code=1,word=2."
        )
    is_damaged = damage_test(codes)
    for place, term in rows:
        if not term.code:
            raise InputError(
                f"{_where(file, place)}: {brief(term.word)} has no code. Add it, or delete the row."
            )
        if is_damaged(term.code):
            raise turned_into_number(term.code, _where(file, place))
    terms = list(dict.fromkeys(term for _, term in rows))
    file.report(len(terms), "code", (f"{term.code} {term.word}" for term in terms))
    return terms


def _where(file: ListFile, place: str | int) -> str:
    return at_line(file.source.path, place) if isinstance(place, int) else place


def _checked(file: ListFile) -> Iterator[_Placed]:
    found = False
    for placed in _read(file):
        length = len(placed[1].word)
        if length > MAX_WORD_LENGTH:
            raise InputError(
                f"{_where(file, placed[0])}: a word of {length:,} characters is over the limit of "
                f"{MAX_WORD_LENGTH}. Put one term on each line."
            )
        if length:
            found = True
            yield placed
        else:
            file.notes["rows with no word skipped"] += 1
    if not found:
        raise InputError(f"{name_of(file.source.path)} holds no terms. Put one term on each line.")


def _read(file: ListFile) -> Iterator[_Placed]:
    if file.source.columns.get("word") == WHOLE_LINE:
        return _from_lines(file, file.lines(), WHOLE_LINES)
    grids, lines = file.load()
    if lines:
        divided = _division(file, lines)
        if isinstance(divided, Layout):
            return _from_lines(file, lines, divided)
        grids = [file.grid(file.split(lines, divided))]
    return (placed for grid in grids if grid.rows for placed in _from_grid(file, grid))


def _division(file: ListFile, lines: list[str]) -> Layout | str:
    """Give the layout or the delimiter of lines with no header. If they read two ways, refuse."""
    path = name_of(file.source.path)
    mark = find_delimiter(lines, "\t" + _LOOSE_MARKS)
    loose = mark or likeliest_mark(lines, _LOOSE_MARKS)
    if file.source.columns:
        return mark or (loose if share_divided(lines, loose) > 0.5 else " ")
    if mark == "\t":
        return mark
    layout = layout_of(lines, "code" in file.roles.needed)
    if layout and (not mark or layout is NUMBERED or "code" in layout.line.groupindex):  # names hold commas
        return layout
    if mark in (",", ";", "|"):
        return mark
    divided = share_divided(lines, loose)
    if (
        divided
        and share((line for line in lines if loose in line), lambda line: _ends_in_cell(line, loose)) > 0.8
    ):
        return loose
    if divided > 0.5 or has_two_words(lines):
        raise InputError(
            f"{path}: a line such as {brief(next(filter(None, map(str.strip, lines))))} may be one term or "
            f"several columns. Write {path}{MARK}word={WHOLE_LINE} for whole lines, or number the columns, "
            f"as in {path}{MARK}word=1,type=2."
        )
    return WHOLE_LINES


def _ends_in_cell(line: str, mark: str) -> bool:
    return bool(_PLAINLY_A_CELL.fullmatch(line.rpartition(mark)[2].strip()))


def _from_lines(file: ListFile, lines: list[str], layout: Layout) -> Iterator[_Placed]:
    file.understood[layout.description] = None
    lines = _one_column(file, lines)
    is_plain = layout.line.groupindex.keys() <= {"word", "count"}
    has_count, match = "count" in layout.line.groupindex, layout.line.fullmatch
    for number, line in enumerate(map(str.strip, lines), 1):
        found = match(line) if len(line) < 2 * MAX_WORD_LENGTH else None
        if "\t" in line and (not found or layout is WHOLE_LINES):
            grid = Grid([], [(at_line(file.source.path, number), line.split("\t"))])
            yield from _from_grid(file, grid)
        elif found and line and is_plain:
            yield (
                number,
                Term(trimmed(found["word"]), int(found["count"] or 0) if has_count else 0),
            )
        elif found and line:
            yield number, _term(file, number, found.groupdict(""))
        elif line:
            yield number, Term(line)


def _one_column(file: ListFile, lines: list[str]) -> list[str]:
    """Take off what a table of one column has: quotes, a header and a total."""
    is_table = ending_of(file.source.path) in (".csv", ".tsv")
    if is_table:
        lines = [re.sub(r'^"(.*)"\s*$', lambda cell: cell[1].replace('""', '"'), line) for line in lines]
    index = file.header_at([[line.strip()] for line in lines[:HEADER_DEPTH]])
    if index is None or (not is_table and any(map(str.strip, lines[:index]))):
        return lines
    file.understood[f"under the header {brief(lines[index].strip())}"] = None
    file.notes["rows above the header skipped"] += sum(bool(line.strip()) for line in lines[:index])
    file.notes["rows of totals skipped"] += sum(is_total([line]) for line in lines)
    return [
        "" if n <= index or line == lines[index] or is_total([line]) else line for n, line in enumerate(lines)
    ]


def _from_grid(file: ListFile, grid: Grid) -> Iterator[_Placed]:
    if grid.header:
        columns = _header_columns(file, grid)
    else:
        columns = columns_by_shape(file.source, grid, "code" in file.roles.needed)
        grid = Grid([], _below_titles(file, grid.rows, columns))
    for place, row in file.cells(grid, columns):
        if row["word"].strip().isdigit() and not grid.header and len(grid.rows[0][1]) > 1:
            raise InputError(
                f"{place}: the word is the number {brief(row['word'])}. Put quotes around a word that holds "
                "the separator, or delete the row."
            )
        yield place, _term(file, place, row)


def _header_columns(file: ListFile, grid: Grid) -> dict[str, int]:
    """A needed column with no usual name is the one that is left, if only one is."""
    columns = columns_by_name(file.source, file.roles, grid.header)
    for role in file.roles.needed:
        if role not in columns:
            taken = file.roles.known(grid.header) | set(columns.values())
            left = [
                n
                for n, column in enumerate(grid.sample_columns()[: len(grid.header)])
                if n not in taken and any(column)
            ]
            figures = [n for n in left if share(grid.sample_columns()[n], CODE_CELL.fullmatch) > 0.5]
            fitting = figures if role == "code" else [n for n in left if n not in figures]
            if len(fitting) != 1:
                problem = f"no column is named as that of the {role}s"
                raise ask(file.source, problem, role, grid.header, range(len(grid.header)))
            columns[role] = fitting[0]
    return columns


def _below_titles(file: ListFile, rows: list[Cells], columns: dict[str, int]) -> list[Cells]:
    """Titles and unknown headers show by lacking the code or count that the other rows have."""
    column = columns.get("code", columns.get("count"))
    if column is None:
        return rows
    cells = [row[column].strip() if column < len(row) else "" for _, row in rows]
    first = next((n for n, cell in enumerate(cells[:HEADER_DEPTH]) if _FIGURE.search(cell)), 0)
    may_lack_one = "code" not in columns and (len(rows) - first < 5 or not all(cells[first:]))
    if may_lack_one and not any(cells[:first]):
        return rows
    file.notes["rows taken for titles or a header"] += first
    return rows[first:]


def _types(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, _TYPE_MARK.split(cell)))))


def _term(file: ListFile, place: str | int, row: dict[str, str]) -> Term:
    count = row.get("count", "")
    try:
        frequency = round(float(count.replace(",", "").strip() or 0))
    except (ValueError, OverflowError):
        frequency = -1
    if not 0 <= frequency < 10**18:
        raise InputError(
            f"{_where(file, place)}: the count {brief(count)} is not a number from 0 up. Correct or clear it."
        )
    word = trimmed(row["word"])
    if _WRAP.search(word):
        file.notes["words joined across a line break"] += 1
        word = _WRAP.sub("", re.sub(r"(?<=[a-z])[\r\n]+(?=[A-Za-z])", " ", word))
    main, extra = row.get("code", ""), row.get("extra", "")
    code = unwrapped(main) or unwrapped(extra)
    file.notes["codes closed up where a space or line break split them"] += code != (
        main.strip() or extra.strip()
    )
    if main.strip().endswith("+"):  # a dagger code, whose asterisk code has a column of its own
        code += unwrapped(extra)
    return Term(word, frequency, _types(row.get("type", "")), code or None)
