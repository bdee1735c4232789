"""Whether a mention is the patient's or someone else's."""

import re

from softlexicon.context.notes import Mark, Mention, Note, Track, Verdict
from softlexicon.context.sections import Section

REACH = 100  # characters between a relative and a mention

COMPANY = (
    "与",
    "被",
    "由",
    "同",
    "陪",
    "向",
    "育",
    "育有",
    "生",
    "子",
)  # 与丈夫打闹时 goes on with the patient

PATIENT = Verdict("patient")
ROLES = frozenset({"other before", "other after", "patient", "reporter", "sentence end"})

_LIST_GAP = re.compile(r"(?:[、及和或与][^,.。;:]{1,24}?)?(?:等|的|疾病|病|相关|类似)*")
_OWN_ILLNESS = re.compile(
    r",[^,]*(?:出现|[天日周时]前)"
)  # a new clause that goes on with the patient's story


class Subjects:
    def __init__(self, note: Note) -> None:
        self.note, self.text = note, note.text
        self.track = Track(note.marks, ROLES)
        self.names_others = any(
            "other before" in m.roles or "other after" in m.roles for m in self.track.marks
        )

    def of(self, mention: Mention, section: Section) -> Verdict:
        in_family_history = "other" in section.says
        if not self.names_others and not in_family_history:
            return PATIENT
        after = self.track.first_from(mention.end)
        if (
            after
            and "other after" in after.roles
            and _LIST_GAP.fullmatch(self.text, mention.end, after.start)
        ):
            return Verdict("other", (after,))
        reporter = None
        for mark in reversed(self.track.between(mention.start - REACH, mention.start)):
            if "other before" in mark.roles:
                if in_family_history or self._is_about(mark, mention, reporter):
                    return Verdict("other", (mark,))
                break
            if "reporter" in mark.roles:
                reporter = mark
            elif in_family_history and self.text.startswith(("患者", "患儿", "本人"), mark.start):
                return Verdict("patient", (mark,))
            else:
                break
        return section.verdict("other") if in_family_history else PATIENT

    def _is_about(self, relative: Mark, mention: Mention, reporter: Mark | None) -> bool:
        if (
            self.text.endswith(COMPANY, 0, relative.start)
            and "均" not in self.text[relative.end : mention.start]
        ):
            return False
        if mention.kind == "symptom" and self.text.startswith("发现", relative.end):
            return False
        if reporter and not self.note.mentions_between(relative.end, reporter.start):
            return False
        if self.text.startswith("家族", relative.start):  # 否认家族史，… goes on with the patient
            return "," not in self.text[relative.end : mention.start] or self.text[relative.end] in ":有"
        return not _OWN_ILLNESS.search(self.text, relative.end, mention.start)
