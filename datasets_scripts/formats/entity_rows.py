"""Records as a table with a row for each entity."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from datasets_scripts.files.table_writing import write_rows
from datasets_scripts.texts import renamed_apart
from modeling_softlexicon.sentences import sentence_span

COLUMNS = ("word", "label", "score", "start", "end", "sentence", "sentence_start")
OPTIONAL_COLUMNS = ("elements", "part", "code", "code_name", "code_score", "other_codes")
PREVIEW_LENGTH = 1000  # of a text with no entities


def write_entity_rows(stream: IO[bytes], form: str, records: Iterable[Mapping[str, Any]]) -> None:
    """The last record may bring a new column, so rows wait in a nameless file until the header is known."""
    names: dict[str, None] = {"record": None}
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass") as waiting:
        for number, record in enumerate(records, 1):
            fields = {name: value for name, value in record.items() if name not in ("text", "entities")}
            fields = renamed_apart(fields, ["record", *COLUMNS, *OPTIONAL_COLUMNS])
            for cells in _rows(record):
                row = {"record": number, **fields, **cells}
                names.update(dict.fromkeys(row))
                waiting.write(json.dumps(row, ensure_ascii=False, default=str) + "\n")
        header = [name for name in names if name not in COLUMNS + OPTIONAL_COLUMNS]
        header += [*COLUMNS, *(name for name in OPTIONAL_COLUMNS if name in names)]
        waiting.seek(0)
        write_rows(stream, form, header, (list(map(json.loads(line).get, header)) for line in waiting))


def _rows(record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    text = record["text"]
    if not record["entities"]:
        yield {"sentence": text if len(text) <= PREVIEW_LENGTH else f"{text[:PREVIEW_LENGTH]}…"}
    for entity in record["entities"]:
        start, end = entity["start"], entity["end"]
        first, last = sentence_span(text, start, end)
        row = {"word": text[start:end], "label": entity["label"], "score": entity.get("score")}
        row |= {"start": start, "end": end, "sentence": text[first:last], "sentence_start": first}
        if "elements" in entity:
            row["elements"] = " | ".join(
                f"{each['text']}/{each['type']}" if each.get("type") else each["text"]
                for each in entity["elements"]
            )
        yield from [row | _coded(part) for part in entity.get("parts") or ()] or [row]


def _coded(part: Mapping[str, Any]) -> dict[str, Any]:
    best, *others = part.get("candidates") or [{}]
    return {
        "part": part["text"],
        "code": best.get("code"),
        "code_name": best.get("name"),
        "code_score": best.get("score"),
        "other_codes": " | ".join(f"{each['code']} {each['name']} ({each['score']:.2f})" for each in others),
    }
