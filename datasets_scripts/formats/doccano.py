"""doccano: JSON Lines with `[start, end, label]` or `start_offset`, and the zip that it downloads."""

import io
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.archives import require_modest_zip
from datasets_scripts.files.json_values import JSON_ENDINGS, read_json
from datasets_scripts.files.lines import as_input_error, ending_of
from datasets_scripts.formats.collecting import Collector, Mention
from datasets_scripts.formats.json_records import Draft, add_drafts, drafts_of, own_fields, to_json
from datasets_scripts.formats.offsets import COUNTINGS, Counting, to_utf16
from datasets_scripts.records import Record

UNITS_KEY = "offset_units"  # our mark on the texts that we send, which returns with their export
_ITS_KEYS = ("id", "Comments", "relations", "cats", UNITS_KEY)
_DOUBTFUL = {"utf-16": "an emoji or rare character", "crlf-as-one": "a CRLF"}


def _ends_in_labels(row: object) -> bool:
    """An imported field named `entities` returns in an export, before the annotators' own `label`."""
    if not isinstance(row, Mapping) or "Comments" not in row or "relations" in row:
        return False
    return [key for key in row if key in ("entities", "label")][-1:] == ["label"]


def _is_its(value: object) -> bool:
    match value:
        case {"entities": [] | [{"start": _}, *_], **row} if "relations" not in row and not _ends_in_labels(
            value
        ):
            return False  # our own record, perhaps a prediction for one of its rows
        case {"Comments": _} | {"offset_units": _} | {"relations": _, "entities": []}:
            return True
        case {"label": [[int(), int(), _], *_]} | {"labels": [[int(), int(), _], *_]}:
            return True
        case {"entities": [[int(), int(), _] | {"start_offset": _}, *_]}:
            return True
    return False


def recognises(collector: Collector) -> bool:
    return ending_of(collector.path) == ".zip" or any(_is_its(value) for _, value in collector.objects)


def read(collector: Collector) -> None:
    zipped = ending_of(collector.path) == ".zip"
    objects = list(_unzipped(collector.path)) if zipped else collector.objects
    exported = any(_ends_in_labels(row) for _, row in objects)
    drafts = drafts_of(collector, objects, "label" if exported else "entities")
    if zipped:
        drafts = _one_copy_each(drafts, collector)
    if not collector.reading.offsets:
        marked = [draft for draft in drafts if draft.fields.get(UNITS_KEY) == "utf-16"]
        _convert(marked, COUNTINGS["utf-16"])
        for name, cause in _DOUBTFUL.items():
            _convert_if_likelier(
                [draft for draft in drafts if UNITS_KEY not in draft.fields], name, cause, collector
            )
    unlabelled = sum(not draft.stated and not draft.found for draft in drafts)
    collector.note("texts with no labels (doccano also exports those that nobody has annotated)", unlabelled)
    add_drafts(collector, map(_without_its_keys, drafts))


def _unzipped(path: Path) -> Iterator[tuple[str, object]]:
    mend = "Unpack it, and name what is inside."
    with as_input_error(path, mend), zipfile.ZipFile(path) as archive:
        require_modest_zip(path)
        names = [name for name in archive.namelist() if ending_of(name) in JSON_ENDINGS and "/._" not in name]
        if not names:
            raise InputError(f"{path} holds no JSON Lines. {mend}")
        for name in sorted(names):
            with io.TextIOWrapper(archive.open(name), "utf-8") as lines:
                yield from read_json(lines, f"{path}/{name}")


def _one_copy_each(drafts: Iterable[Draft], collector: Collector) -> list[Draft]:
    """Each annotator has a file with every text in it. The first copy that has labels stays."""
    kept: dict[tuple[str, str], Draft] = {}
    for draft in drafts:
        key = str(draft.fields.get("id", draft.where)), draft.text
        if key in kept and kept[key].stated:
            collector.note("other annotators' labels of the same text dropped", bool(draft.stated))
        else:
            kept[key] = draft
    return list(kept.values())


def _without_its_keys(draft: Draft) -> Draft:
    stated = [
        each._replace(details={k: v for k, v in each.details.items() if k != "id"}) for each in draft.stated
    ]
    return draft._replace(stated=stated, fields={k: v for k, v in draft.fields.items() if k not in _ITS_KEYS})


def _converted(text: str, mention: Mention, counting: Counting) -> Mention:
    start, end = counting.convert(text, mention.start, mention.end)
    return mention._replace(start=start, end=end)


def _convert(drafts: Iterable[Draft], counting: Counting) -> None:
    for draft in drafts:
        draft.stated[:] = [_converted(draft.text, mention, counting) for mention in draft.stated]


def _convert_if_likelier(drafts: Sequence[Draft], name: str, cause: str, collector: Collector) -> None:
    """doccano counts 𠮷 and CRLF as one or two, by a project setting that exports omit.

    A span that fits only one way decides. Otherwise the reading that gives more of the file's other
    mentions wins, and a tie leaves the offsets as they are.
    """
    counting = COUNTINGS[name]
    pairs = [(text, old, _converted(text, old, counting)) for text, stated, *_ in drafts for old in stated]
    sure = {text[old.start : old.end] for text, old, new in pairs if old == new}
    unsure = [(text, old, new) for text, old, new in pairs if old != new]
    votes = sum(
        (text[new.start : new.end] in sure) - (text[old.start : old.end] in sure) for text, old, new in unsure
    )
    fit = sum((new.end <= len(text)) - (old.end <= len(text)) for text, old, new in unsure)
    if (fit or votes) > 0:
        _convert(drafts, counting)
        collector.note(counting.repair, len(unsure))
    elif not fit and not votes:
        what = f"doccano spans after {cause} read as code points (if shifted, give --offsets {name})"
        collector.note(what, len(unsure))


def write(records: Iterable[Record]) -> Iterator[str]:
    """doccano's import fails unless every row has every field, so rows wait until all are known."""
    blanks: dict[str, str] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        for record in records:
            text = record["text"]
            row = own_fields(record, "id", "data", "label", "labels", "spans", "relations", UNITS_KEY)
            row["text"] = text
            row["label"] = [
                [to_utf16(text, each["start"]), to_utf16(text, each["end"]), each["label"]]
                for each in record["entities"]
            ]
            blanks |= dict.fromkeys(row, "")
            if to_utf16(text, len(text)) > len(text) or "\r\n" in text:
                blanks[UNITS_KEY] = "utf-16"
            waiting.write(to_json(row) + "\n")
        waiting.seek(0)
        for line in waiting:
            row = json.loads(line, parse_constant=lambda _: None)
            yield to_json(blanks | {name: field for name, field in row.items() if field is not None}) + "\n"
