"""What a reader is told beside an entity, and beside a record."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from datasets_scripts.texts import place_of

# What is said of each value of context. The usual ones, such as `present`, go without saying.
WORDS = {
    "absent": "absent",
    "possible": "possible",
    "planned": "planned",
    "declined": "declined",
    "conditional": "conditional",
    "other": "not the patient",
    "past": "past",
}
MOST_FIELDS = 4
LONGEST_FIELD = 80

_IDENTIFIER = re.compile(r"号|(?:^|[^a-z]|patient|visit|note|record|case|pm)id$|^file$", re.IGNORECASE)
_PRIVATE = re.compile("证|电话|手机|卡号|账号")


class Details(NamedTuple):
    """An entity's context and codes as text. What is unknown is empty."""

    assertion: str = ""
    subject: str = ""
    time: str = ""
    section: str = ""
    date: str = ""
    measure: str = ""
    cues: str = ""
    codes: str = ""
    code_names: str = ""

    @property
    def unusual(self) -> list[str]:
        return [value for value in (self.assertion, self.subject, self.time) if value in WORDS]

    @property
    def figures(self) -> list[str]:
        return list(filter(None, [self.date, self.measure, self.codes]))


def details_of(entity: Mapping[str, object]) -> Details:
    """A user's own `attributes` or `codes` may have any shape, and are then not shown."""
    attributes = entity.get("attributes")
    known = attributes if isinstance(attributes, Mapping) else {}
    if not known and "codes" not in entity:
        return Details()
    measures = (known.get(key) for key in ("value", "dose", "unit", "route", "frequency"))
    return Details(
        **{key: str(known.get(key) or "") for key in ("assertion", "subject", "time", "section", "date")},
        measure=" ".join(map(str, filter(None, measures))),
        cues=_joined(known.get("cues"), "word"),
        codes=_joined(entity.get("codes"), "code"),
        code_names=_joined(entity.get("codes"), "name"),
    )


def _joined(items: object, key: str) -> str:
    values = [item.get(key) for item in items if isinstance(item, Mapping)] if isinstance(items, list) else []
    return ", ".join(dict.fromkeys(map(str, filter(None, values))))


class Origin(NamedTuple):
    """How to find a record again."""

    fields: dict[str, str]
    column: str
    place: str


def origin_of(record: Mapping[str, object], number: int, key_columns: Iterable[str] = ()) -> Origin:
    """Show fields that look like identifiers, or else the first short ones. No card or phone number."""
    short = {
        name: str(value)
        for name, value in record.items()
        if name not in ("text", "column") and isinstance(value, str | int | float)
        if 0 < len(str(value)) <= LONGEST_FIELD
    }
    harmless = [name for name in short if not _PRIVATE.search(str(name))]
    identifiers = [name for name in harmless if _IDENTIFIER.search(str(name))] or harmless[:2]
    names = [*identifiers[:MOST_FIELDS], *(name for name in key_columns if name in short)]
    place = place_of(record) or f"Record {number}"
    return Origin({name: short[name] for name in names}, str(record.get("column") or ""), place)
