"""A test's result and a drug's dose, route and frequency, as the note writes them."""

import re
from collections.abc import Iterable

from softlexicon.context.cue_lists import CueLists
from softlexicon.context.notes import Mention, Note

Spans = dict[str, tuple[int, int]]  # an attribute, and where its value is written

REACH = 60  # characters searched on each side of a drug
MAX_MIXED = 4  # drugs that share the route and frequency written after the last

_NUMBER = r"\d{1,7}(?:,\d{3}(?!\d))?(?:\.\d{1,6})?"
_RANGE = rf"{_NUMBER}(?: ?(?:-{{1,2}}|[~—–至]) ?{_NUMBER})?"
_POWER = r"(?:[×x*] ?10 ?[\^~*e]? ?(?:\d{1,2}|[⁰¹²³⁴-⁹]{1,2})|10[\^~] ?\d{1,2})"
_PER = r"(?:[dmuμµn]?l|24 ?(?:h|小时)|min|mm3|hpf?|lpf?|h|d|g|毫升|升)"
_AMOUNT = (
    r"(?:[mμµunpk]?(?:mol|iu|eq|osm|g|u)|mmhg|kpa|[fm]?l|mm|copies|cps|拷贝|个|毫摩尔|微摩尔|毫克|克|单位)"
)
_UNIT = (
    rf"{_POWER} ?(?:{_AMOUNT}?/ ?{_PER}|l)?|{_AMOUNT}(?: ?/ ?|){_PER}|/{_PER}|{_AMOUNT}"
    r"|[%‰秒]|s/co|coi|s(?![a-z])"
)
_SIGNS = r"(?:[1-4]\+|\+[1-4](?![\d.])|\+/?-|\+{1,4}|±|[-—](?![\da-z一-鿿-]))"
_COUNTS_SOMETHING_ELSE = r"[\d(a-z年月日天周次项个岁号时点例、]|[-./:][\d一-鿿]"
_TIMES = r"[\d一二两三四五六]"
_PERIOD = r"(?:\d{0,2}|[一二两三四半])个?(?:[日天周月晚]|小时)"
_COUNTED_FREQUENCY = (
    rf"q\d{{1,2}}[hdw]|每?{_PERIOD} ?{_TIMES}{{1,2}}次|{_TIMES}次? ?[/每] ?(?:{_PERIOD}|d)|{_TIMES}次[日天]"
    rf"|[早中午晚三]餐[前后时](?:{_TIMES}次)?|日[一二三](?![一-鿿]*次)|[1-4]日(?=口服|静|肌|皮下)"
)
_CYCLE_DAYS = (
    r"d[\dl]{1,2}(?:[-~,、]d?\d{1,2}(?![\d.]|[mμu]?g))*|第[\d一二三四五、-]{1,5}天|[*×x]\d{1,2}[天d]?|/?次"
)
_MIXED_WITH = re.compile(r" ?(?:\+|加入?|及|与|联合) ?(?P<name>[a-z一-鿿]{1,12}|(?=\d))")
_OPENS_NEXT = re.compile("[^、,+。;]")
_CLAUSE_END = re.compile(r"[。;\r\n予后改]|,(?![每日\d一二qbt])")


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


