"""What a name is compared with: the entries of a code table, each as one or more rows of words."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from softlexicon.terms.coding.code_table import CodeTable, is_heading
from softlexicon.terms.coding.wording import TISSUES, Role, Stretch, Wording

Emphases = Mapping[str, float]  # a name's words; one that is lent or in brackets has an emphasis below 1

ASIDE = 0.25  # the emphasis of a word in an entry's brackets, or lent by an earlier part
LESS_LIKELY = 0.95  # factor on the score of a heading, and of one side of an entry's choice

BRACKETED = re.compile(r"[(\[【][^)\]】]*[)\]】]")
DENIED = re.compile(r"(?<=术不伴)[^,]*|(?<!术)不伴[^,]*|未提及[^,]*|,[^,]*未标明|,[^,]*除外[^,]*")
SYNONYMS = re.compile(r"\[([^\]]{2,})\]$")  # as in 急性鼻咽炎[感冒]
LISTED = re.compile("[和、]")


class Row(NamedTuple):
    entry: int
    code: str
    words: Emphases
    prior: float


def entry_rows(wording: Wording, table: CodeTable) -> list[Row]:
    """Give a row for each entry, in order, and then the further readings of those that offer a choice."""
    names = [DENIED.sub("", text).replace("/", "或") for text in table.texts]
    outside = wording.cut_all(BRACKETED.sub(" ", name) for name in names)
    words = [dict.fromkeys(wording.words_of(name), 1.0) for name in outside]
    asides = {index: "".join(found) for index, name in enumerate(names) if (found := BRACKETED.findall(name))}
    for index, aside in zip(asides, wording.cut_all(asides.values()), strict=True):
        words[index] = dict.fromkeys(wording.words_of(aside), ASIDE) | words[index]
    codes = sorted({entry.code for entry in table.entries})
    headings = {code for code, following in pairwise(codes) if is_heading(code, following)}
    rows = [
        Row(index, code, words[index], LESS_LIKELY if code in headings else 1.0)
        for index, (code, _) in enumerate(table.entries)
    ]
    lists = [row for row, name in zip(rows, names, strict=True) if LISTED.search(name)]
    choices = [choice for row in rows if "或" in row.words for choice in _choices(row)]
    others = [
        row._replace(words=dict.fromkeys(wording.words_of(cut), 1.0), prior=LESS_LIKELY)
        for row, cut in _synonyms(wording, rows, table.texts)
    ]
    return rows + choices + others + [choice for row in lists for choice in _each_site(wording, row)]


def _synonyms(wording: Wording, rows: list[Row], names: list[str]) -> Iterator[tuple[Row, list[Stretch]]]:
    """ICD-10 gives a disease's other names in square brackets."""
    pairs = [
        (row, synonym)
        for row, name in zip(rows, names, strict=True)
        if (found := SYNONYMS.search(name)) and not wording.having(row.words, Role.ACTION)
        for synonym in found[1].split("/")
    ]
    return zip((row for row, _ in pairs), wording.cut_all(synonym for _, synonym in pairs), strict=True)


def _choices(row: Row) -> Iterator[Row]:
    """Read 输尿管或肾盂取石 once with each of the words around 或."""
    order = list(row.words)
    if "或" in order[1:-1]:
        at = order.index("或")
        for left_out in (order[at - 1], order[at + 1]):
            yield _without(row, {"或", left_out})


def _each_site(wording: Wording, row: Row) -> Iterator[Row]:
    """Read the category 肝和肝内胆管继发恶性肿瘤 once with each of its sites."""
    stated = (word for word, emphasis in row.words.items() if emphasis == 1)
    sites = set(wording.having(stated, Role.SITE)) - TISSUES - {"肌", "肌腱", "韧带"}
    if len(sites) > 1 and not wording.having(row.words, Role.ACTION):
        yield from (_without(row, sites - {site}) for site in sorted(sites))


def _without(row: Row, left_out: set[str]) -> Row:
    words = {word: emphasis for word, emphasis in row.words.items() if word not in left_out}
    return row._replace(words=words, prior=row.prior * LESS_LIKELY)
