"""An entity as the cells of a table's rows, and a reviewer's cells as the entity's details."""

import re
from collections.abc import Iterator, Mapping, Sequence
from types import UnionType
from typing import cast

from datasets_scripts.formats.collecting import Fields
from datasets_scripts.records import Candidate, Entity
from modeling_softlexicon.sentences import sentence_span

COLUMNS = ("word", "label", "score", "start", "end", "sentence", "sentence_start")
ATTRIBUTES = (
    "assertion",
    "subject",
    "time",
    "date",
    "section",
    "value",
    "dose",
    "unit",
    "route",
    "frequency",
)
CODE_COLUMNS = ("part", "code", "code_name", "code_score", "other_codes")
OPTIONAL_COLUMNS = (*ATTRIBUTES, "cues", "elements", *CODE_COLUMNS)
# These begin the names of columns for other attributes, and for the user's own fields of an entity.
ATTRIBUTE, OWN = "attribute.", "entity."

_Shape = dict[str, type | UnionType]
_CANDIDATE: _Shape = {"code": str, "name": str, "score": int | float}
_LISTS: dict[str, _Shape] = {
    "elements": {"text": str, "type": str | None},
    "parts": {"text": str, "candidates": list},
    "codes": {"code": str},
}
_CUE = re.compile(r"(\w+): (.+?) \((\d{1,9})-(\d{1,9})\)")
_BETWEEN_CODES = re.compile("[|;；,，、]")

Cells = dict[str, object]


def rows_of_entity(text: str, entity: Entity) -> list[Cells]:
    """Give one row, or one for each code."""
    start, end = entity["start"], entity["end"]
    first, last = sentence_span(text, start, end)
    row: Cells = {"word": text[start:end], "label": entity["label"], "score": entity.get("score")}
    row |= {"start": start, "end": end, "sentence": text[first:last], "sentence_start": first}
    ours = _ours(entity)
    row |= {OWN + name: value for name, value in entity.items() if name not in ours}
    row |= _attribute_cells(ours.get("attributes", {}))
    if "elements" in ours:
        row["elements"] = " | ".join(
            "/".join(filter(None, [e["text"], e.get("type")])) for e in ours["elements"]
        )
    return [row | cells for cells in _code_cells(ours)] or [row]


def _ours(entity: Entity) -> Entity:
    """Leave out the user's own fields, which may have the name of one of ours with another shape."""

    def is_ours(name: str, value: object) -> bool:
        if name in _LISTS:
            return _holds(value, _LISTS[name])
        return name in COLUMNS[:5] or (name == "attributes" and isinstance(value, dict))

    return cast(Entity, {name: value for name, value in entity.items() if is_ours(name, value)})


def _holds(items: object, shape: _Shape) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, dict)
        and all(isinstance(item.get(key), kind) for key, kind in shape.items())
        and _holds(item.get("candidates", []), _CANDIDATE)
        for item in items
    )


def _attribute_cells(attributes: Fields) -> Iterator[tuple[str, object]]:
    for name, value in attributes.items():
        if name == "cues" and _holds(value, {"word": str}):
            shown = (
                "{}: {} ({}-{})".format(*map(cue.get, ("attribute", "word", "start", "end"))) for cue in value
            )
            yield name, " | ".join(shown)
        else:
            yield name if name in ATTRIBUTES else ATTRIBUTE + name, value


def _code_cells(entity: Entity) -> Iterator[Cells]:
    """Give a row for each code, and for each part with none. Lacking `codes`, first candidates stand in."""
    parts = entity.get("parts", [])
    if "codes" not in entity:
        yield from (_cells_of(part["text"], part["candidates"][:1], part["candidates"][1:]) for part in parts)
        return
    unplaced = list(entity["codes"])
    for part in parts:
        candidates = {each["code"]: each for each in part["candidates"]}
        own = [code for code in unplaced if candidates.pop(code["code"], None)]
        unplaced = [code for code in unplaced if code not in own]
        for chosen in [[code] for code in own] or [[]]:
            yield _cells_of(part["text"], chosen, list(candidates.values()))
    yield from (_cells_of(None, [code], []) for code in unplaced)
    if not parts and not unplaced:
        yield _cells_of(None, [], [])


def _cells_of(part: str | None, chosen: Sequence[Candidate], others: Sequence[Candidate]) -> Cells:
    code: Fields = chosen[0] if chosen else {}
    listed = " | ".join(f"{each['code']} {each['name']} ({each['score']:.2f})" for each in others)
    return dict(zip(CODE_COLUMNS, [part, *map(code.get, ("code", "name", "score")), listed], strict=True))


def with_cells(details: Fields, cells: Mapping[str, str], text: str, origin: int) -> Cells:
    """Write cells into an entity's details. An empty cell removes its value. `text` begins at `origin`."""
    details = dict(details)
    attributes = dict(own) if isinstance(own := details.get("attributes"), dict) else {}
    for column, cell in cells.items():
        if column.startswith(OWN):
            _put(details, column.removeprefix(OWN), cell)
        elif column in ATTRIBUTES or column.startswith(ATTRIBUTE):
            _put(attributes, column.removeprefix(ATTRIBUTE), cell)
        elif column == "cues":
            cues = [
                (name, word, int(at) - origin, int(to) - origin) for name, word, at, to in _CUE.findall(cell)
            ]
            keys = ("attribute", "word", "start", "end")
            attributes["cues"] = [dict(zip(keys, c, strict=True)) for c in cues if text[c[2] : c[3]] == c[1]]
        elif column == "score" and (score := _number(cell)) is not None:
            details["score"] = score
    return {**details, "attributes": attributes} if attributes or isinstance(own, dict) else details


def _put(fields: Cells, name: str, cell: str) -> None:
    if name in ("start", "end", "label"):
        return
    if cell.strip():
        fields[name] = {"true": True, "false": False}.get(cell.strip(), cell.strip())
    else:
        fields.pop(name, None)


def _number(cell: str) -> float | None:
    return float(cell) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?(e-[0-9]+)?", cell.strip()) else None


def codes_in(cells: Mapping[str, str], entity: Entity | None) -> Iterator[Candidate]:
    """Give a row's codes. The row's name and score may be those of a code that the reviewer has replaced."""
    shown = list(_code_cells(_ours(entity))) if entity else []
    parts = _ours(entity).get("parts", []) if entity else []
    known = {each["code"]: each for part in parts for each in part["candidates"]}
    for code in filter(None, map(str.strip, _BETWEEN_CODES.split(cells.get("code", "")))):
        name, score = cells.get("code_name", ""), _number(cells.get("code_score", ""))
        if entity and all(code != row["code"] for row in shown):
            stale = any(name == row["code_name"] for row in shown)
            name, score = known[code]["name"] if code in known else "" if stale else name, None
        yield Candidate(code=code, name=name, score=1.0 if score is None else score)
