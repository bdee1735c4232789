"""When a mention was so: its date, and whether that was before this admission."""

import re
from datetime import date

from softlexicon.context.dates import Dated, find_dates, spell
from softlexicon.context.notes import FINDINGS, Mark, Mention, Note, Track, Verdict
from softlexicon.context.sections import Outline, Section

REACH = 200  # characters between a date or a cue and a mention
DIAGNOSIS_REACH = 100  # and between the start of an admitting diagnosis and the admission
OPENING = 12  # a note that says 入院后 so early is about the stay

DATE = frozenset({"date"})
VISIT = frozenset({"visit"})
CUES = frozenset({"past before", "current before", "sentence end"})
DATE_ENDS = CUES | {"date end"}
CLAUSE_ENDS = frozenset({"clause end", "sentence end"})
STORY_ENDS = frozenset({"admitted", "story end"})
LANDMARKS = STORY_ENDS | {"stay start", "stay", "visit"}

_HISTORY_GAP = re.compile(r"[^:,]{0,8}|[、及和或与”\"][^:,]{1,50}")
_AFTERWARDS = re.compile(r"[”\"]?(?:治疗|术)?后")
_LONG_AFTERWARDS = re.compile(r"后(?:改变|状态|复发|\d{1,2}余?个?[年月](?!\d))")
_DURATION = re.compile(
    r"[病症”\" ]*[约近有已]?(?:\d{1,2}|[一二两三四五六七八九十半数多]{1,3})[余多+]?(?:年|个?月)(?![\d前])"
)