class Measures:
    def __init__(self, lists: CueLists) -> None:
        link = rf"(?:{_any_of(lists['result link'])}|\([a-z][a-z\d -]{{0,9}}\)|[ \t:=“”\")])"
        self.result = re.compile(
            rf"{link}{{0,8}}?(?:\((?P<remark>[^(),]{{0,12}}(?:\+|[阴阳]性))\)"
            rf"|\(? ?(?P<sign>{_SIGNS}|{_any_of(lists['result'])})"
            rf"|(?:\(|(?P<comma>,))?(?P<value>(?:[<>]=?|[≤≥]|[大小高低]于)? ?-?{_RANGE})"
            r"(?!\^|0\^) ?"
            rf"(?:(?P<unit>{_UNIT})|(?(comma)(?!)|(?!{_COUNTS_SOMETHING_ELSE}))))",
            re.ASCII,
        )
        route = _any_of(lists["route"])
        self.route = re.compile(rf"(?<![a-z])(?:{route})(?![a-z液用剂])")
        self.prescription_part = re.compile(
            rf"注射液|(?P<frequency>{_COUNTED_FREQUENCY}|{_any_of(lists['frequency'])})|(?P<route>{route})"
            rf"|(?P<dose>{_RANGE}|[半一二两三四五六]|1/[24]) ?"
            rf"(?P<unit>(?:{_any_of(lists['dose unit'])})(?:/(?:m2|m²|㎡|kg))?)(?!/l|ol)"
            rf"|(?P<bare>\d{{1,2}}\.\d{{1,3}})(?![\d.%-]|[年月])"
            rf"|{_CYCLE_DAYS}|{_any_of(lists['dose link'])}|\([一-鿿]{{2,6}}\)|[ \t:()/“”\"]|(?P<comma>,)",
            re.ASCII,
        )

    def of(self, note: Note, mention: Mention) -> Spans:
        if mention.kind == "drug":
            return self._prescription(note, mention)
        if mention.kind == "test":
            return self._result(note.text, mention)
        if mention.kind in ("", "exam"):  # these need a unit to show that the number is theirs
            result = self._result(note.text, mention)
            dose = {} if mention.kind else self._parts_after(note, mention)[0]
            if "dose" in dose and dose.get("unit", (0, 0))[1] >= result.get("unit", (0, 0))[1] > 0:
                return self._prescription(note, mention)
            return result if "unit" in result else {}
        return {}

    def _result(self, text: str, mention: Mention) -> Spans:
        found = self.result.match(text, mention.end)
        if found is None:
            return {}
        value = next(group for group in ("value", "sign", "remark") if found[group])
        return {"value": found.span(value)} | ({"unit": found.span("unit")} if found["unit"] else {})

    def _prescription(self, note: Note, mention: Mention) -> Spans:
        spans, end = self._parts_after(note, mention)
        for _ in range(MAX_MIXED):
            joiner = _MIXED_WITH.match(note.text, end)
            if not joiner or "route" in spans:
                break
            marked = note.mentions_between(joiner.start("name"), joiner.start("name") + 1)
            shared, end = self._parts_after(
                note, marked[0] if marked else Mention(*joiner.span("name"), "drug")
            )
            if "route" in shared:
                spans = {key: shared[key] for key in ("route", "frequency") if key in shared} | spans
        if "route" not in spans and (route := self._route_before(note, mention)):
            spans["route"] = route
        return spans

    def _parts_after(self, note: Note, mention: Mention) -> tuple[Spans, int]:
        """Read on while the text is a prescription's. The first of each part counts."""
        spans: Spans = {}
        offset, past_comma = mention.end, False
        while offset < mention.end + REACH and (part := self.prescription_part.match(note.text, offset)):
            offset, name = part.end(), part.lastgroup
            if name == "comma":
                past_comma = True
            elif name in ("unit", "bare"):
                if name == "bare" and (past_comma or note.text[part.start() - 1] == "("):  # as likely a date
                    break
                if "dose" not in spans:
                    spans["dose"] = part.span("bare" if name == "bare" else "dose")
                    spans |= {"unit": part.span("unit")} if name == "unit" else {}
            elif name:
                if (
                    past_comma
                    and _OPENS_NEXT.match(note.text, offset)
                    and note.mentions_between(offset, offset + 2)
                ):
                    break  # as in ，口服乙
                spans.setdefault(name, part.span())
        return spans, offset

    def _route_before(self, note: Note, mention: Mention) -> tuple[int, int] | None:
        """Find the 口服 of 口服甲、乙, but not that of 甲口服、乙."""
        routes = list(self.route.finditer(note.text, max(0, mention.start - REACH), mention.start))
        if not routes or _CLAUSE_END.search(note.text, routes[-1].end(), mention.start):
            return None
        start, end = routes[-1].span()
        if end < mention.start and note.text[end] in "、+及":
            return None
        earlier = note.mentions_between(start - REACH, start)
        if (
            earlier
            and end < mention.start - 1
            and self._parts_after(note, earlier[-1])[0].get("route") == (start, end)
        ):
            return None
        return start, end
