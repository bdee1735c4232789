"""A drug's dose, unit, route and frequency, as the note writes them."""

import re

from softlexicon.context.cue_lists import CueLists, any_of
from softlexicon.context.notes import Mention, Note, Spans
from softlexicon.context.results import RANGE

REACH = 60  # characters searched on each side of a drug
MAX_LISTED = 6  # drugs that share the route written after the last

_TIMES = r"[\d一二两三四五六]"
_PERIOD = r"(?:\d{0,2}|[一二两三四半])个?(?:[日天周月晚]|小时)"
_COUNTED_FREQUENCY = rf"""
    q\d{{1,2}}[hdw]|[每隔]?{_PERIOD}[ ]?{_TIMES}{{1,2}}次|每\d{{1,2}}(?:小时|[天周])
    |(?:\d/)?[早中午晚三]餐[前后时](?:{_TIMES}次)?
    |{_TIMES}次?[ ]?[/每][ ]?(?:{_PERIOD}|d)|{_TIMES}次[日天]|日[一二三]|[1-4]日(?=口服|静|肌|皮下)
"""
_RATE = r"(?:/(?:m2|m²|㎡|kg|d(?!\d)|min|h|[天日晚周])){0,2}"
_CYCLE = r"""
    d[\dl]{1,2}(?:[-~,、]d?\d{1,2}(?![\d.]|[mμu]?g))*|第[\d一二三四五、-]{1,9}[天日]|[*×x]\d{1,2}[天d]?|/?次
    |(?<=g)\d(?:[-、]d?\d{1,2})?(?![\d.次/日天周]|[mμu]?g)
"""
_NEXT_IN_LIST = re.compile(r" ?(?P<joiner>\+|加入?|[及与、]|联合) ?(?P<name>[a-z一-鿿]{1,12}|(?=\d))")
_ENDS_ITEM = tuple("、,+。;")
# A comma inside a prescription, or after one, does not end a list of drugs.
_CLAUSE_END = re.compile(r"[。;\r\n予后改]|(?<![次dn]),(?![每日\d一二qbt])")


class Prescriptions:
    def __init__(self, lists: CueLists) -> None:
        route = any_of(lists["route"])
        self.route = re.compile(rf"(?<![a-z])(?:{route})(?![a-z液用剂])")
        self.part = re.compile(
            rf"""注射液|(?P<frequency>{_COUNTED_FREQUENCY}|{any_of(lists["frequency"])})|(?P<route>{route})
            |(?P<dose>\d{{1,3}}/\d{{1,3}}|{RANGE}|[半一二两三四五六])[ ]?
                (?P<unit>(?:{any_of(lists["dose unit"])}){_RATE})(?!/l|ol)
            |(?<!\()(?P<bare>\d{{1,2}}\.\d{{1,3}})(?![\d.%年月-]|/[日天])  # grams, but (5.24) is a date
            |(?P<comma>,)|[化治]疗(?=[(:])
            |{_CYCLE}|{any_of(lists["dose link"])}|\([一-鿿]{{2,6}}\)|[ \t:()/“”"]""",
            re.ASCII | re.VERBOSE,
        )

    def of(self, note: Note, mention: Mention) -> Spans:
        spans, end = self.written_after(note, mention.end)
        if "route" in spans:
            return spans
        if route := self._route_before(note, mention):
            return spans | {"route": route}
        return self._shared(note, end, "frequency" in spans) | spans

    def written_after(self, note: Note, start: int) -> tuple[Spans, int]:
        """Read on while the text is a prescription's, and say where that ends. The first dose counts."""
        spans: Spans = {}
        offset, past_comma = start, False
        while offset < start + REACH and (part := self.part.match(note.text, offset)):
            offset, name = part.end(), part.lastgroup
            if name == "comma":
                past_comma = True
            elif past_comma and name and (name == "bare" or _leads_mention(note, offset)):
                break
            elif name == "unit" and "dose" not in spans:
                spans["dose"], spans["unit"] = part.span("dose"), part.span("unit")
            elif name == "bare":
                spans.setdefault("dose", part.span())
            elif name in ("route", "frequency"):
                spans.setdefault(name, part.span())
        return spans, offset

    def _shared(self, note: Note, end: int, has_frequency: bool) -> Spans:
        """Find the 静滴 of 甲1g+乙2g静滴. A drug with its own frequency shares nothing across 、."""
        is_mixed = True
        for _ in range(MAX_LISTED):
            following = _NEXT_IN_LIST.match(note.text, end)
            if following is None:
                break
            is_mixed = is_mixed and following["joiner"] != "、"
            start, name_end = following.span("name")
            if marked := note.mentions_between(start, start + 1):
                name_end = marked[0].end
            spans, end = self.written_after(note, name_end)
            if not is_mixed and (has_frequency or "frequency" in spans):
                break
            if "route" in spans:
                is_tablet = note.text.startswith(("口服", "po"), spans["route"][0])
                if note.text.startswith("、", end) or (is_tablet and following["joiner"] == "+"):
                    break  # a regimen joins infusions and tablets with +
                shared = ("route", "frequency") if following["joiner"][0] in "加与" else ("route",)
                return {key: spans[key] for key in shared if key in spans}
        return {}

    def _route_before(self, note: Note, mention: Mention) -> tuple[int, int] | None:
        """Find the 口服 of 口服甲、乙, but not that of 甲口服、乙."""
        routes = list(self.route.finditer(note.text, max(0, mention.start - REACH), mention.start))
        if not routes or _CLAUSE_END.search(note.text, routes[-1].end(), mention.start):
            return None
        start, end = routes[-1].span()
        if end >= mention.start - 1 and not note.text.startswith(("、", "+", "及"), end):
            return start, end
        earlier = note.mentions_between(start - REACH, start)
        is_taken = earlier and self.written_after(note, earlier[-1].end)[0].get("route") == (start, end)
        return None if is_taken or note.text[end] in "、+及" else (start, end)


def _leads_mention(note: Note, offset: int) -> bool:
    """As the 口服 of 甲10mg，口服乙 does."""
    if note.text.startswith("“", offset):
        return True
    return not note.text.startswith(_ENDS_ITEM, offset) and bool(note.mentions_between(offset, offset + 2))
