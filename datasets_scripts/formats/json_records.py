"""Records as JSON: our own, and any other object with a text and its entities or tags."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import checked_text
from datasets_scripts.files.tables import columns_named
from datasets_scripts.formats.collecting import IGNORED, Collector, Fields, Mention
from datasets_scripts.formats.json_entities import RECORD, holds_entities, mentions_in
from datasets_scripts.formats.tag_sequences import is_tag_sequence, tagged_text
from datasets_scripts.quoting import brief
from datasets_scripts.records import Record
from datasets_scripts.texts import renamed_apart

TEXT_KEYS = ["text", "originalText", "sentence", "content", "context", "data", "input", "text a"]
TEXT_KEYS += ["文本", "原文", "正文", "句子", "内容", "tokens", "words", "chars"]
TAG_KEYS = ("ner_tags", "tags", "labels", "label", "BIO anno", "bio", "标签")
ENTITY_KEYS = ("entities", "label", "labels", "spans", "annotations", "result list", "output", "实体", "标注")

# Legal in JSON, but a line break to some readers or a command to a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


class Draft(NamedTuple):
    """A record whose offsets are still the file's."""

    text: str
    stated: list[Mention]
    found: list[Mention]  # from tags or by search, so in our offsets
    where: str
    fields: Fields


def recognises(collector: Collector) -> bool:
    return bool(collector.objects)


def read(collector: Collector) -> None:
    add_drafts(collector, drafts_of(collector, collector.objects))


def add_drafts(collector: Collector, drafts: Iterable[Draft]) -> None:
    for text, stated, found, where, fields in drafts:
        collector.add(text, collector.placed(text, stated, where) + found, where, fields)


def drafts_of(
    collector: Collector, objects: Iterable[tuple[str, object]], first: str = "entities"
) -> list[Draft]:
    """Read objects, each given with its place. Of several fields with entities, `first` is preferred."""
    records = [record for where, value in objects for record in _records_in(value, where, collector)]
    keys = _entity_keys([value for _, value in records], collector, first)
    drafts: list[Draft] = []
    prompted: dict[str, Draft] = {}  # UIE has a row for each text and label
    for where, value in records:
        draft = _draft(value, keys, collector, where)
        if "result_list" in value and (earlier := prompted.setdefault(draft.text, draft)) is not draft:
            earlier.stated.extend(draft.stated)
            earlier.found.extend(draft.found)
        else:
            drafts.append(draft)
    return drafts


def decoded(value: object) -> object:
    """Open JSON that is kept in a string, as in a table's cell or a language model's prompt."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _text_key(value: Fields, collector: Collector) -> str | None:
    def is_text(field: object) -> bool:
        return not isinstance(field, list | dict) or all(isinstance(token, str) for token in field)

    filled = [key for key, field in value.items() if field is not None and is_text(field)]
    return collector.name_for("text", filled, TEXT_KEYS)


def _records_in(value: object, where: str, collector: Collector) -> Iterator[tuple[str, Fields]]:
    """Yield an object that has a text, or else look within: a document may wrap its sentences."""
    match value:
        case [str(text), {**labels}]:  # spaCy's pairs
            value = {"text": text, **labels}
        case [str(text), [*entities]]:
            value = {"text": text, "entities": entities}
    if not isinstance(value, Mapping):
        raise InputError(f"{where}: {brief(value)} is not a record. Write it as {RECORD}.")
    if _text_key(value, collector):
        yield where, value
        return
    fields = {key: decoded(field) for key, field in value.items()}
    prompts = [
        key for key, field in fields.items() if isinstance(field, dict) and _text_key(field, collector)
    ]
    lists = [field for field in fields.values() if isinstance(field, list) and field and _is_nested(field[0])]
    if len(prompts) == 1:
        inner = fields.pop(prompts[0])
        yield from _records_in({**fields, **inner}, where, collector)  # type: ignore[dict-item]
    elif len(lists) == 1 and not holds_entities(lists[0], collector.reading.fields):
        for number, item in enumerate(lists[0], 1):
            yield from _records_in(item, f"{where}, item {number}", collector)
    else:
        raise _lacking("text", value, where)


def _is_nested(item: object) -> bool:
    """A record holds a list or an object of its own, which a row of plain values does not."""
    values = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    return any(isinstance(value, list | dict) for value in values)


def _lacking(role: str, value: Fields, where: str, mend: str = "") -> InputError:
    return InputError(
        f"{where}: the record has no {'labels' if role == 'entities' else role} among its fields "
        f"{', '.join(map(brief, list(value)[:40]))}. "
        + (mend or f"Name the field with --field {role}=NAME, or write the record as {RECORD}.")
    )


def _entity_keys(records: Sequence[Fields], collector: Collector, first: str) -> list[str]:
    """List the fields to seek in each record. They are ranked for a whole file, as some rows' are empty."""
    named = collector.reading.fields
    keys = list(dict.fromkeys(str(key) for record in records for key in record))
    if "entities" in named:
        return columns_named(keys, [named["entities"]])
    usual = columns_named(keys, [first, *ENTITY_KEYS, *TAG_KEYS])
    filled = [
        key
        for key in dict.fromkeys(usual + keys)
        if (key == first and all(record.get(key) == [] for record in records))
        or any(_holds_labels(record.get(key), named, key in usual) for record in records)
    ]
    if filled[1:] and (both := sum(filled[0] in each and filled[1] in each for each in records)):
        options = " or ".join(f"--field entities={key}" for key in filled[1:])
        collector.note(
            f"records read by their field {filled[0]!r}, which have labels in another ({options})", both
        )
    return list(dict.fromkeys(filled + usual))


