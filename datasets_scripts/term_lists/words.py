"""Term lists and code tables, from text, CSV or xlsx."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, at_line, ending_of, name_of, read_lines
from datasets_scripts.files.sources import split_source
from datasets_scripts.files.tables import (
    EXCEL_ENDINGS,
    Cells,
    NoHeaderError,
    Number,
    column_key,
    columns_named,
    csv_rows,
    excel_sheets,
    read_table,
)
from datasets_scripts.formats.term_contexts import LABEL, TERM
from datasets_scripts.quoting import brief

MAX_WORD_LENGTH = 256

_WORD = (
    *TERM,
    "手术操作名称",
    "手术名称",
    "诊断名称",
    "疾病名称",
    "标准名称",
    "name",
    "名称",
    "词条",
    "词汇",
)
_CODE = (
    "code",
    "主要编码",
    "附加编码",
    "手术操作代码",
    "手术操作编码",
    "诊断代码",
    "诊断编码",
    "编码",
    "代码",
)
_COUNT = ("frequency", "count", "freq", "词频", "频次", "频数", "频率", "次数")
_TYPE = ("type", "types", *LABEL)

_CODE_SHAPE = r"(?:[A-Z]?[0-9]{1,3}\.[0-9xX]|[A-Z][0-9]{2}|[0-9]{2})[0-9A-Za-z.+*†/-]*"
_CODE_CELL = re.compile(f"{_CODE_SHAPE}|[0-9]+")
_COUNT_CELL = re.compile(r"(0|[1-9][\d,]*)(\.0)?|\d(\.\d+)?[Ee]\+\d+")
_CODE_LINE = re.compile(rf"({_CODE_SHAPE})\s+(\D.*|\d+\D.*)")
_JIEBA_LINE = re.compile(r"(.+?)(?: +([0-9]{1,18})(?: +[A-Za-z_]+)?| +[a-z]{1,3})")
_SAMPLE = 1000  # a list's layout is judged on this many lines

logger = logging.getLogger(__name__)


class Term(NamedTuple):
    """A row of a term list."""

    word: str
    frequency: int = 0
    types: tuple[str, ...] = ()
    code: str | None = None


_Placed = tuple[str | int, Term]  # a term with its place, or with its line number


def read_terms(source: PathLike) -> list[Term]:
    """Read a term list in file order, a repeated row once. `Type=path` gives every word that type."""
    word_type, path = split_source(source)
    if word_type is None:
        return list(dict.fromkeys(term for _, term in _checked(path)))
    types = _types(word_type)
    return list(dict.fromkeys(term._replace(types=types) for _, term in _checked(path)))


def read_code_table(path: PathLike) -> list[Term]:
    """Read a term list in which every row has a code, refusing codes that Excel has turned into numbers."""
    rows = list(_checked(path))
    codes = [term.code for _, term in rows if term.code]
    if not codes:
        raise InputError(f"{path} has no codes. Give it columns named code (编码) and name (名称).")
    is_damaged = _damage_test(codes)
    for place, term in rows:
        if not term.code:
            raise InputError(
                f"{_where(path, place)}: {brief(term.word)} has no code. Add it, or delete the row."
            )
        if is_damaged(term.code):
            raise InputError(
                f"{_where(path, place)}: the code {brief(str(term.code))} has been turned into a number, "
                "as Excel turns 00.0100 into 0.01. Use the table's original file, or import that into Excel "
                "with Data > From Text and the code column set to Text."
            )
    return list(dict.fromkeys(term for _, term in rows))


def _damage_test(codes: list[str]) -> Callable[[str], bool]:
    """A number has no zero in front and none at the end of its decimals, unlike many a code."""
    zeros_survive = any(re.fullmatch(r"0\d+(\.\d+)?|\d+\.\d*0", code) for code in codes)
    two_digits = any(re.match(r"\d\d\.", code) for code in codes)
    four_decimals = any(re.match(r"\d\d?\.[\dx]{4}", code) for code in codes)
    signs = [r"\d(\.\d+)?E[+-]\d+"]
    if two_digits or four_decimals:
        signs.append(r"\d\.\d{2,}")
    if four_decimals and not zeros_survive:
        signs.append(r"\d\d?(\.\d{1,3})?")
    damage = re.compile("|".join(signs))
    return lambda code: isinstance(code, Number) or bool(damage.fullmatch(code))


def _where(path: PathLike, place: str | int) -> str:
    return at_line(path, place) if isinstance(place, int) else place


def _checked(path: PathLike) -> Iterator[_Placed]:
    found = wordless = 0
    for place, term in _read(path):
        if len(term.word) > MAX_WORD_LENGTH:
            raise InputError(
                f"{_where(path, place)}: a word of {len(term.word):,} characters is over the limit of "
                f"{MAX_WORD_LENGTH}. Put one term on each line."
            )
        if term.word:
            found += 1
            yield place, term
        else:
            wordless += 1
    if not found:
        raise InputError(f"{name_of(path)} holds no terms. Put one term on each line.")
    if wordless:
        logger.warning("%s: rows with no word skipped: %d", path, wordless)


def _read(path: PathLike) -> Iterator[_Placed]:
    ending = ending_of(path)
    lines = None if ending in (*EXCEL_ENDINGS, ".parquet") else list(read_lines(path))
    try:
        yield from _under_header(read_table(path, _header_score, lines))
    except NoHeaderError as error:
        if ending == ".parquet":
            raise InputError(f"{error} Name the column of terms word.") from None
        if lines is None:
            for _, rows in excel_sheets(path):
                yield from _by_shape(rows)
        elif separator := _separator(lines, ending):
            yield from _by_shape(csv_rows(lines, path, separator))
        else:
            yield from _from_lines(lines, path)


def _separator(lines: list[str], ending: str) -> str | None:
    """Words hold commas, so only one on nearly every line divides columns. They hold no tabs."""
    for mark, least_share in {"\t": 0.1, ",": 0.9, ";": 0.9}.items():
        if _share(lines, re.compile(mark).search) > least_share:
            return mark
    return "," if ending == ".csv" else None


def _share(values: Iterable[str], test: Callable[[str], object]) -> float:
    sample = list(islice(filter(None, map(str.strip, values)), _SAMPLE))
    return sum(bool(test(value)) for value in sample) / max(1, len(sample))


def _from_lines(lines: list[str], path: PathLike) -> Iterator[_Placed]:
    """Read `word`, `code word` or jieba's `word count tag`. Words hold spaces, so the whole list decides."""
    coded = _share(lines, _CODE_LINE.fullmatch) > 0.5
    counted = not coded and _share(lines, _JIEBA_LINE.fullmatch) > 1 / 3
    for number, line in enumerate(map(str.strip, lines), 1):
        if counted and (found := _JIEBA_LINE.fullmatch(line)):
            yield number, Term(found[1], int(found[2] or 0))
        elif coded and (found := _CODE_LINE.fullmatch(line)):
            yield number, Term(found[2], code=found[1])
        elif "\t" in line:
            yield from _by_shape([(at_line(path, number), line.split("\t"))])
        elif line:
            yield number, Term(line)


