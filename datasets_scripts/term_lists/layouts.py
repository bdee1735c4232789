"""Term lists with no header whose lines are divided by spaces, if at all. Words hold spaces too."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from datasets_scripts.files.delimiters import SAMPLE, share
from datasets_scripts.term_lists.columns import CODE_SHAPE
from datasets_scripts.term_lists.shapes import CHINESE, OWN_CODE, USUAL_TYPE

_COUNT = "(?P<count>[0-9]{1,18})"
_PINYIN = "(?:(?=[a-z]*')[a-z']+|[a-z]+(?: [a-z]+)+)"
_WORD = r"(?P<word>.*?\S)"


class Layout(NamedTuple):
    description: str
    line: re.Pattern[str]
    least_share: float = 0.8
    needs_chinese: bool = False  # since CA 125 and Miles 手术 are whole words


NUMBERED = Layout(
    "a number, then a word", re.compile(r"[0-9]{1,6}(?:[.．)）、](?![0-9])\s*|\s+)(?P<word>[^\t]+)")
)
CODED = Layout(
    "a code, then a word", re.compile(rf"(?P<code>{CODE_SHAPE}|{OWN_CODE})\s+(?P<word>\d*\D.*)"), 0.5
)
LAYOUTS = (
    Layout(
        "a word, then a code", re.compile(rf"{_WORD}\s+(?=\w+\.\w)(?P<code>{CODE_SHAPE})"), needs_chinese=True
    ),
    Layout("pinyin, then a word", re.compile(rf"{_PINYIN}\s+{_WORD}(?:\s+{_COUNT})?"), 0.5, True),
    Layout("a word, then pinyin", re.compile(rf"{_WORD}\s+{_PINYIN}(?:\s+{_COUNT})?"), 0.5, True),
    Layout(
        "a word, then a type",
        re.compile(rf"{_WORD}(?:\s+{_COUNT})?\s+(?P<type>{USUAL_TYPE})(?:\s+[0-9]+)?"),
        0.99,
        True,
    ),
    Layout(
        "a word, then tags and counts",
        re.compile(rf"{_WORD} +[A-Za-z]+ +{_COUNT}(?: +[A-Za-z]+ +[0-9]+)*"),
        0.5,
        True,
    ),
    Layout(
        "a word, then a count or tag",
        re.compile(rf"{_WORD}(?: +{_COUNT}(?: +[A-Za-z_]+)?| +[a-z]{{1,3}})"),
        1 / 3,
        True,
    ),
)
WHOLE_LINES = Layout("a word a line", re.compile("(?P<word>.*)"))

_SURELY_CODED = re.compile(rf"(?=\S{{4}}){CODE_SHAPE}\s")  # B12 缺乏 is a whole word
# Two Chinese words, or a Chinese and an English one: two columns, or one term with a space in it?
_TWO_WORDS = re.compile(rf"(?=\S*{CHINESE.pattern})\S+\s+(?=\S*{CHINESE.pattern}|[A-Za-z_-]{{3}}).*")


def layout_of(lines: Sequence[str], has_codes: bool) -> Layout | None:
    """Find the layout that enough of the first lines have."""
    sample = _sample(lines)
    layouts = list(LAYOUTS)
    if has_codes or share(sample, _SURELY_CODED.match) > 0.3:
        layouts.insert(0, CODED)
    if [re.findall("^[0-9]+", line) for line in sample[:2]] == [["1"], ["2"]]:
        layouts.insert(0, NUMBERED)
    return next((layout for layout in layouts if _fits(layout, sample)), None)


def _fits(layout: Layout, sample: list[str]) -> bool:
    matches = list(filter(None, map(layout.line.fullmatch, sample)))
    if not layout.needs_chinese:
        return len(matches) > layout.least_share * len(sample)
    # 抗原 125 and 抗原 199 count as one, since a word is not listed with two counts.
    telling = {
        found[0].rstrip("0123456789")
        for found in matches
        if CHINESE.search(found["word"]) or found["word"].islower()
    }
    if len(telling) < min(2, len(sample)):
        return False
    all_match = len(matches) == len(sample)
    return len(telling) > layout.least_share * len(sample) or (all_match and len(telling) > len(sample) / 2)


def has_two_words(lines: Sequence[str]) -> bool:
    sample = _sample(lines)
    return len(sample) > 1 and sum(bool(_TWO_WORDS.fullmatch(line)) for line in sample) > 0.8 * len(sample)


def _sample(lines: Sequence[str]) -> list[str]:
    return [line[:400] for line in islice(filter(None, map(str.strip, lines)), SAMPLE)]
