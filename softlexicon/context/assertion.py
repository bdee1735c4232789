"""Whether a mention is present, absent, possible, planned, declined or conditional."""

import re
from bisect import bisect_right
from operator import attrgetter

from softlexicon.context.notes import FINDINGS, TREATMENTS, Mark, Mention, Note, Track, Verdict
from softlexicon.context.numbered_lists import numbered_items
from softlexicon.context.sections import Section

REACH = 120  # characters between a cue and a mention that follows it
REFUSAL_REACH = 80  # and between a proposal and its refusal
DONE_REACH = 6  # and between a plan and 手术顺利
PURPOSE_REACH = 36  # and between 今入院 and what it is for
SHORT_ITEM = 2
LONGEST_TAIL = 12  # a cue at the end of a mention starts no further back

PRESENT = Verdict("present")
BEFORE = {f"{value} before": value for value in ("declined", "conditional", "absent", "possible", "planned")}
BEFORE["risk before"] = "risk"
AFTER = {f"{value} after": value for value in ("absent", "possible", "conditional")}
AFTER["unexplained after"] = "possible"
CUES_BEFORE, CUES_AFTER = frozenset(BEFORE), frozenset(AFTER)
ENDS = frozenset({"sentence end", "clause end", "end"})
ROLES = CUES_BEFORE | ENDS | {"denial end", "verb", "bracket open", "bracket close", "done", "condition"}

_CLAUSE_END = r"[ ”\")]*(?:[,.。;!?\r\n]|$)"
_CLOSES_CLAUSE = re.compile(rf"(?:性?[较极]?[大小高])?(?:\(|{_CLAUSE_END})")
_ITEM = r"[^\s\d,、及和或与.。;:有患曾伴见感无未否]{1,10}"
_ITEMS = re.compile(rf"{_ITEM}(?:[,、及和或与]{_ITEM}){{0,12}}")
_LIST_HEAD = re.compile(rf"(?:{_ITEM}[、及和或与]){{0,6}}")
_OPEN_LIST = re.compile(rf"(?:[、及和或]{_ITEM}){{0,6}}{_CLAUSE_END}")
_CLOSED_LIST = re.compile(
    rf"(?:[,、及和或与]{_ITEM}?){{0,6}}?(?:等[^,.。;好缓减加]{{0,10}}|病?史){_CLAUSE_END}"
)
# What may lie between a mention and a cue that follows it.
_GAP_BEFORE = {
    "absent": re.compile(r"(?:[、及和与][^,:]{1,24}?)?(?:[征均呈为: ”\"]|试验|检查)*"),
    "possible": re.compile(r"[^、,:“(]{0,10}"),
    "conditional": re.compile(r"(?:治疗|相关|绝对|的)*"),
}
_DONE = re.compile(r"[”\"]?(?:治疗|术)?后")
_COMES_FOR = re.compile(  # 今按期返院行化疗
    r"((?:(?<![至迄])今|(?<![发出表])现|[此本]次)[^,。;]{0,10}(?:[来入返回至到住]我?[院科]|就诊))[^,。;后诊因已以]{0,16}$"
)
_GIVING = re.compile("[行予用]")


