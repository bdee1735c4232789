"""The section in which a mention stands, from headings or the name of its column."""

import re
from bisect import bisect_right
from typing import NamedTuple

from softlexicon.context.cue_lists import SECTION, CueLists, plain
from softlexicon.context.notes import Mark, Note, Track, Verdict

_CLOSES_HEADING = re.compile(r" *(?::|】|\])")
_ENDS_LINE = re.compile(r"[ \t\r\n]")
_OPENS_LINE = "\r\n、.) \t"
# A heading that no list has still ends the section before it.
_UNLISTED_HEADING = re.compile(r"[\r\n] *【?[一-鿿]{2,6}(?:史|诊断|情况|经过|记录|计划|医嘱|意见|小结)[:】]")


class Section(NamedTuple):
    name: str = ""
    heading: tuple[Mark, ...] = ()
    says: frozenset[str] = frozenset()  # "past" for a section under [past sections], and so on

    def verdict(self, value: str) -> Verdict:
        return Verdict(value, self.heading)


class Outline(NamedTuple):
    """A note's sections. The first has no heading, and so there is one more than there are starts."""

    starts: list[int]
    sections: list[Section]

    def at(self, offset: int) -> Section:
        return self.sections[bisect_right(self.starts, offset)]


class Sections:
    def __init__(self, lists: CueLists) -> None:
        self.roles = frozenset(role for role in lists if role.startswith(SECTION))
        self.by_heading: dict[str, Section] = {}
        for role in filter(self.roles.__contains__, lists):
            name = role.removeprefix(SECTION)
            says = (key.split()[0] for key in lists if key.endswith(" sections") and name in lists[key])
            self.by_heading |= dict.fromkeys(lists[role], Section(name, (), frozenset(says)))
        self.by_column: dict[str, Section] = {}

    def of_column(self, column: str) -> Section:
        if column not in self.by_column:
            name = plain(column)
            headings = [heading for heading in self.by_heading if heading in name]
            last = max(headings, key=lambda word: (name.rfind(word) + len(word), len(word)), default="")
            self.by_column[column] = self.by_heading.get(last, Section())
        return self.by_column[column]

    def outline(self, note: Note, column: str) -> Outline:
        text, outer = note.text, self.of_column(column)
        found = {unlisted.start(): outer for unlisted in _UNLISTED_HEADING.finditer(text)}
        may_be_quoted: list[int] = []
        for mark in Track(note.marks, self.roles | {"admitted"}).marks:
            if "admitted" in mark.roles:  # what came before it was an earlier stay's
                while may_be_quoted:
                    del found[may_be_quoted.pop()]
            elif _is_heading(text, mark):
                name, _, says = self.by_heading[text[mark.start : mark.end]]
                found[mark.start] = Section(name, (mark,), says)
                if "advice" in says:
                    may_be_quoted.clear()
                elif "current" in says and "opening" not in says and _is_within_line(text, mark):
                    may_be_quoted.append(mark.start)
        starts = sorted(found)
        return Outline(starts, [outer, *(found[start] for start in starts)])


def _is_within_line(text: str, mark: Mark) -> bool:
    return text.endswith(("。", ",", ";"), 0, mark.start)


def _is_heading(text: str, mark: Mark) -> bool:
    if _CLOSES_HEADING.match(text, mark.end):
        return True
    return bool(_ENDS_LINE.match(text, mark.end)) and (not mark.start or text[mark.start - 1] in _OPENS_LINE)
