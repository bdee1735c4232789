"""Label Studio: tasks with their annotations (JSON), or a row an annotation (JSON-MIN and CSV)."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import checked_text
from datasets_scripts.formats.collecting import IGNORED, Collector, Fields
from datasets_scripts.formats.json_entities import mentions_in
from datasets_scripts.formats.json_records import TEXT_KEYS, own_fields, to_json
from datasets_scripts.quoting import brief
from datasets_scripts.records import Entity, Record

_SKIPPED = "skipped or unlabelled Label Studio tasks dropped"
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_ADDRESS = re.compile(r"(/data/|[a-z0-9-]+://)\S+")


def _is_task(value: Fields) -> bool:
    return isinstance(value.get("data"), Mapping) and "text" not in value


def recognises(collector: Collector) -> bool:
    rows = (row for _, row in collector.objects if isinstance(row, Mapping))
    return any(_is_task(row) or ("annotation_id" in row and "entities" not in row) for row in rows)


def read(collector: Collector) -> None:
    for where, value in collector.objects:
        [task] = _objects([value], "the export", where)
        data, regions, targets = (_of_task if _is_task(task) else _of_row)(task, collector, where)
        if regions is None:
            collector.note(_SKIPPED)
            continue
        key = _text_key(data, regions, targets, collector, where)
        text, fields = data[key], {name: field for name, field in data.items() if name != key}
        if isinstance(text, str) and _ADDRESS.fullmatch(text):
            raise InputError(
                f"{where}: the task has the address {brief(text)} in place of its text. "
                "Put that file's content there, or import the texts as JSON or CSV and export again."
            )
        if isinstance(text, str) and any("globalOffsets" in region for region in regions):
            text = html.unescape(re.sub("<[^<>]*>", "", re.sub(r"(?i)<br\s*/?>", "\n", text)))
            collector.note("HTML texts read without their tags")
        collector.chosen.setdefault("text", key)
        entities = [_entity(region) for region in regions]
        stated, found = mentions_in(entities, checked_text(text, where), None, collector, where)
        collector.add(text, collector.placed(text, stated, where) + found, where, fields)


def _objects(value: object, what: str, where: str) -> Sequence[Fields]:
    if not isinstance(value, list | tuple) or not all(isinstance(item, Mapping) for item in value):
        raise InputError(f"{where}: {what} should hold objects, not {brief(value)}. Export the file again.")
    return value


def _text_key(
    data: Fields, regions: Sequence[Fields], targets: Sequence[str], collector: Collector, where: str
) -> str:
    if len(set(targets) & set(data)) > 1:
        raise InputError(f"{where}: the task labels several texts. Choose one with --field text=NAME.")
    strings = [name for name, field in data.items() if isinstance(field, str) and name not in _BOOKKEEPING]
    words = [word for region in regions if isinstance(word := region.get("text"), str)]
    holders = [name for name in strings if all(word in str(data[name]) for word in words)]
    if len(holders) > 1:  # as in a task with no mention, which follows the tasks before it
        holders = [name for name in holders if name == collector.chosen.get("text")]
    fallback = strings if len(strings) == 1 else holders
    if key := collector.name_for("text", data, [*targets, *TEXT_KEYS, *fallback]):
        return key
    raise InputError(
        f"{where}: it is unclear which of {brief(strings)} is the text. Name it with --field text=NAME."
    )


def _entity(region: Fields) -> Fields:
    """A region of HTML has its offsets in the rendered text apart."""
    offsets = region["globalOffsets"] if isinstance(region.get("globalOffsets"), Mapping) else region
    entity = {name: region[name] for name in ("text", "score", "attributes") if region.get(name) is not None}
    labels = region.get("labels", region.get("hypertextlabels", []))
    return {**entity, "start": offsets.get("start"), "end": offsets.get("end"), "labels": labels}


def _of_row(row: Fields, collector: Collector, where: str) -> tuple[Fields, list[Fields] | None, list[str]]:
    """A row names its regions after the control tag, and omits an empty list."""
    controls = {
        name: _objects(field, f"the field {brief(name)}", where)
        for name, field in row.items()
        if isinstance(field, list) and field and isinstance(field[0], Mapping) and "start" in field[0]
    }
    data = {name: field for name, field in row.items() if name not in controls}
    named = collector.reading.fields.get("entities")
    regions = [region for name, own in controls.items() if named in (None, name) for region in own]
    return data, regions if controls or row.get("annotation_id") else None, []


def _of_task(task: Fields, collector: Collector, where: str) -> tuple[Fields, list[Fields] | None, list[str]]:
    """Take a task's ground truth, or else its latest annotation. Only a file for import has none at all."""
    lists = (task[key] for key in ("annotations", "completions", "predictions") if task.get(key) is not None)
    annotations = _objects(next(lists, []), "the annotations", where)
    done = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        return task["data"], None, []
    collector.note("other annotations of the same task dropped", len(annotations) - 1)
    by_age = sorted(done, key=lambda each: str(each.get("updated_at") or each.get("created_at") or ""))
    chosen = [*by_age, *(each for each in by_age if each.get("ground_truth"))][-1]

    named, regions, targets = collector.reading.fields, [], []
    choices: dict[str, dict[str, object]] = {}  # those made for a region share its id
    for result in _objects(chosen.get("result") or [], "the result", where):
        [value] = _objects([result.get("value") or {}], "each result's value", where)
        control, target = str(result.get("from_name")), str(result.get("to_name"))
        other_text = target in task["data"] and target != named.get("text", target)
        if "start" in value and isinstance(value.get("choices"), list):
            choices.setdefault(str(result.get("id")), {})[control] = " | ".join(map(str, value["choices"]))
        elif "start" not in value or other_text or control != named.get("entities", control):
            collector.note(IGNORED)
        elif str(result.get("type", "labels")).strip().lower() in ("labels", "hypertextlabels"):
            regions.append({"id": str(result.get("id")), "score": result.get("score"), **value})
            targets.append(target)
        elif result.get("type") in ("textarea", "rating", "number"):
            collector.note(IGNORED)
        else:
            raise InputError(
                f"{where}: regions of the type {brief(result.get('type'))} cannot be read. "
                "Label with <Labels>, and name that control with --field entities=NAME."
            )
    return (
        task["data"],
        [{**region, "attributes": choices.get(str(region["id"]))} for region in regions],
        targets,
    )


def prediction(record: Record, from_name: str = "label", to_name: str = "text") -> dict[str, object]:
    """Give a record's entities as a prediction, which has the score of its least certain entity."""
    results = []
    for index, entity in enumerate(record["entities"]):
        start, end = entity["start"], entity["end"]
        value = {"start": start, "end": end, "text": record["text"][start:end], "labels": [entity["label"]]}
        result = {"id": f"e{index}", "from_name": from_name, "to_name": to_name, "type": "labels"}
        results.append({**result, "value": value, **_least_score([entity])})
    return {"model_version": "softlexicon", "result": results, **_least_score(record["entities"])}


def _least_score(entities: Iterable[Entity]) -> dict[str, float]:
    scores = [entity["score"] for entity in entities if isinstance(entity.get("score"), int | float)]
    return {"score": min(scores)} if scores else {}


def write(records: Iterable[Record]) -> Iterator[str]:
    """Write tasks with predictions, named as in Label Studio's template for named entities."""
    yield "["
    for number, record in enumerate(records):
        task = {"data": {**own_fields(record), "text": record["text"]}, "predictions": [prediction(record)]}
        yield f"{',' if number else ''}\n{to_json(task)}"
    yield "\n]\n"
