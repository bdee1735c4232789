"""Which column of a term list plays which role, by the look of its cells."""

import re
from collections.abc import Sequence

from datasets_scripts.files.delimiters import share
from datasets_scripts.files.sources import Source
from datasets_scripts.term_lists.columns import CODE_CELL, ask, named_columns
from datasets_scripts.term_lists.grids import Grid

CHINESE = re.compile("[\u3400-\u9fff]")
COUNT_CELL = re.compile(r"(0|[1-9][\d,]*)(\.0)?|\d(\.\d+)?[Ee]\+\d+")
USUAL_TYPE = (
    "手术|操作|药物|药品|疾病|诊断|疾病和诊断|症状|体征|检查|检验|影像检查|实验室检验|解剖部位|部位|身体|治疗|科室|器械|设备|微生物"
    "|(?i:drug|disease|symptom|procedure|operation|surgery|anatomy|body|test|treatment|check"
    "|dis|sym|pro|dru|bod|ite|equ|mic|dep|ana|app|lea)"
)
OWN_CODE = "[A-Za-z_-]{0,8}[0-9]{2}[0-9A-Za-z.+*†/_-]*"  # a hospital's own, such as YP001
FEW_ROWS = 10  # too few for a column of types to show repeats

_PART_OF_SPEECH = re.compile("[a-z]{1,2}|n[a-z]{2}|nrfg|eng")  # as jieba and HanLP write them


def columns_by_shape(source: Source, grid: Grid, has_codes: bool) -> dict[str, int]:
    """Tell words, codes, counts and types apart in a grid with no header."""
    columns = grid.sample_columns()
    chosen = named_columns(source, [], len(columns))
    free = [n for n, column in enumerate(columns) if any(map(str.strip, column)) and n not in chosen.values()]
    whole = [n for n in free if share(columns[n], COUNT_CELL.fullmatch) > 0.5]
    is_code = re.compile(f"{CODE_CELL.pattern}|{OWN_CODE}").match if has_codes else CODE_CELL.match
    coded = [n for n in free if n not in whole and share(columns[n], is_code) > 0.5 and _is_ascii(columns[n])]
    texts = [n for n in free if n not in whole + coded]
    word = chosen.get("word")
    if word is None:
        word = max(texts or coded or free or [0], key=lambda n: _likeness_to_words(columns[n]))
    texts = [n for n in texts if n != word and not _describes_sound(columns[n], columns[word])]
    types = [n for n in texts if _could_be_types(columns[n])]
    coded = [n for n in coded if n != word]
    coded += [n for n in whole if n < word and "1" not in columns[n][:3]]  # not a serial number
    rivals = [n for n in texts if n not in types or coded or len(types) > 1]
    rivals = [n for n in rivals if _likeness_to_words(columns[n]) >= _likeness_to_words(columns[word])]
    if rivals and "word" not in chosen:
        raise ask(
            source, "several columns could hold the words", "word", grid.titles(), sorted([word, *rivals])
        )
    found = {
        "word": [word],
        "count": [n for n in whole if n > word],
        "type": types if len(types) == 1 and not coded else [],
        "code": sorted(coded, key=lambda n: (abs(n - word), n)),
    }
    guessed = {role: options[0] for role, options in found.items() if options}
    return {role: column for role, column in (guessed | chosen).items() if column is not None}


def _is_ascii(column: Sequence[str]) -> bool:
    return share(column, lambda cell: not CHINESE.search(cell)) > 0.5


def _variety(column: Sequence[str]) -> float:
    filled = [cell for cell in column if cell.strip()]
    return len(set(filled)) / max(1, len(filled))


def _likeness_to_words(column: Sequence[str]) -> tuple[bool, ...]:
    """Words are not the names of types, fill their column, seldom repeat, and are mostly Chinese."""
    return (
        share(column, re.compile(USUAL_TYPE).fullmatch) <= 0.5,
        sum(map(bool, column)) > len(column) / 2,
        _variety(column) > 0.7,
        not _is_ascii(column),
    )


def _could_be_types(column: Sequence[str]) -> bool:
    if share(column, re.compile(OWN_CODE).fullmatch) > 0.5:
        return False
    return sum(map(bool, column)) < FEW_ROWS or _variety(column) <= 0.7


def _describes_sound(column: Sequence[str], words: Sequence[str]) -> bool:
    """Tell a column of pinyin, of its initials, or of parts of speech."""
    if share(column, _PART_OF_SPEECH.fullmatch) > 0.9:
        return True
    pairs = [(cell.strip(), word.strip()) for cell, word in zip(column, words, strict=True) if cell.strip()]
    spelt = sum(_spells(cell, word) for cell, word in pairs)
    return spelt > 0.7 * len(pairs) and share(column, re.compile(USUAL_TYPE).fullmatch) <= 0.5


def _spells(cell: str, word: str) -> bool:
    sounds = cell if cell.isupper() else re.findall("[a-zü]+", cell)
    return bool(re.fullmatch("[A-Z]+|[a-zü1-5' ]+", cell)) and len(sounds) == len(word)
