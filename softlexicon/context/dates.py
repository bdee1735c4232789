"""The dates that a note writes out, and those that it counts back from its own."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief
from softlexicon.context.cue_lists import plain

Day = tuple[int, ...]  # year, month and day, as far as they are known

_NUMERAL = "[一二两三四五六七八九十]"
_MONTH = rf"(?:1[0-2]|0?[1-9]|十[一二]?|{_NUMERAL})"
_DAY = rf"(?:3[01]|[12]\d|0?[1-9]|{_NUMERAL}{{1,3}})"
_COUNT = rf"(?:\d{{1,3}}(?:\.\d)?|{_NUMERAL}{{1,3}}|[半数几多])"
_UNIT = "(?:年|月|周|星期|天|日|小时)"
_YEAR = (
    r"(?:19|20)\d\d|[一二][九〇零○][〇零○一二三四五六七八九]{2}"
    rf"|\d\d(?=年{_MONTH}月(?![余前]))|0\d(?=年)"  # 15年3月 and 09年, but not the 15年 of an illness
)
_DASH = "[-./—–]{1,2}"
_NO_QUANTITY = r"(?![\d%]|\.\d|[ ]?(?:[mcknp]?[gml]|[uμ]|iu|[*×x^/])(?![a-z]{2}))"
_YEARS_BACK = {"今年": 0, "去年": 1, "前年": 2}
_DAYS_BACK = {"今": 0, "昨": 1, "前": 2}
_DAYS_IN = {"小时": 1 / 24, "天": 1, "日": 1, "周": 7, "星期": 7}
_DATE = re.compile(
    rf"""(?=[\d一二两三四五六七八九十半数几多入今去前同当次昨翌])(?<!\d)(?:
        (?P<year>{_YEAR})[ ]?(?:年|{_DASH}(?=\d))                      # 2019年4月16日, 2019-04, 2019年
        (?:[ ]?(?P<month>{_MONTH})(?:
            [ ]?(?:月|{_DASH})[ ]?(?P<day>{_DAY})(?:[日号]|(?=\d?\d:)|(?![\d个次周天]))(?:;\d\d?:\d\d)?
            |月份?|{_NO_QUANTITY}(?<=\d)
        ))?(?<![-./—–])
        |(?P<packed>(?:19|20)\d\d                                     # 20190416, 于201904行, 于2019行
            (?:[01]\d[0-3]\d(?![\da-z])|(?<=于....)(?:[01]\d)?(?=[行曾在因于]))
        )
        |(?P<count>{_COUNT})(?P<vague>[余多+]*)个?多?(?P<half>半?)       # 3年前, 1年半前, 10余天前
            (?P<unit>{_UNIT})[半余多+]?(?:左右)?[以之]?前
        |入院前约?(?P<count_>{_COUNT})(?P<vague_>[余多+]*)个?(?P<unit_>{_UNIT})
        |(?P<named>[今去前同当次]年)(?:(?P<named_month>{_MONTH})月(?:(?P<named_day>{_DAY})[日号])?)?
        |(?P<lone_month>{_MONTH})(?:月|(?:(?<=于.)|(?<=于..))[-.])      # 4月16日, 4月份, 于4.16行
            (?:份|(?P<lone_day>{_DAY})(?:[日号]|(?=[行在于,、予给入查复出开因]|[全局腰]麻)))
        |(?P<same_or_next>(?<![\d一二两三四每])(?:[当同][日天晚]|[次翌][日晨]))
        |(?P<word>[今昨][日天晨晚夜]|(?<![术院目之以])前天)
    )""",
    re.ASCII | re.VERBOSE,
)
HALF_A_YEAR = 6  # months


class Dated(NamedTuple):
    """An expression of time. `day` is empty where it cannot be placed."""

    start: int
    end: int
    day: Day
    back: str = ""  # for one that counts back: "long" for months and years, "short" for less, or "today"


def find_dates(text: str, today: date | None) -> Iterator[Dated]:
    """A date without a year follows the last that had one, or else lies near `today`."""
    last: Day = ()
    for found in _DATE.finditer(text):
        try:
            day, back = _read(found, today, last)
        except (ValueError, OverflowError):  # no such day or number
            day, back = (), ""
        if day or back:  # after 3天前 of an unknown day, 次日 and 5月3日 are unknown too
            last = day
        yield Dated(found.start(), found.end(), day, back)


def spell(day: Day) -> str:
    return "-".join(f"{part:02}" for part in day)


def read_date(value: object, column: str) -> date | None:
    """Read a cell of a date column. An empty cell gives None."""
    if value is None or value != value or not str(value).strip():  # NaN is a data frame's empty cell
        return None
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    text = re.sub(r"^(\d{8})(?:\d{4,6}|t.*|\.0)$", r"\1", plain(str(value)).strip())
    first = next(find_dates(text, None), None)
    if first is None or first.start or len(first.day) < 3:
        raise InputError(f"{column} holds {brief(value)}, which is not a day. Write it as in 2019-04-16.")
    return date(*first.day)


def _read(found: re.Match[str], today: date | None, last: Day) -> tuple[Day, str]:
    if found["year"]:
        year = _number(found["year"])
        if year < 100:
            year += 2000 if year < 50 else 1900
        return _checked(int(year), found["month"], found["day"]), ""
    if packed := found["packed"]:
        return _checked(int(packed[:4]), packed[4:6], packed[6:]), ""
    if word := found["word"]:
        back = _DAYS_BACK[word[0]]
        return _days_before(today, back) if today else (), "short" if back else "today"
    if word := found["same_or_next"]:
        return _days_before(date(*last), -(word[0] in "次翌")) if len(last) == 3 else (), ""
    if named := found["named"]:
        if named in _YEARS_BACK:
            named_year = today and today.year - _YEARS_BACK[named]
        else:
            named_year = last[0] + (named == "次年") if last else None
        day = _checked(named_year, found["named_month"], found["named_day"]) if named_year else ()
        return day, "long" if _YEARS_BACK.get(named) else ""
    if month := found["lone_month"]:
        near_year = _year_of(int(_number(month)), today, last)
        return _checked(near_year, month, found["lone_day"]) if near_year else (), ""
    return _counted_back(found, today)


def _year_of(month: int, today: date | None, last: Day) -> int | None:
    if last:
        return last[0] + (len(last) > 1 and last[1] - month >= HALF_A_YEAR)
    if today:  # a stay may run into the next month
        soon = today + timedelta(31)
        return soon.year - (month > soon.month)
    return None


def _counted_back(found: re.Match[str], today: date | None) -> tuple[Day, str]:
    """The result is as fine as the unit: 3年前 is a year, and 3天前 a day."""
    written, unit = found["count"] or found["count_"], found["unit"] or found["unit_"]
    back = "short" if unit in _DAYS_IN else "long"
    if not today or written in "数几多":
        return (), back
    count = _number(written) + (0.5 if found["half"] else 0)
    if (found["vague"] or found["vague_"]) and count >= 10:  # 10余年前 may be any of ten years
        return (), back
    if unit in _DAYS_IN:
        return _days_before(today, int(count * _DAYS_IN[unit])), back
    if unit == "月" and count < 1:
        return _days_before(today, 15)[:2], "short"
    year, month = divmod(today.year * 12 + today.month - 1 - int(count * (12 if unit == "年" else 1)), 12)
    return (year,) if unit == "年" and count >= 1 else (year, month + 1), back


def _days_before(today: date, days: int) -> Day:
    return (today - timedelta(days)).timetuple()[:3]


def _checked(year: int, month: str | None, day: str | None) -> Day:
    parts = (year, *(int(_number(part)) for part in (month, day) if part))
    date(*(*parts, 1, 1)[:3])  # raises for 2月30日
    return parts


@lru_cache(maxsize=4096)
def _number(written: str) -> float:
    if written.isascii():
        return float(written)
    if written == "半":
        return 0.5
    import cn2an

    return float(cn2an.cn2an(written.replace("○", "零").replace("〇", "零"), "normal"))
