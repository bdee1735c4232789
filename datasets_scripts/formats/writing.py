"""Records out, in the forms that other tools read."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, ending_of
from datasets_scripts.files.outputs import open_output
from datasets_scripts.files.table_writing import table_form
from datasets_scripts.formats.collecting import to_utf16
from datasets_scripts.formats.entity_rows import write_entity_rows
from datasets_scripts.formats.json_forms import UNITS_KEY
from datasets_scripts.texts import renamed_apart
from modeling_softlexicon.tags import keep_longest, spans_to_tags

FORMS = ("jsonl", "conll", "doccano", "label-studio", "csv", "tsv", "xlsx")

_FORM_OF_ENDING = {".conll": "conll", ".bio": "conll", ".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx"}
# Legal in JSON, but a line break to some readers or a command to a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")

Records = Iterable[Mapping[str, Any]]

logger = logging.getLogger(__name__)


def write_records(
    records: Records, path: PathLike | None = None, form: str | None = None, inputs: Iterable[PathLike] = ()
) -> None:
    """Stream records to a file or standard output, in one of `FORMS` or else the form the ending shows.

    The output is checked before the first record is drawn. What a form cannot hold is counted and logged.
    """
    form = choose_form(path, form)
    if form in ("csv", "tsv", "xlsx"):
        with open_output(path, inputs, binary=True) as stream:
            write_entity_rows(stream, form, records)
        return
    writers = {"jsonl": _jsonl, "conll": _conll, "doccano": _doccano, "label-studio": _label_studio}
    with open_output(path, inputs) as stream:
        stream.writelines(writers[form](records))


def choose_form(path: PathLike | None, form: str | None = None) -> str:
    table_form(path)  # refuses .xls and the like
    ending = ending_of(path or "")
    form = (form or _FORM_OF_ENDING.get(ending, "jsonl")).lower()
    if form not in FORMS:
        raise InputError(f"There is no form {form!r}. Choose one of {', '.join(FORMS)}.")
    if (form == "xlsx") != (ending == ".xlsx"):
        raise InputError(
            "A workbook, and nothing else, goes to a file ending in .xlsx. Change --output or --to."
        )
    return form


def to_json(value: object) -> str:
    """Write JSON on one line, with Chinese left readable."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def _jsonl(records: Records) -> Iterator[str]:
    return (to_json(record) + "\n" for record in records)


def _fields(record: Mapping[str, Any], *taken: str) -> dict[str, Any]:
    return renamed_apart({name: record[name] for name in record if name not in ("text", "entities")}, taken)


def _spans(record: Mapping[str, Any]) -> list[tuple[int, int, str]]:
    return [(entity["start"], entity["end"], entity["label"]) for entity in record["entities"]]


def _conll(records: Records) -> Iterator[str]:
    losses: Counter[str] = Counter()
    for record in records:
        text, breaks = re.subn("[\r\n]", " ", record["text"])
        spans = keep_longest(_spans(record))
        losses["line breaks written as spaces"] += breaks
        losses["spans dropped because they overlap a longer one"] += len(record["entities"]) - len(spans)
        losses["empty texts dropped"] += not text
        if text:
            tags = spans_to_tags(spans, len(text))
            yield "".join(f"{character}\t{tag}\n" for character, tag in zip(text, tags, strict=True)) + "\n"
    for what, count in (+losses).items():
        logger.warning("CoNLL: %s: %d", what, count)


def _doccano(records: Records) -> Iterator[str]:
    """doccano counts 𠮷 as two. It keeps other fields, so a mark on such a text returns with its export."""
    for record in records:
        text = record["text"]
        spans = [[to_utf16(text, start), to_utf16(text, end), label] for start, end, label in _spans(record)]
        units = {UNITS_KEY: "utf-16"} if to_utf16(text, len(text)) > len(text) else {}
        fields = _fields(record, "id", "data", "label", "labels", "spans", "relations", UNITS_KEY)
        yield to_json({**fields, "text": text, "label": spans, **units}) + "\n"


def _label_studio(records: Records) -> Iterator[str]:
    """Write tasks with predictions, named as in Label Studio's template for named entities."""
    yield "["
    for number, record in enumerate(records):
        text, results = record["text"], []
        for index, entity in enumerate(record["entities"]):
            start, end = entity["start"], entity["end"]
            value = {"start": start, "end": end, "text": text[start:end], "labels": [entity["label"]]}
            result = {"id": f"e{index}", "from_name": "label", "to_name": "text", "type": "labels"}
            results.append({**result, "value": value, **_least_score([entity])})
        prediction = {"model_version": "softlexicon", "result": results, **_least_score(record["entities"])}
        task = {"data": {**_fields(record), "text": text}, "predictions": [prediction]}
        yield f"{',' if number else ''}\n{to_json(task)}"
    yield "\n]\n"


def _least_score(entities: Records) -> dict[str, float]:
    scores = [entity["score"] for entity in entities if isinstance(entity.get("score"), int | float)]
    return {"score": min(scores)} if scores else {}
