"""Splits a name that lists several diagnoses, with or without punctuation between them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from softlexicon.terms.coding.parts import Name, Part
from softlexicon.terms.coding.wording import HEADS, Role, Stretch, Wording

JOINT = re.compile(
    r"[+﹢➕;、,。:?()\[\]【】]|[./](?![0-9])|(?<![0-9])[./]|(?<![不未])(?:合并|并发(?!症)|伴有|伴发|伴|并(?![指趾发]))|侵及|侵犯|累及|浸润至|以及|及|和|与"
    r"|(?<=[肝肺肾脑骨])(?=双?[肝肺肾脑骨]{1,3}(?:多发)?(?:转移|囊肿|功能))"  # 肝肺转移
    r"|(?<=[癌瘤])(?=[肝肺肾脑骨][^,;。]{0,12}转移)"
)
LISTS = {"、", ",", "及", "以及", "和", "与", "/", "+"}
BINDS = set("性样型状期的")  # after a head, these make it describe the next: 高血压性心脏病
TRAILS = {"后", "级", "期", "度", "高危", "状态", "晚期", "早期", "失代偿", "代偿", "1型", "2型", "病"}
ALSO_HEADS = {"化疗", "放疗", "透析", "栓塞", "扩张", "移位"}  # actions that a diagnosis may end in
DENIAL = re.compile("不伴|未见|未累及|未及|未查见|否认|无明显")


class DiagnosisSplitter:
    """Cuts finely. Where one code covers two neighbours, the matcher joins them again."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    def split(self, name: Name) -> list[Part]:
        parts: list[Part] = []
        for clause in name.split(JOINT, 0, len(name.text)):
            for index, part in enumerate(self._split_after_heads(name, clause)):
                part.joint = "" if index else clause.joint
                if DENIAL.search(name.text, clause.start, part.end):
                    part.written, part.words = [], []
                    parts.append(part)
                elif parts and not index and self._belong_together(parts[-1], part):
                    parts[-1] = parts[-1].joined(part)
                else:
                    parts.append(part)
        self._share_heads(parts)
        self._pass_sites(parts)
        return parts

    def heads(self, words: list[str]) -> list[str]:
        return [word for word in words if word in ALSO_HEADS or self._wording.role(word) in HEADS]

    def _split_after_heads(self, name: Name, clause: Part) -> Iterator[Part]:
        """Cut 房颤高血压 in two, and 胃癌术后."""
        stretches = name.aliases.expand(name.between(clause.start, clause.end))
        heads = [index for index, stretch in enumerate(stretches) if self.heads(stretch.words)]
        start = clause.start
        for head, following in pairwise(heads):
            cut = head + 1
            while cut < following and _trails(stretches[cut]):
                cut += 1
            binds = stretches[head + 1].text in BINDS or (
                stretches[following].words in (["病"], ["综合征"], ["家族史"]) and following == head + 1
            )
            inside_alias = stretches[cut].start < stretches[cut - 1].end
            if not (binds or inside_alias or self._one_lesion(stretches[head : following + 1])):
                yield name.part(start, stretches[cut].start)
                start = stretches[cut].start
        yield clause if start == clause.start else name.part(start, clause.end)

    def _one_lesion(self, stretches: list[Stretch]) -> bool:
        """Tell whether a head only describes the next, as in 溃疡腺癌 and 转移癌."""
        first, last = (self._wording.implied(stretch.words) for stretch in (stretches[0], stretches[-1]))
        return len(stretches) == 2 and "病损" in last and bool(first & {"病损", "转移"})

    def _belong_together(self, left: Part, right: Part) -> bool:
        having, joint = self._wording.having, right.joint
        ours, theirs = having(left.words, Role.SITE), having(right.words, Role.SITE)
        if not self.heads(left.words):
            lists_sites = joint in LISTS | {""} and bool(ours and theirs)
            is_unknown_name = (
                not ours and len(having(left.words, Role.UNKNOWN)) > 1 and joint not in (")", "]")
            )
            return not (lists_sites or is_unknown_name)
        if self.heads(right.words):
            return False
        if theirs:  # 腺癌(直肠)
            return not ours and joint in ("(", "[")
        return sum(not word.isascii() for word in having(right.words, Role.UNKNOWN)) < 2

    def _share_heads(self, parts: list[Part]) -> None:
        """Give 肝 in 肝、肺转移瘤 the next part's finding."""
        having = self._wording.having
        for later, part in pairwise(reversed(parts)):
            if having(part.words, Role.SITE) and not having(part.words, *HEADS, Role.UNKNOWN, Role.ACTION):
                shared = having(later.words, Role.FINDING)
                part.written, part.words = part.written + shared, part.words + shared

    def _pass_sites(self, parts: list[Part]) -> None:
        """Lend a site to a finding that has none, as in 胃溃疡伴出血. A cancer spreads to some other site."""
        having = self._wording.having
        for earlier, part in pairwise(parts):
            stands_alone = having(part.words, Role.SITE, Role.CONDITION) or {"转移", "继发恶性肿瘤"} & {
                *part.words
            }
            if not stands_alone and is_linked(part):
                part.context = having(earlier.words, Role.SITE) or earlier.context


def is_linked(part: Part) -> bool:
    """Tell whether a part may go on from the one before, as after 伴, or is the next item of a list."""
    return part.joint not in LISTS | {";", "。", ".", "?"} and not part.joint.isspace()


def _trails(stretch: Stretch) -> bool:
    """Tell a grade or stage, which belongs to the diagnosis before it."""
    return stretch.text.isascii() or bool(TRAILS.intersection(stretch.words))
