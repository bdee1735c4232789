"""What a name is compared with: the entries of a code table and the examples, each as a row of words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from softlexicon.terms.coding.aliases import Conventions
from softlexicon.terms.coding.code_inputs import Entry, is_heading
from softlexicon.terms.coding.parts import PartSplitter
from softlexicon.terms.coding.ranking import ASIDE, Emphases
from softlexicon.terms.coding.wording import Wording, plain, spelling

# Factors on a row's score.
HEADING = 0.95  # its code is extended by other codes
ONE_CHOICE = 0.95  # it is one side of an entry's 或
EXAMPLE = 0.97
NEVER_USED = 0.93  # there are examples, and none has its code

BRACKETED = re.compile(r"[(\[【][^)\]】]*[)\]】]")
DENIED = re.compile(r"(?<=不伴)[^,]*|(?<=未提及)[^,]*|,[^,]*除外[^,]*")


class Row(NamedTuple):
    entry: int
    words: Emphases
    spelling: str
    prior: float


def entry_rows(wording: Wording, entries: list[Entry], used: set[int]) -> list[Row]:
    """Give a row for each entry, in order, and then the further readings of those that offer a choice."""
    names = [DENIED.sub("", plain(entry.name)).replace("/", "或") for entry in entries]
    outside = wording.cut_all(BRACKETED.sub(" ", name) for name in names)
    words = [dict.fromkeys(wording.words_of(name), 1.0) for name in outside]
    asides = {index: "".join(found) for index, name in enumerate(names) if (found := BRACKETED.findall(name))}
    for index, aside in zip(asides, wording.cut_all(asides.values()), strict=True):
        words[index] = dict.fromkeys(wording.words_of(aside), ASIDE) | words[index]
    codes = sorted({entry.code for entry in entries})
    headings = {code for code, following in pairwise(codes) if is_heading(code, following)}
    rows = []
    for index, (code, name) in enumerate(entries):
        prior = (HEADING if code in headings else 1.0) * (NEVER_USED if used else 1.0)
        rows.append(Row(index, words[index], spelling(name), 1.0 if index in used else prior))
    return rows + [choice for row in rows for choice in _choices(row)]


def _choices(row: Row) -> Iterator[Row]:
    """Read 输尿管或肾盂取石 once with each of the words around 或."""
    order = list(row.words)
    if "或" in order[1:-1]:
        at = order.index("或")
        for left_out in (order[at - 1], order[at + 1]):
            words = {word: emphasis for word, emphasis in row.words.items() if word not in ("或", left_out)}
            yield row._replace(words=words, prior=row.prior * ONE_CHOICE)


def example_rows(
    wording: Wording,
    splitter: PartSplitter,
    conventions: Conventions,
    examples: Iterable[tuple[str, int]],
    rows: list[Row],
) -> Iterator[Row]:
    """Yield rows for the parts of each example that lie nearest to its code's name, the commonest first."""
    for (name, entry), _ in Counter(examples).most_common():
        standard = rows[entry].words.keys()
        parts = splitter.split(name)
        if "伴" in standard and len(parts) > 1:
            parts = [splitter.whole(name)]
        shared = [len(wording.implied(part.words) & standard) for part in parts]
        sides = {"左", "右"} - standard  # one side's example serves the other, unless the code names a side
        for part, count in zip(parts, shared, strict=True):
            if count == max(shared):
                words = ["单侧" if word in sides else word for word in conventions.apply(part.words)]
                yield Row(entry, dict.fromkeys(words, 1.0), spelling(name[part.start : part.end]), EXAMPLE)
