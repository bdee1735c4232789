"""Labelled objects: records, CCKS2019, CMeEE, CLUENER, doccano, Label Studio, and tokens with tags."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import checked_text
from datasets_scripts.formats.collecting import Corpus, Mention, from_utf16
from datasets_scripts.formats.tagged import add_tagged, checked_tag
from datasets_scripts.quoting import brief

TEXT_KEYS = ("text", "originalText", "data")
TAG_KEYS = ("ner_tags", "tags", "labels")
UNITS_KEY = "offset_units"  # our mark on a text that was sent to doccano
_SPAN_KEYS = ("entities", "label", "labels", "spans")
_DETAILS = ("word", "score", "elements", "parts")
_DOCCANO_KEYS = ("id", "Comments", "relations", "cats")
_RECORD = '{"text": "…", "entities": [{"start": 0, "end": 2, "label": "…"}]}'


class _Item(NamedTuple):
    text: str
    mentions: list[Mention]
    where: str
    fields: dict[str, Any]
    units_unknown: bool = False  # as in doccano's exports


def read_objects(
    objects: Iterable[tuple[str, Any]], label: str | None = None, tag_names: Sequence[str] = ()
) -> Corpus:
    """Read objects, each given with its place, in whichever form their keys show."""
    corpus = Corpus()
    pending: list[_Item] = []  # doccano's way of counting is decided over a whole file
    for where, value in objects:
        if not isinstance(value, Mapping):
            raise InputError(f"{where}: {brief(value)} is not a record. Write it as {_RECORD}.")
        if "tokens" in value and "entities" not in value and _key(value, TAG_KEYS):
            _add_items(corpus, pending)
            add_tagged(corpus, *_tokens_and_tags(value, label, tag_names, where), where)
        elif isinstance(value.get("data"), Mapping) and "text" not in value:
            pending += _label_studio_items(corpus, value, where)
        else:
            pending.append(_span_item(corpus, value, where))
    _add_items(corpus, pending)
    return corpus


def _key(value: Mapping[str, Any], keys: Iterable[str]) -> str | None:
    return next((key for key in keys if value.get(key) is not None), None)


def _first(value: Mapping[str, Any], *keys: str) -> Any:
    return next((value[key] for key in keys if value.get(key) is not None), None)


def _listed(value: Any, what: str, where: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{where}: {what} should be a list, not {brief(value)}. Mend the record.")
    return value


def _objects(value: Any, what: str, where: str) -> Sequence[Mapping[str, Any]]:
    if not all(isinstance(item, Mapping) for item in _listed(value, what, where)):
        raise InputError(f"{where}: {what} should hold objects, not {brief(value)}. Export the file again.")
    return value


def _offset(value: Any, where: str) -> int:
    """Take 12, 12.0 or "12"."""
    digits = str(value).strip().removesuffix(".0")
    if not digits.removeprefix("-").isdecimal() or len(digits) > 18:
        raise InputError(f"{where}: an entity's offset is {brief(value)}. Write a record as {_RECORD}.")
    return int(digits)


def _tokens_and_tags(
    value: Mapping[str, Any], label: str | None, names: Sequence[str], where: str
) -> tuple[Sequence[str], list[str]]:
    tokens = _listed(value["tokens"], "the tokens", where)
    tags = _listed(_first(value, *TAG_KEYS), "the tags", where)
    if len(tokens) != len(tags):
        raise InputError(f"{where}: {len(tokens)} tokens have {len(tags)} tags. Give each token one tag.")
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{where}: a token is not a string. Put every token in quotes.")
    if not names and any(isinstance(tag, int) for tag in tags):
        raise InputError(
            f"{where}: the tags are numbers and nothing names them. "
            'Write tags such as "B-手术", or use a Dataset whose tags are a ClassLabel.'
        )
    named = [names[tag] if isinstance(tag, int) and 0 <= tag < len(names) else str(tag) for tag in tags]
    return tokens, [checked_tag(tag, label, where) for tag in named]


def _span_item(corpus: Corpus, value: Mapping[str, Any], where: str) -> _Item:
    text_key, span_key = _key(value, TEXT_KEYS), _key(value, _SPAN_KEYS)
    if text_key is None:
        raise InputError(f"{where}: the record has no text. Write it as {_RECORD}.")
    if span_key is None and not value.get("annotation_id"):  # Label Studio's JSON-MIN omits an empty list
        raise InputError(f'{where}: the record has no labels. Add "entities", as [] if the text has none.')
    text, spans = checked_text(value[text_key], where), value[span_key] if span_key else []
    if isinstance(spans, Mapping):
        spans = list(_from_columns(spans, where) if span_key == "entities" else _from_cluener(spans, where))
    mentions = [
        mention for span in _listed(spans, "the entities", where) for mention in _mentions(text, span, where)
    ]
    from_doccano = any(not isinstance(span, Mapping) or "start_offset" in span for span in spans)
    if from_doccano and value.get(UNITS_KEY) == "utf-16":
        mentions, from_doccano = [_converted(text, mention) for mention in mentions], False
    if isinstance(value.get("relations"), list):
        corpus.note("relations, attributes and other annotations ignored", len(value["relations"]))
    ours = span_key == "entities" and "relations" not in value
    used = {text_key, span_key, UNITS_KEY, *(() if ours else _DOCCANO_KEYS)}
    return _Item(text, mentions, where, {key: value[key] for key in value if key not in used}, from_doccano)


def _from_columns(columns: Mapping[str, Any], where: str) -> Iterator[dict[str, Any]]:
    """`datasets` turns a Sequence of objects into an object of lists."""
    lists = [_listed(column, f"the entities' {brief(key)}", where) for key, column in columns.items()]
    if len(set(map(len, lists))) > 1:
        raise InputError(f"{where}: the entities' lists differ in length. Write the record as {_RECORD}.")
    return (dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True))


def _from_cluener(labels: Mapping[str, Any], where: str) -> Iterator[dict[str, Any]]:
    for label, words in labels.items():
        for word, places in _objects([words], f"the label {brief(label)}", where)[0].items():
            for place in _listed(places, f"the places of {brief(word)}", where):
                start, end, *_ = *_listed(place, f"a place of {brief(word)}", where), None, None
                yield {"start_idx": start, "end_idx": end, "type": label, "entity": word}


def _mentions(text: str, span: Any, where: str) -> list[Mention]:
    if isinstance(span, list | tuple) and len(span) == 3:
        return [Mention(_offset(span[0], where), _offset(span[1], where), span[2])]
    if not isinstance(span, Mapping):
        raise InputError(f"{where}: {brief(span)} is not an entity. Write the record as {_RECORD}.")
    start = _offset(_first(span, "start", "start_pos", "start_offset", "start_idx"), where)
    end = _offset(_first(span, "end", "end_pos", "end_offset", "end_idx"), where)
    word = _first(span, "word", "entity", "text")
    word = None if word is None else str(word)
    if "end_idx" in span:
        if word is None:
            raise InputError(
                f'{where}: end_idx is inclusive in some releases and exclusive in others. Add "entity" with '
                'the word, or rename the offsets "start" and "end", with the end excluded.'
            )
        end += text[start : end + 1] == word and end < len(text)
    labels = _first(span, "label", "label_type", "type", "entity_group", "labels")
    details = {key: span[key] for key in _DETAILS if span.get(key) is not None}
    labels = labels if isinstance(labels, list) and labels else [labels]
    return [Mention(start, end, label, word, details) for label in labels]


def _label_studio_items(corpus: Corpus, task: Mapping[str, Any], where: str) -> Iterator[_Item]:
    """Take a task's ground truth, or else its latest annotation. Only a file for import has none at all."""
    key = _key(task, ["annotations", "completions", "predictions"])
    annotations = _objects(task[key], "the annotations", where) if key else []
    done = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        corpus.note("skipped or unlabelled Label Studio tasks dropped")
        return
    corpus.note("other annotations of the same task dropped", len(annotations) - 1)
    chosen = max(
        reversed(done),
        key=lambda each: (
            bool(each.get("ground_truth")),
            str(_first(each, "updated_at", "created_at") or ""),
        ),
    )
    results = _objects(chosen.get("result") or [], "the result", where)
    spans = [result for result in results if str(result.get("type", "labels")).strip().lower() == "labels"]
    corpus.note("relations, attributes and other annotations ignored", len(results) - len(spans))
    data = task["data"]
    targets = list(dict.fromkeys(str(span.get("to_name")) for span in spans))
    if sum(target in data for target in targets) > 1:
        raise InputError(f"{where}: the task labels several texts. Export one text a task.")
    strings = [name for name, value in data.items() if isinstance(value, str)]
    text_key = _key(data, [*targets, "text", *(strings if len(strings) == 1 else [])])
    if text_key is None:
        raise InputError(f'{where}: it is unclear which field of "data" is the text. Name it "text".')
    text = checked_text(data[text_key], where)
    values = _objects([span.get("value") for span in spans], "each result's value", where)
    mentions = [
        mention
        for span, value in zip(spans, values, strict=True)
        for mention in _mentions(text, {"score": span.get("score"), **value}, where)
    ]
    yield _Item(text, mentions, where, {key: data[key] for key in data if key != text_key})


