"""One rule for an entity in JSON: an object or a list with a label, and offsets or a word or both."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

from datasets_scripts.errors import InputError
from datasets_scripts.files.tables import columns_named
from datasets_scripts.formats.collecting import Collector, Fields, Mention, occurrences
from datasets_scripts.formats.offsets import whole_number
from datasets_scripts.quoting import brief

RECORD = '{"text": "…", "entities": [{"start": 0, "end": 2, "label": "…"}]}'


def _spellings(*stems: str) -> list[str]:
    parts = product(
        ("", "char", "entity", "span"), stems, ("", "pos", "position", "offset", "idx", "index", "char")
    )
    return list(map("".join, parts))


# Case and underscores do not matter. A `place` holds both offsets.
KEYS = {
    "label": ["label", "labels", "label type", "entity type", "entity group", "type", "category", "tag"],
    "start": [*_spellings("start", "begin", "beg"), "offset", "起始位置", "开始位置", "起始", "开始"],
    "end": [*_spellings("end", "stop"), "结束位置", "终止位置", "结束"],
    "word": ["word", "entity", "text", "mention", "entity name", "entity text", "实体", "实体名称"],
    "place": [
        "entity index",
        "span",
        "char span",
        "offset",
        "offsets",
        "pos",
        "position",
        "index",
        "indices",
    ],
}
KEYS["label"] += ["类别", "类型", "标签", "实体类型", "实体类别"]
_WORD_IF_NO_END = ("name", "term", "value", "术语", "名称")  # beside an end, these are a user's own
_ID = re.compile(r"[TE][0-9]+")


@lru_cache(maxsize=256)
def _roles(keys: tuple[str, ...], named: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Say which key plays each role."""
    roles = {role: name for role, name in named if name in keys and role in KEYS}
    for role, usual in KEYS.items():
        wanted = [*usual, *_WORD_IF_NO_END] if role == "word" and "end" not in roles else usual
        free = [key for key in keys if key not in roles.values()]
        if role not in roles and (found := columns_named(free, wanted)):
            roles[role] = found[0]
    if "label" not in roles and {"word", "entity"} <= set(keys):  # as a pipeline writes a token
        roles["label"] = "entity"
    return roles


def _parts(entity: object, text: str, named: Mapping[str, str]) -> tuple[Fields, Fields]:
    """Give an entity's values by role, and its other fields."""
    if isinstance(entity, list | tuple):
        return _parts_of_list(entity, text), {}
    if not isinstance(entity, Mapping):
        return {}, {}
    filled = {str(key): value for key, value in entity.items() if value is not None}
    roles = _roles(tuple(filled), tuple(named.items()))
    parts = {role: filled[key] for role, key in roles.items()}
    if "start" in parts and not isinstance(parts["start"], list):
        roles = {role: key for role, key in roles.items() if role != "place"}
    else:
        place = parts.pop("start", parts.get("place"))
        lists_characters = "word" not in parts and roles.get("place") in ("index", "indices")
        parts |= _parts_of_place(place, lists_characters)
    parts["doubtful_end"] = roles.get("end") == "end_idx"
    spent = {*roles.values(), "start", "end", "label", "overlap"} - {"word"}
    return parts, {key: value for key, value in entity.items() if key not in spent and value is not None}


def _parts_of_place(place: object, lists_characters: bool) -> Fields:
    match place:
        case [int(first), *_] if lists_characters and place == list(range(first, first + len(place))):
            return {"start": first, "end": first + len(place)}
        case [start, end] | [[start, end]] if not lists_characters:
            return {"start": start, "end": end}
        case {**keyed}:
            return {role: keyed.get(key) for role, key in _roles(tuple(map(str, keyed)), ()).items()}
        case str() if not place.strip().isdecimal():
            return {"word": place}
    return {} if place is None else {"start": place}


