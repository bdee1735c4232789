"""Splits a name that joins several procedures, and lends each part what its neighbours say for it."""

import re
from itertools import pairwise

from softlexicon.terms.coding.parts import CLOSING, OPENING, Name, Part
from softlexicon.terms.coding.wording import Role, Wording

JOINT = re.compile(
    r"[+﹢➕;、,。]|以及|及|联合(?!麻醉)|(?<=术)[和并]"
    r"|(?:(?<=[^手]术)|(?<=[a-z]\)))(?![式中后前野])(?=[一-鿿]{4,40}术)"  # one name runs into the next
    r"|(?:(?<=子宫)|(?<=附件)|(?<=网膜))(?=[双左右]侧?附件|大网膜|阑尾)"  # 全子宫双附件切除
)
ALWAYS_JOINS = set("+﹢➕;")
TELLING = (Role.SITE, Role.ACTION, Role.FINDING, Role.MEANS, Role.UNKNOWN)
NODE_REGIONS = {"颈", "腋", "肺门", "纵隔", "腹腔", "腹膜后", "盆腔", "腹股沟"}


class ProcedureSplitter:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    def split(self, name: Name) -> list[Part]:
        """Give the parts in order. They never overlap, and a blank name has none."""
        outer = self._split_between(name, 0, len(name.text))
        parts = [inner for part in outer for inner in self._open_list(name, part)]
        self._share_verbs(name.text, parts)
        self._pass_context(parts)
        return parts

    def _split_between(self, name: Name, start: int, end: int) -> list[Part]:
        """Split at the joints that lie outside brackets."""
        bracketed = {
            at for first, last in _brackets(name.text, start, end) for at in range(first + 1, last + 1)
        }
        parts: list[Part] = []
        for part in name.split(JOINT, start, end, never=bracketed):
            if parts and not self._stand_apart(name.text, parts[-1], part):
                parts[-1] = parts[-1].joined(part)
            else:
                parts.append(part)
        return parts

    def _stand_apart(self, text: str, left: Part, right: Part) -> bool:
        having, joint = self._wording.having, right.joint
        ends_a_name = joint.isspace() and text[left.end - 1] == "术"
        if joint in ALWAYS_JOINS or ends_a_name:
            return bool(having(left.words, *TELLING) and having(right.words, *TELLING))
        ours, theirs = having(left.words, Role.SITE), having(right.words, Role.SITE)
        if joint.isspace():  # a line may also wrap inside one name
            return bool(having(left.words, Role.ACTION) and theirs and having(right.words, Role.ACTION))
        if having(left.words, Role.ACTION):
            return bool(joint or ours) and bool(theirs or having(right.words, Role.ACTION))
        if joint == "联合" and having(left.words, Role.APPROACH):
            return False
        # 子宫及附件切除 lists two organs, but 甲状腺及峡部切除 names one.
        return bool(ours and theirs and not self._wording.related(ours[-1], theirs[0]))

    def _open_list(self, name: Name, part: Part) -> list[Part]:
        """Split 减灭术(子宫切除+阑尾切除) into its heading and each procedure in the brackets."""
        for first, last in _brackets(name.text, part.start, part.end):
            if JOINT.search(name.text, first + 1, last):
                listed = self._split_between(name, first + 1, last)
                telling = [
                    item for item in listed if self._wording.having(item.words, Role.SITE, Role.ACTION)
                ]
                heading = name.part(part.start, first)
                if len(telling) > 1 and heading.words:
                    rest = name.part(min(last + 1, part.end), part.end)
                    return [heading, *listed, *(self._open_list(name, rest) if rest.words else [])]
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
