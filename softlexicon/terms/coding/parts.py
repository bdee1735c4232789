"""A name cut into words, and the stretches of it that each get a code."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from datasets_scripts.errors import InputError
from modeling_softlexicon.rendering import Rendering
from softlexicon.terms.coding.aliases import Aliases
from softlexicon.terms.coding.wording import Stretch, Wording
from softlexicon.terms.names import read_name, without

MAX_NAME_LENGTH = 2000
OPENING, CLOSING = "([{【〔<", ")]}】〕>"
EDGE = set(' \t\r\n+﹢➕;、,。.:"')
GAP = re.compile(r"(?<=[一-鿿])\s+(?=[一-鿿])")  # between two names, or inside a word that a line has wrapped
SPACE = re.compile(r"[\r\n]\s*|(?<=[^\sa-z0-9])\s+|\s+(?=[^\sa-z0-9])")


@dataclass
class Part:
    start: int
    end: int
    written: list[str]  # its words as they stand
    words: list[str]  # with aliases expanded, and with what it shares with a neighbour
    context: list[str] = field(default_factory=list)  # words of earlier parts that may hold for it too
    joint: str = ""  # what stands between it and the part before
    is_lent_a_site: bool = False  # by the text before the name

    def joined(self, following: "Part") -> "Part":
        written, words = self.written + following.written, self.words + following.words
        return Part(
            self.start,
            following.end,
            [*dict.fromkeys(written)],
            [*dict.fromkeys(words)],
            self.context,
            self.joint,
        )


@dataclass
class Name:
    """Offsets count in `text`. `reading` leads back to the user's own."""

    wording: Wording
    aliases: Aliases
    reading: Rendering
    stretches: list[Stretch]
    gaps: dict[int, str]  # the white space that stood at each place

    @property
    def text(self) -> str:
        return self.reading.text

    def between(self, start: int, end: int) -> list[Stretch]:
        first, last = (bisect_left(self.stretches, at, key=attrgetter("start")) for at in (start, end))
        return self.stretches[first:last]

    def part(self, start: int, end: int) -> Part:
        """Leave out the punctuation at either end."""
        while start < end and (self.text[start] in EDGE or self.text[start] in CLOSING):
            start += 1
        while start < end and (self.text[end - 1] in EDGE or self.text[end - 1] in OPENING):
            end -= 1
        stretches, words_of = self.between(start, end), self.wording.words_of
        return Part(start, end, words_of(stretches), words_of(self.aliases.expand(stretches)))

    def split(
        self, joints: re.Pattern[str], start: int, end: int, never: Container[int] = ()
    ) -> Iterator[Part]:
        """Cut at joints and white space, but inside no word."""
        cuts = {at: (at, gap) for at, gap in self.gaps.items() if start < at < end}
        cuts |= {
            joint.start(): (joint.end(), joint[0])
            for joint in joints.finditer(self.text, start, end)
            if joint[0] or joint.start() not in cuts
        }
        inside = {at for word in self.between(start, end) for at in range(word.start + 1, word.end)}
        before = ""
        for at, (after, joint) in [*sorted(cuts.items()), (end, (end, ""))]:
            if at < end and (at in never or at in inside or after in inside):
                continue
            part = self.part(start, max(start, at))
            if part.start < part.end:
                part.joint, before = before, joint
                yield part
            elif not before.strip():
                before = joint or before
            start = max(start, after)


def require_short(name: str, where: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"{where}: the name has {len(name):,} characters and the limit is {MAX_NAME_LENGTH:,}. "
            "Give one name at a time; `predict --code-table` finds and codes the names in whole notes."
        )


def cut_names(wording: Wording, aliases: Aliases, names: Sequence[str]) -> Iterator[Name]:
    spaced = [read_name(name) for name in names]
    readings = [without(reading, GAP) for reading in spaced]
    cuts = wording.cut_all(reading.text for reading in readings)
    for loose, reading, stretches in zip(spaced, readings, cuts, strict=True):
        gaps = {
            reading.from_original(*loose.to_original(*space.span()))[0]: space[0]
            for space in SPACE.finditer(loose.text)
        }
        yield Name(wording, aliases, reading, stretches, gaps)
