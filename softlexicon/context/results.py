"""A test's value and unit, as the note writes them."""

import re

from softlexicon.context.cue_lists import CueLists, any_of
from softlexicon.context.notes import Mention, Spans

_NUMBER = r"\d{1,7}(?:,\d{3}(?!\d))?(?:\.\d{1,6})?"
RANGE = rf"{_NUMBER}(?:[ ]?(?:-{{1,2}}|[~—–至])[ ]?{_NUMBER})?"
_POWER = r"(?:[×x*]{1,4}[ ]?10[ ]?[\^~*e∧]?[ ]?(?:\d{1,2}|[⁰¹²³⁴-⁹]{1,2})|10[\^~][ ]?\d{1,2}|\^\d{1,2})"
_AMOUNT = (
    r"(?:[mμµunpk]?(?:mol|iu|eq|osmol|osmo?|g|u)|[ar]u|mml|kpa|[fm]?l|mm|copies|copy|cps"
    r"|拷贝|个|次|[毫微]?摩尔|[毫微纳]?克|单位)"
)
_PER = r"(?:[dmuμµn]?l|24[ ]?(?:h|小时)|min(?:/1\.73m2)?|mm3|hpf?|lpf?|kg|[hdg]|毫?升|分)"
# Exports often lose the slash, as in mmolL.
_UNIT = rf"""
    {_POWER}[ ]?(?:{_AMOUNT}?/[ ]?{_PER}|l)?|[mc]m[ ]?h(?:g|2o)
    |(?!次(?![/分])){_AMOUNT}(?:(?:[ ]?/[ ]?)?{_PER})?
    |/{_PER}|[%‰秒℃]|coi|cm|[a-zμ]{{1,6}}/[a-z]{{1,4}}|s(?![a-z])
"""
_SIGNS = r"[1-4]\+|\+[1-4](?![\d.])|\+/?-|\+{1,4}|±|[-—](?![\da-z一-鿿-])"
_COUNTS_SOMETHING_ELSE = r"[\d(a-z年月日天周次项个岁号时点例、余+°º]|[-./:][\d一-鿿]|小时|分钟"


class Results:
    def __init__(self, lists: CueLists) -> None:
        characters = re.escape("".join(lists["result link"]))
        link = (
            rf"""(?:[{characters} \t:=“”")%*]|\([a-z][a-z\d -]{{0,9}}\)|阳性(?=[率数细])|细胞(?=[约数占]))"""
        )
        word = any_of(lists["result"])
        self.pattern = re.compile(
            rf"""{link}{{0,12}}?(?:
                \((?P<remark>[^(),]{{0,12}}(?:\+|[阴阳]性))\)                       # (95%强+)
                |\(?[ ]?(?P<sign>{_SIGNS}|(?:{word})(?![率数细值范对]))
                |(?:\(|(?P<comma>,[{characters}]{{0,5}}))?                         # a comma calls for a unit
                (?P<value>1:\d{{2,5}}(?![\d:])|\d{{2,3}}/\d{{2,3}}(?=[ ]?mm)        # a titre, a pressure
                    |(?:[<>]=?|[≤≥]|[大小高低]于)?[ ]?-?{RANGE}(?:e\+?\d{{1,3}})?
                )(?!0\^|(?<=10)\^)[ ]?
                (?:(?P<unit>{_UNIT})|(?(comma)(?!)|(?!{_COUNTS_SOMETHING_ELSE})))
            )|[、及和][^,。;:()]{{1,40}}?(?:均[为呈示]?|(?=正常|未见|无))(?P<shared>{word})""",
            re.ASCII | re.VERBOSE,
        )

    def of(self, text: str, mention: Mention) -> Spans:
        found = self.pattern.match(text, mention.end)
        if found is None:
            return {}
        value = next(group for group in ("value", "sign", "remark", "shared") if found[group])
        return {"value": found.span(value)} | ({"unit": found.span("unit")} if found["unit"] else {})
