"""Splits a mention that joins several procedures, and lends each part what its neighbours say for it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from softlexicon.terms.coding.aliases import Aliases
from softlexicon.terms.coding.wording import Role, Stretch, Wording
from tokenization_lexicon.folding import fold_text

OPENING, CLOSING = "([{【〔<", ")]}】〕>"
JOINT = re.compile(
    r"[+﹢➕;、,。]|以及|及|联合(?!麻醉)|(?<=术)[和并]"
    r"|(?:(?<=[^手]术)|(?<=[a-z]\)))(?![式中后前野])(?=[一-鿿]{4,40}术)"  # one name runs into the next
    r"|(?:(?<=子宫)|(?<=附件)|(?<=网膜))(?=[双左右]侧?附件|大网膜|阑尾)"  # 全子宫双附件切除
)
ALWAYS_JOINS = set("+﹢➕;")
EDGE = set(" \t\r\n+﹢➕;、,。.:")
NODE_REGIONS = {"颈", "腋", "肺门", "纵隔", "腹腔", "腹膜后", "盆腔", "腹股沟"}


@dataclass
class Part:
    start: int
    end: int
    written: list[str]  # its words as they stand
    words: list[str]  # with aliases expanded and a shared verb added
    context: list[str] = field(default_factory=list)  # words of earlier parts that may hold for it too


class PartSplitter:
    def __init__(self, wording: Wording, aliases: Aliases) -> None:
        self._wording, self._aliases = wording, aliases

    def split(self, mention: str) -> list[Part]:
        """Give the parts in order. They never overlap, and a blank mention has none."""
        text = fold_text(mention, digits=False)
        parts = [
            inner for part in self._split_between(text, 0, len(text)) for inner in self._open_list(text, part)
        ]
        self._share_verbs(text, parts)
        self._pass_context(parts)
        return parts

    def whole(self, mention: str) -> Part:
        return self._part(fold_text(mention, digits=False), 0, len(mention))

    def _part(self, text: str, start: int, end: int) -> Part:
        while start < end and (text[start] in EDGE or text[start] in CLOSING):
            start += 1
        while start < end and (text[end - 1] in EDGE or text[end - 1] in OPENING):
            end -= 1
        stretches: list[Stretch] = self._wording.cut(text[start:end]) if start < end else []
        words_of = self._wording.words_of
        return Part(start, end, words_of(stretches), words_of(self._aliases.expand(stretches)))

    def _split_between(self, text: str, start: int, end: int) -> list[Part]:
        """Split at the joints that lie outside brackets."""
        bracketed = {at for first, last in _brackets(text, start, end) for at in range(first + 1, last + 1)}
        joints = [joint for joint in JOINT.finditer(text, start, end) if joint.start() not in bracketed]
        starts = [start, *(joint.end() for joint in joints)]
        ends = [*(joint.start() for joint in joints), end]
        parts: list[Part] = []
        for first, last, joint in zip(starts, ends, ["", *(joint[0] for joint in joints)], strict=True):
            part = self._part(text, first, last)
            if parts and part.start < part.end and not self._stand_apart(parts[-1], joint, part):
                earlier = parts[-1]
                parts[-1] = Part(
                    earlier.start,
                    part.end,
                    list(dict.fromkeys(earlier.written + part.written)),
                    list(dict.fromkeys(earlier.words + part.words)),
                )
            elif part.start < part.end:
                parts.append(part)
        return parts

    def _stand_apart(self, left: Part, joint: str, right: Part) -> bool:
        having = self._wording.having
        if joint in ALWAYS_JOINS:
            telling = (Role.SITE, Role.ACTION, Role.FINDING, Role.MEANS, Role.UNKNOWN)
            return bool(having(left.words, *telling) and having(right.words, *telling))
        ours, theirs = having(left.words, Role.SITE), having(right.words, Role.SITE)
        if having(left.words, Role.ACTION):
            return bool(joint or ours) and bool(theirs or having(right.words, Role.ACTION))
        if joint == "联合" and having(left.words, Role.APPROACH):
            return False
        # 子宫及附件切除 lists two organs, but 甲状腺及峡部切除 names one.
        return bool(ours and theirs and not self._wording.related(ours[-1], theirs[0]))

    def _open_list(self, text: str, part: Part) -> list[Part]:
        """Split 减灭术(子宫切除+阑尾切除) into its heading and each procedure in the brackets."""
        for first, last in _brackets(text, part.start, part.end):
            if JOINT.search(text, first + 1, last):
                listed = self._split_between(text, first + 1, last)
                telling = [
                    item for item in listed if self._wording.having(item.words, Role.SITE, Role.ACTION)
                ]
                heading = self._part(text, part.start, first)
                if len(telling) > 1 and heading.words:
                    rest = self._part(text, min(last + 1, part.end), part.end)
                    return [heading, *listed, *(self._open_list(text, rest) if rest.words else [])]
        return [part]

    def _share_verbs(self, text: str, parts: list[Part]) -> None:
        """Give 全子宫 in 全子宫+双附件切除 the next verb, or failing that the one before."""
        having = self._wording.having
        verbs = [having(part.words, Role.ACTION) for part in parts]
        if not any(verbs):  # diagnoses share their finding: 肝、肺转移瘤
            verbs = [having(part.words, Role.FINDING) for part in parts]
        for index, part in enumerate(parts):
            if not verbs[index] and having(part.words, Role.SITE) and text[part.end - 1] != "术":
                shared = next(filter(None, verbs[index:] + verbs[:index][::-1]), [])
                if shared == ["清扫"] and {"淋巴", *NODE_REGIONS}.intersection(part.words):
                    shared = ["淋巴", "清扫"]
                elif shared in (["清扫"], ["减灭"]):  # an organ is simply removed
                    shared = ["切除"]
                part.written, part.words = part.written + shared, part.words + shared

    def _pass_context(self, parts: list[Part]) -> None:
        """Carry an endoscope forward, and a site to a part that names none, as in 肝活检+射频消融."""
        having, broader = self._wording.having, self._wording.broader
        for earlier, part in pairwise(parts):
            said = earlier.words + earlier.context
            if not having(part.words, Role.APPROACH) and "开放性" not in self._wording.implied(said):
                part.context += [word for word in said if broader(word).keys() & {"内镜", "腔镜"}]
            if not having(part.words, Role.SITE):
                part.context += having(said, Role.SITE, Role.FINDING)


def _brackets(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Give the places of each outermost pair of brackets. One that is left open closes at the end."""
    pairs, depth, first = [], 0, start
    for at in range(start, end):
        if text[at] in OPENING:
            first, depth = first if depth else at, depth + 1
        elif text[at] in CLOSING and depth:
            depth -= 1
            if not depth:
                pairs.append((first, at))
    return [*pairs, (first, end)] if depth else pairs