def _parts_of_list(entity: Sequence[object], text: str) -> Fields:
    """Numbers are offsets. Of two strings, the word is the one that the text holds at those offsets."""
    items = [each for item in entity for each in (item if isinstance(item, list | tuple) else [item])]
    if len(items) == 3 and not isinstance(items[2], str) and not isinstance(items[0], str):
        return dict(zip(("start", "end", "label"), items, strict=True))
    offsets = [item for item in items if not isinstance(item, str)][:2]
    offsets = offsets or [item for item in items if str(item).isdecimal()][:2]
    names = [item for item in items if isinstance(item, str) and item not in offsets]
    if len(names) > 1 and _ID.fullmatch(str(items[0])):
        del names[0]
    match offsets:
        case [int(start), int(end)]:
            names.sort(key=lambda name: len(name) if name in text[max(0, start - 1) : end + 1] else 0)
        case _:
            names.sort(key=lambda name: name in text, reverse=True)
            names.reverse()  # if the text holds both, the word was given first
    parts: dict[str, object] = dict(zip(("label", "word"), names, strict=False))
    return parts | dict(zip(("start", "end"), offsets, strict=False))


def holds_entities(value: object, named: Mapping[str, str]) -> bool:
    """Tell a list of entities, whatever its name, from one of tokens, relations or comments."""
    if not isinstance(value, list | tuple) or not value:
        return False
    parts = _parts(value[0], "", named)[0]
    placed = "start" in parts or ("word" in parts and isinstance(value[0], Mapping))
    return placed and isinstance(parts.get("label"), str | list)


def mentions_in(
    entities: object, text: str, label: str | None, collector: Collector, where: str
) -> tuple[list[Mention], list[Mention]]:
    """Give the mentions that have the file's offsets, and those found by their word alone."""
    stated, terms = [], []
    named = {role: name for role, name in collector.reading.fields.items() if role in KEYS}
    collector.chosen |= named
    for entity in _listed(entities, where):
        for role, name in named.items():
            if not isinstance(entity, Mapping) or name not in entity:
                raise InputError(f"{where}: --field {role}={name} names a field that {brief(entity)} lacks.")
        parts, details = _parts(entity, text, named)
        word = None if "word" not in parts else str(parts["word"])
        if ("start" not in parts or "end" not in parts) and not word:
            raise InputError(
                f"{where}: {brief(entity)} has neither a word nor one start and end. Name their fields with "
                f"--field word=NAME, or start=NAME and end=NAME, or write the record as {RECORD}."
            )
        if parts.get("doubtful_end") and not word and not collector.reading.offsets:
            raise InputError(
                f"{where}: end_idx is inclusive in some releases and exclusive in others. "
                "Give --offsets inclusive or --offsets exclusive."
            )
        labels = parts.get("label", label)
        collector.note("regions with no label dropped", labels == [])
        for each in labels if isinstance(labels, list) else [labels]:
            if not isinstance(each, str):
                raise InputError(
                    f"{where}: an entity's label is {brief(each)}, not a name such as 手术. Export labels by "
                    "name, say which field has them with --field label=NAME, or give them one with --label."
                )
            if "start" in parts:
                start = _offset(parts["start"], where)
                end = _offset(parts["end"], where) if "end" in parts else start + len(word or "")
                stated.append(Mention(start, end, each, word, details))
            else:
                terms.append((word or "", each))
    collector.note("words with no offsets, marked wherever they occur", len(terms))
    return stated, occurrences(text, terms, collector, where) if terms else []


def _listed(entities: object, where: str) -> Iterator[object]:
    """Entities also come as an object of lists: by field from `datasets`, or by label."""
    if isinstance(entities, list | tuple):
        yield from entities
    elif not isinstance(entities, Mapping) or not all(isinstance(v, list | dict) for v in entities.values()):
        raise InputError(f"{where}: the entities should be a list, not {brief(entities)}. Write {RECORD}.")
    elif {"start", "label"} <= _roles(tuple(map(str, entities)), ()).keys():
        if len(set(map(len, entities.values()))) > 1:
            raise InputError(f"{where}: the entities' lists differ in length. Write the record as {RECORD}.")
        yield from (dict(zip(entities, row, strict=True)) for row in zip(*entities.values(), strict=True))
    else:
        for label, words in entities.items():
            for word in words:
                own = (
                    word if isinstance(word, dict) else {"mention" if isinstance(word, str) else "pos": word}
                )
                places = words[word] if isinstance(words, dict) else [None]  # CLUENER gives a word's places
                for place in places if isinstance(places, list) else [places]:
                    yield {"label": label, "pos": place, **own}


def _offset(value: object, where: str) -> int:
    if (offset := whole_number(value)) is None:
        raise InputError(f"{where}: an entity's offset is {brief(value)}. Write a record as {RECORD}.")
    return offset