def _add_items(corpus: Corpus, items: list[_Item]) -> None:
    """Move the items into the corpus."""
    in_utf16 = _counts_utf16(corpus, [item for item in items if item.units_unknown])
    for text, mentions, where, fields, units_unknown in items:
        if in_utf16 and units_unknown:
            mentions = [_converted(text, mention) for mention in mentions]
        corpus.add(text, mentions, where, fields)
    items.clear()


def _converted(text: str, mention: Mention) -> Mention:
    return mention._replace(start=from_utf16(text, mention.start), end=from_utf16(text, mention.end))


def _counts_utf16(corpus: Corpus, items: list[_Item]) -> bool:
    """Tell whether doccano counted 𠮷 as two, which depends on a project setting that exports omit.

    A span that fits only one way decides. Otherwise the reading that gives more of the file's other
    mentions wins, and a tie leaves the offsets as they are.
    """
    pairs = [(item.text, old, _converted(item.text, old)) for item in items for old in item.mentions]
    sure = {text[old.start : old.end] for text, old, new in pairs if old == new}
    unsure = [(text, old, new) for text, old, new in pairs if old != new]
    votes = sum(
        (text[new.start : new.end] in sure) - (text[old.start : old.end] in sure) for text, old, new in unsure
    )
    in_utf16 = votes > 0 or any(new.end <= len(text) < old.end for text, old, new in unsure)
    if in_utf16:
        corpus.note("offsets converted from UTF-16 units", len(unsure))
    elif not votes:
        corpus.note("doccano spans after an emoji or rare character read as code points", len(unsure))
    return in_utf16