def _columns(header: Iterable[str], names: Sequence[str], *endings: str) -> list[str]:
    """Find columns by name, or else the only one whose name ends as 药品名称 or ICD编码 does."""
    by_ending = [column for column in header if column_key(column).endswith(endings)]
    return columns_named(header, names) or (by_ending if len(by_ending) == 1 else [])


def _roles(header: Iterable[str]) -> list[list[str]]:
    return [
        _columns(header, _WORD, "名称"),
        _columns(header, _COUNT),
        _columns(header, _TYPE),
        _columns(header, _CODE, "编码", "代码", "code"),
    ]


def _header_score(cells: list[str]) -> int:
    if any(_CODE_CELL.fullmatch(cell.strip()) for cell in cells):
        return 0
    roles = _roles(cells)
    return sum(map(bool, roles)) if roles[0] else 0


def _under_header(rows: Iterable[tuple[str, dict[str, str]]]) -> Iterator[_Placed]:
    header: list[str] = []
    for where, row in rows:
        if header != list(row):
            header, (word, count, types, codes) = list(row), _roles(row)
        code = next((row[column] for column in codes if row[column].strip()), "")
        cells = [row[columns[0]] if columns else "" for columns in (word, count, types)]
        yield where, _term(where, *cells, code)


def _by_shape(rows: Iterable[Cells]) -> Iterator[_Placed]:
    """Read columns that have no header, telling words, codes, counts and types by their look."""
    filled = [(place, cells) for place, cells in rows if any(map(str.strip, cells))]
    columns = list(zip_longest(*(cells for _, cells in filled[:_SAMPLE]), fillvalue=""))
    used = [index for index, column in enumerate(columns) if any(map(str.strip, column))]
    if not used:
        return
    whole = [index for index in used if _share(columns[index], _COUNT_CELL.fullmatch) > 0.5]
    coded = [
        index for index in used if index not in whole and _share(columns[index], _CODE_CELL.fullmatch) > 0.5
    ]
    word, *texts = [index for index in used if index not in whole + coded] or used[:1]
    count = next((index for index in whole if index > word), None)
    coded += [index for index in whole if index < word and "1" not in columns[index][:3]]  # not a serial
    code = next((index for index in coded if index != word), None)
    tags = [index for index in texts if count and _share(columns[index], re.compile("[a-z]+").fullmatch) == 1]
    types = next((index for index in texts if index not in tags and code is None), None)
    in_titles = code is not None
    for place, cells in filled:
        own = [cells[n] if n is not None and n < len(cells) else "" for n in (word, count, types, code)]
        if in_titles := in_titles and not _CODE_CELL.fullmatch(own[-1].strip()):
            logger.warning("%s is taken for a title or header, since it has no code.", place)
        else:
            yield place, _term(place, *own)


def _types(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[|,;，；、]", cell)))))


def _term(place: str, *cells: str) -> Term:
    word, count, types, code = cells
    try:
        frequency = round(float(count.replace(",", "").strip() or 0))
    except (ValueError, OverflowError):
        frequency = -1
    if frequency < 0:
        raise InputError(f"{place}: the count {brief(count)} is not a number from 0 up. Correct or clear it.")
    return Term(
        word.strip("\0\u200b\ufeff").strip(),
        frequency,
        _types(types),
        code if type(code) is Number else code.strip() or None,
    )
