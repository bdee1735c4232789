"""Numbered lists after a colon. Each item reads as if it stood right after that colon."""

import re
from typing import NamedTuple

LONGEST_ITEM = 120

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩"
# 2.5cm is no number of an item, but 2.2型糖尿病 begins with one.
_NUMBER = rf"(?<![\d.a-z])(?:\(?(\d\d?)(?:[、)]|\.(?!\d+(?![\d型])))|([{_CIRCLED}]))"
_ANY_NUMBER = re.compile(rf"(:\s*)?{_NUMBER}", re.IGNORECASE)
_OPENING = re.compile(r":\s*(?:\(?1[.、)]|①)")


class Item(NamedTuple):
    start: int  # after its number
    colon_end: int


def numbered_items(text: str) -> list[Item]:
    """Give the items in the order of the text. A list goes on for as long as its numbers count up."""
    items: list[Item] = []
    expected = None
    for found in _ANY_NUMBER.finditer(text) if _OPENING.search(text) else ():
        colon, digits, circled = found.groups()
        number = int(digits) if digits else _CIRCLED.index(circled) + 1
        if number == 1:
            expected = 2 if colon else None
            if colon:
                items.append(Item(found.end(), found.start() + 1))
        elif number == expected and found.start() - items[-1].start <= LONGEST_ITEM:
            expected += 1
            items.append(Item(found.end(), items[-1].colon_end))
    return items