class Assertions:
    def __init__(self, note: Note) -> None:
        self.note, self.text = note, note.text
        self.before = Track(note.marks, ROLES)
        self.after = Track(note.marks, CUES_AFTER | ENDS)
        self.items = numbered_items(note.text)

    def of(self, mention: Mention, section: Section) -> Verdict:
        before, after = self._cue_before(mention), self._cue_after(mention)
        if after and (not before or before.value == "possible" or after.value == "conditional"):
            return after
        if before and before.value == "planned":
            return self._outcome(before, mention)
        if before:
            return before
        if mention.kind in TREATMENTS and (purpose := self._purpose_of_visit(mention)):
            return self._outcome(purpose, mention)
        if "possible" in section.says and mention.kind == "disease":
            return section.verdict("possible")
        if "planned" in section.says and mention.kind in ("procedure", "test", "exam"):
            return section.verdict("planned")
        return PRESENT

    def _cue_before(self, mention: Mention) -> Verdict | None:
        """Walk back to the start of the clause. The nearest cue decides, unless an earlier one bends it."""
        verdict, verb, may_deny, brackets = None, None, True, 0
        marks, first = self._marks_before(mention)
        while marks:
            mark = marks.pop()
            roles = mark.roles
            if "sentence end" in roles:
                break
            if "bracket close" in roles or "bracket open" in roles:
                brackets = brackets + 1 if "bracket close" in roles else max(brackets - 1, 0)
            elif brackets:
                continue
            elif not ENDS.isdisjoint(roles):
                if self.text[mark.start] != ",":
                    break
                if mention.kind in TREATMENTS and (condition := self._condition(marks)):
                    return condition
                return verdict or (None if verb else self._denial_of_list(marks, mark, mention))
            elif not CUES_BEFORE.isdisjoint(roles):
                if verb and self.note.mentions_between(max(mark.end, first), verb.start):
                    break
                value = self._value(mark, mention)
                if value and (may_deny or value != "absent") and (not verdict or value == "conditional"):
                    verdict = Verdict(value, (mark,))
                elif verdict and "planned before" in roles and "ruling out" in verdict.marks[0].roles:
                    verdict = Verdict("possible", (mark, *verdict.marks))  # 建议检查排除转移
                may_deny = may_deny and "planned before" not in roles
            elif "denial end" in roles:
                may_deny = may_deny and self.text.endswith("否认", 0, mark.start)
            elif "verb" in roles:
                verb = verb or mark
        return verdict

    def _marks_before(self, mention: Mention) -> tuple[list[Mark], int]:
        """Give those within reach, less a list's earlier items, and where the unbroken text starts."""
        first = mention.start - REACH
        place = bisect_right(self.items, mention.start, key=attrgetter("start"))
        if not place or (item := self.items[place - 1]).start < first:
            return self.before.between(first, mention.start), first
        opening = self.before.between(item.colon_end - REACH, item.colon_end)
        return opening + self.before.between(item.start, mention.start), item.start

    def _condition(self, earlier: list[Mark]) -> Verdict | None:
        """Find the 如 that opens the clause before, as in 如效果不佳，再行手术."""
        for mark in reversed(earlier):
            if not ENDS.isdisjoint(mark.roles):
                break
            if "condition" in mark.roles and (not mark.start or self.text[mark.start - 1] in ",。;:"):
                return Verdict("conditional", (mark,))
        return None

    def _denial_of_list(self, earlier: list[Mark], comma: Mark, mention: Mention) -> Verdict | None:
        """Commas may do the work of 、 between items that stand bare, as in 无尿频，尿急，尿痛."""
        cue = next((mark for mark in reversed(earlier) if self.text[mark.start : mark.end] != ","), None)
        if cue is None or "absent before" not in cue.roles or mention.kind == "body":
            return None
        if not _LIST_HEAD.fullmatch(self.text, comma.end, mention.start):
            return None
        items = self.text[cue.end : comma.start]
        if _CLOSED_LIST.match(self.text, mention.end):
            is_list = _ITEMS.fullmatch(items) and (not items.endswith("史") or self.text[cue.start] == "否")
        else:
            is_list = _OPEN_LIST.match(self.text, mention.end) and self._are_like(mention, cue.end, items)
        return Verdict("absent", (cue,)) if is_list else None

    def _are_like(self, mention: Mention, start: int, items: str) -> bool:
        """Each item is a mention of the same kind, or else as short as the name of a symptom."""
        for item in items.split(","):
            marked = self.note.mentions_between(start, start + len(item))
            if marked != [(start, start + len(item), mention.kind)] and (marked or len(item) > SHORT_ITEM):
                return False
            start += len(item) + 1
        return mention.kind not in TREATMENTS

    def _value(self, cue: Mark, mention: Mention) -> str | None:
        """What a cue says of this kind of mention: a disease is not planned, nor an operation suspected."""
        value = next(value for role, value in BEFORE.items() if role in cue.roles)
        if value == "risk":
            return "conditional" if mention.kind in FINDINGS or not mention.kind else None
        if value == "absent" or value == "conditional":
            return value
        if mention.kind in FINDINGS or mention.kind == "body":
            return value if value == "possible" else None
        if mention.kind == "procedure" and _DONE.match(self.text, mention.end):
            return None
        if value == "possible" and mention.kind:
            is_next = mention.kind == "procedure" and cue.end == mention.start
            return "planned" if is_next or _GIVING.search(self.text, cue.end, mention.start) else None
        return value

    def _cue_after(self, mention: Mention) -> Verdict | None:
        cue = self.after.first_from(max(mention.start + 1, mention.end - LONGEST_TAIL))
        if not cue or CUES_AFTER.isdisjoint(cue.roles):
            return None
        if not CUES_BEFORE.isdisjoint(cue.roles) and not _CLOSES_CLAUSE.match(self.text, cue.end):
            return None
        value = next(value for role, value in AFTER.items() if role in cue.roles)
        if cue.start > mention.end and not _GAP_BEFORE[value].fullmatch(self.text, mention.end, cue.start):
            return None
        if mention.kind in ("test", "exam") and not self.text.startswith("未", cue.start):
            return None  # a negative test was still done
        if "unexplained after" in cue.roles and mention.kind == "symptom":
            return None
        if value == "absent" and cue.start < mention.end and mention.kind == "disease":
            return None  # the sign is a marker's, as in 乳腺癌ER(-)
        if mention.kind == "body" or (value == "possible" and mention.kind in TREATMENTS):
            return None
        return Verdict(value, (cue,))

    def _purpose_of_visit(self, mention: Mention) -> Verdict | None:
        found = _COMES_FOR.search(self.text, max(0, mention.start - PURPOSE_REACH), mention.start)
        if not found or _DONE.match(self.text, mention.end):
            return None
        return Verdict("planned", (Mark(*found.span(1), frozenset()),))

    def _outcome(self, plan: Verdict, mention: Mention) -> Verdict:
        if refusal := self._refusal(mention):
            return Verdict("declined", (*plan.marks, refusal))
        for mark in self.before.between(mention.end, mention.end + DONE_REACH):
            if "done" in mark.roles and mention.kind != "drug":
                return Verdict("present", (mark,))
        return plan

    def _refusal(self, proposed: Mention) -> Mark | None:
        """Find a refusal that names nothing else, before anything else is proposed."""
        name = self.text[proposed.start : proposed.end]
        for mark in self.before.between(proposed.end, proposed.end + REFUSAL_REACH):
            if "declined before" in mark.roles:
                end = self.after.first_from(mark.end)
                named = self.note.mentions_between(mark.end, end.start if end else mark.end + REACH)
                words = [self.text[other.start : other.end] for other in named]
                is_operation = proposed.kind == "procedure" and not name.endswith(("化疗", "放疗"))
                is_meant = any(word in name or (is_operation and word.startswith("手术")) for word in words)
                return mark if is_meant or not words else None
            if "planned before" in mark.roles and self.text[mark.start - 1] == "。":
                break
        return None