class Timeline:
    """A note tells the story of an illness up to the admission, or the stay after it, or both."""

    def __init__(self, note: Note, outline: Outline, admitted_on: date | None) -> None:
        self.text, self.admitted_on = note.text, admitted_on
        self.dates = {dated.start: dated for dated in find_dates(note.text, admitted_on)}
        date_marks = [Mark(dated.start, dated.end, DATE) for dated in self.dates.values()]
        self.date_track = Track(date_marks, DATE)
        self.date_ends = Track(note.marks, DATE_ENDS)
        self.cues = Track(self.date_ends.marks, CUES)
        self.after = Track(note.marks, CLAUSE_ENDS | {"past after", "admitted for"})
        landmarks = Track(note.marks, LANDMARKS).marks
        self.visits = Track(landmarks, VISIT)
        landmarks = [
            mark for mark in landmarks if mark.roles != VISIT and "advice" not in outline.at(mark.start).says
        ]
        self.story_end, self.stay_start, self.stay_cue = self._divide(landmarks)
        self.diagnosis = self._admitting_diagnosis(landmarks) if self.story_end else None

    def of(self, mention: Mention, section: Section, assertion: str) -> tuple[Verdict | None, Verdict | None]:
        """Give a mention's time and its date."""
        history = self._history(mention)
        mark = self._date_mark(mention, section)
        dated = self.dates[mark.start] if mark else None
        time = history or self._time(mention, section, assertion, dated)
        if mark and dated and dated.day and not history:
            return time, Verdict(spell(dated.day), (mark,))
        return time, None

    def _divide(self, landmarks: list[Mark]) -> tuple[Mark | None, int, Mark | None]:
        """Find where the story ends, where the stay starts, and the cue that shows the stay."""
        story_ends = [mark for mark in landmarks if not STORY_ENDS.isdisjoint(mark.roles)]
        first = landmarks[0] if landmarks else None
        is_opening = first and first.start < min(OPENING, *self.dates, OPENING)
        if first and is_opening and first.roles >= {"stay start", "stay"}:
            return None, 0, first
        if not story_ends and (cue := next((mark for mark in landmarks if "stay" in mark.roles), None)):
            return None, 0, cue
        story_end = story_ends[-1] if story_ends else None
        later = (mark for mark in landmarks if not story_end or mark.start > story_end.start)
        cue = next(later, None)
        if cue and story_end and "stay start" not in cue.roles:  # the stay is seen only by its events
            return story_end, story_end.end, cue
        return story_end, cue.start if cue else len(self.text), cue

    def _admitting_diagnosis(self, landmarks: list[Mark]) -> tuple[int, Mark] | None:
        """Find the stretch from 门诊以, or else from the clause's start, to the last 收入院."""
        admitted = next((mark for mark in reversed(landmarks) if "admitted" in mark.roles), None)
        if admitted is None:
            return None
        start = None
        for mark in reversed(self.after.between(admitted.start - DIAGNOSIS_REACH, admitted.start)):
            if "admitted for" in mark.roles:
                return mark.start, admitted
            if start is None and "past after" not in mark.roles and self.text[mark.start] != "?":
                start = mark.end
            if self.text[mark.start] == "。":
                break
        return start or max(0, admitted.start - DIAGNOSIS_REACH), admitted

    def _history(self, mention: Mention) -> Verdict | None:
        cue = self.after.first_from(max(mention.start + 1, mention.end - 2))
        if cue is None or "past after" not in cue.roles:
            return None
        is_near = cue.start <= mention.end or _HISTORY_GAP.fullmatch(self.text, mention.end, cue.start)
        return Verdict("past", (cue,)) if is_near else None

    def _date_mark(self, mention: Mention, section: Section) -> Mark | None:
        if not self.dates:
            return None
        if self.text.startswith("(", mention.end) and mention.end + 1 in self.dates:
            return self.date_track.first_from(mention.end)
        mark = self.date_track.last_before(mention.start)
        if mark is None or mention.start - mark.end > REACH:
            return None
        if section.heading and section.heading[0].start > mark.start:
            return None
        is_state = mention.kind == "procedure" and _AFTERWARDS.match(self.text, mention.end)
        if is_state and mark.end < mention.start and "行" not in self.text[mark.end : mention.start]:
            return None  # in 2019年CT示胃切除术后, the date is the scan's
        end = self.date_ends.last_before(mention.start)
        if end and end.start >= mark.end:
            # 2019年曾在外院行… and 2019-04-16术后病理 are still of that date.
            between = self.date_ends.between(mark.end, mention.start)
            if not all("past before" in cue.roles or _adjoins(mark, cue) for cue in between):
                return None
        return mark

    def _time(
        self, mention: Mention, section: Section, assertion: str, dated: Dated | None
    ) -> Verdict | None:
        start, is_finding = mention.start, mention.kind in FINDINGS
        if is_finding and self.diagnosis and self.diagnosis[0] <= start < self.diagnosis[1].start:
            return Verdict("current", (self.diagnosis[1],))
        in_stay = "current" in section.says or start >= self.stay_start
        is_to_come = assertion in ("planned", "conditional")
        if dated and not (is_to_come and dated.back) and (by_date := self._by_date(dated, mention, in_stay)):
            return Verdict(by_date, (Mark(dated.start, dated.end, DATE),))
        if "past" in section.says:
            return section.verdict("past")
        cue = self.cues.last_before(start)
        if cue and ("sentence end" in cue.roles or start - cue.end > REACH):
            cue = None
        if cue and "past before" in cue.roles:
            is_only_seen_there = mention.kind == "symptom" and self.text.endswith("院", 0, cue.end)
            return None if is_to_come or is_only_seen_there else Verdict("past", (cue,))
        if earlier := self._earlier(mention, section, in_stay):
            return Verdict("past", (Mark(*earlier.span(), DATE),))
        if "current" in section.says:
            return section.verdict("current")
        if not is_to_come and (in_story := self._in_story(mention, section)):
            is_dated_disease = mention.kind == "disease" and dated and not dated.back
            is_event = mention.kind == "procedure" or not (is_finding or cue or mention.kind == "body")
            if is_event or is_dated_disease:
                return in_story
        if cue and not (dated and dated.start > cue.start):
            return Verdict("current", (cue,))
        if in_stay:
            return Verdict("current", (self.stay_cue,)) if self.stay_cue else None
        visit = self.visits.last_before(start)
        if visit and start - visit.end <= REACH and mention.kind == "procedure" and not is_to_come:
            return Verdict("past", (visit,))
        return None

    def _by_date(self, dated: Dated, mention: Mention, in_stay: bool) -> str | None:
        if in_stay and dated.back == "short":  # a ward's 昨日 counts from the day of writing
            return "past" if self.text.startswith("入院前", dated.start) else None
        if self.admitted_on and dated.day:
            admitted = self.admitted_on.timetuple()[: len(dated.day)]
            if dated.day != admitted or len(dated.day) == 3:
                return "past" if dated.day < admitted else "current"
        if mention.kind == "symptom" or (mention.kind == "disease" and dated.back == "short"):
            return None  # it may be what the patient came with
        return "past" if dated.back in ("long", "short") or len(dated.day) == 1 else None

    def _earlier(self, mention: Mention, section: Section, in_stay: bool) -> re.Match[str] | None:
        """Find the words in 高血压10年 or 胃癌根治术后 that put a mention before the admission."""
        if mention.kind == "symptom":
            return None
        if mention.kind == "procedure" and (not in_stay or "opening" in section.says):
            return _AFTERWARDS.match(self.text, mention.end) or _DURATION.match(self.text, mention.end)
        if mention.kind == "procedure" and (healed := _LONG_AFTERWARDS.match(self.text, mention.end)):
            return healed
        return None if "current" in section.says else _DURATION.match(self.text, mention.end)

    def _in_story(self, mention: Mention, section: Section) -> Verdict | None:
        if self.story_end and mention.start < self.story_end.start:
            return Verdict("past", (self.story_end,))
        if "story" in section.says and not (self.story_end and mention.start >= self.stay_start):
            return section.verdict("past")
        return None


def _adjoins(date_mark: Mark, cue: Mark) -> bool:
    return cue.start == date_mark.end and "sentence end" not in cue.roles