def _holds_labels(field: object, named: Mapping[str, str], usual: bool) -> bool:
    if usual and isinstance(field, dict):
        return bool(field)
    return holds_entities(field, named) or is_tag_sequence(field, typed=not usual)


def _draft(value: Fields, keys: Sequence[str], collector: Collector, where: str) -> Draft:
    text_key = _text_key(value, collector) or ""
    key = next((key for key in keys if value.get(key) is not None), None)
    if key is None:
        plain = keys and not any(isinstance(field, list | dict) for field in value.values())
        mend = f"Other records have {brief(keys[0])}. Add it, as [] if the text has none." if plain else ""
        raise _lacking("entities", value, where, mend)
    collector.chosen.setdefault("text", text_key)
    collector.chosen.setdefault("entities", key)
    if isinstance(value.get("relations"), list):
        collector.note(IGNORED, len(value["relations"]))
    text, labels = value[text_key], decoded(value[key])
    spent = {text_key, key, "prompt" if "result_list" in value else key}
    fields = {name: field for name, field in value.items() if name not in spent}
    numbered = isinstance(labels, list) and bool(labels) and isinstance(labels[0], int)
    if numbered or is_tag_sequence(labels) or (isinstance(text, list) and key in TAG_KEYS and labels == []):
        tokens = value.get("tokens", text) if isinstance(value.get("tokens"), list) else text
        fields.pop("tokens", None)
        text, found = tagged_text(tokens, labels, collector, where)
        return Draft(text, [], found, where, fields)
    long_tokens = isinstance(text, list) and any(len(token) != 1 for token in text)
    text = checked_text("".join(text) if isinstance(text, list) else text, where)
    label = value.get("prompt") if "result_list" in value else collector.reading.label
    stated, found = mentions_in(labels, text, label, collector, where)
    if long_tokens and not all(mention.word for mention in stated):
        raise InputError(
            f"{where}: the offsets may count tokens or characters. Give each token a tag, or write {RECORD}."
        )
    return Draft(text, stated, found, where, fields)


def to_json(value: object) -> str:
    """Write JSON on one line, with Chinese left readable."""
    line = _ENCODER.encode(value)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def own_fields(record: Record, *taken: str) -> dict[str, object]:
    """Give the user's fields, clear of the names that a format has taken."""
    fields = {name: field for name, field in record.items() if name not in ("text", "entities", "unreviewed")}
    return renamed_apart(fields, taken)


def write(records: Iterable[Record]) -> Iterator[str]:
    return (to_json(record) + "\n" for record in records)
