"""Tables with a term and its context on each row, or a text and all its tags or entities."""

from collections.abc import Iterable
from functools import partial

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import ending_of, name_of
from datasets_scripts.files.tables import TABLE_ENDINGS, NoHeaderError, Row, read_table
from datasets_scripts.formats import json_records, label_studio
from datasets_scripts.formats.collecting import DEFAULT_LABEL, Collector, Mention, occurrences
from datasets_scripts.formats.json_entities import KEYS
from datasets_scripts.formats.json_records import ENTITY_KEYS, TAG_KEYS, TEXT_KEYS, decoded
from datasets_scripts.formats.offsets import whole_number
from datasets_scripts.formats.tag_sequences import standard_tag
from datasets_scripts.quoting import brief

TERM = ("word", "term", "entity", "mention", "术语", "实体", "实体名称", "术语名称", "手术术语", "词", "词语")
CONTEXT = ("sentence", "context", "text", "上下文", "语境", "句子", "例句", "原文", "文本")
LABEL = ("label", "type", "category", "entity type", "类别", "类型", "标签", "实体类型", "实体类别")

_USUAL = {
    "text": (*CONTEXT, *TEXT_KEYS),
    "word": TERM,
    "label": LABEL,
    "start": KEYS["start"],
    "end": KEYS["end"],
    "entities": (*ENTITY_KEYS, *TAG_KEYS, "annotation_id"),
}


def _columns(collector: Collector, header: Iterable[str]) -> dict[str, str]:
    header = list(header)
    return {role: name for role, usual in _USUAL.items() if (name := collector.name_for(role, header, usual))}


def _header_score(collector: Collector, cells: list[str]) -> int:
    columns = _columns(collector, cells)
    if not collector.reading.fields.keys() <= columns.keys():
        return 0
    labelled = columns.keys() & {"word", "entities", "end"}
    return len(columns) if "text" in columns and labelled and len(set(columns.values())) > 1 else 0


def rows_of(collector: Collector, sheet: str | None = None) -> list[Row]:
    """Read a table once, whichever formats ask for it."""
    if collector.rows is None:
        lines = collector.lines or None
        try:
            collector.rows = list(read_table(collector.path, partial(_header_score, collector), lines, sheet))
        except NoHeaderError as error:
            if ending_of(collector.path) in TABLE_ENDINGS or collector.reading.format:
                raise InputError(
                    f"{error} Name its columns term (术语) and context (上下文), or say which they are with "
                    "--field word=NAME --field text=NAME. For a column of tags, give --field entities=NAME."
                ) from None
            raise InputError(
                f"{name_of(collector.path)}: no labels were found. Give record JSON Lines, a token and "
                "its tag a line, an export of doccano, Label Studio or brat, or a table of terms and "
                "contexts. If it is one of these, name its format with --format."
            ) from None
    return collector.rows


def recognises(collector: Collector) -> bool:
    return not collector.path.is_dir()


def read(collector: Collector) -> None:
    rows = rows_of(collector)
    columns = _columns(collector, rows[0][1] if rows else ())
    if "entities" in collector.reading.fields or not columns.keys() & {"word", "end"}:
        _read_whole_rows(rows, columns.get("text"), collector)
        return
    collector.chosen |= {role: name for role, name in columns.items() if role != "entities"}
    contexts: dict[str, tuple[str, list[Mention], list[tuple[str, str]]]] = {}
    headers: dict[tuple[str, ...], dict[str, str]] = {}  # each sheet has its own
    for where, row in rows:
        if tuple(row) not in headers:
            headers[tuple(row)] = _columns(collector, row)
        cells = {role: row[name] for role, name in headers[tuple(row)].items()}
        context = cells["text"].strip(" ")
        if mention := _mention(cells, collector, where):
            _, placed, terms = contexts.setdefault(context, (where, [], []))
            if mention.start == mention.end:
                terms.append((mention.word or "", mention.label))
            else:
                placed.append(mention)
        elif context:
            contexts.setdefault(context, (where, [], []))
        else:
            collector.note("rows with neither term nor context dropped")
    for context, (where, placed, terms) in contexts.items():
        collector.add(context, placed + occurrences(context, terms, collector, where), where)


def _mention(cells: dict[str, str], collector: Collector, where: str) -> Mention | None:
    """Place a row's term in its trimmed context. The span is empty if the term must be sought."""
    text, term = cells["text"], cells.get("word", "").strip()
    start, end = whole_number(cells.get("start")), whole_number(cells.get("end"))
    if not term and (start is None or end is None):
        return None
    if not text.strip(" "):
        raise InputError(f"{where}: the term {brief(term)} has no context. Fill it in on every row.")
    if term not in text:
        raise InputError(
            f"{where}: the term {brief(term)} is not in its context. Spell it as the context does."
        )
    label = cells.get("label", "").strip() or collector.reading.label
    if not label and "label" in cells:
        raise InputError(f"{where}: the term {brief(term)} has no label. Fill it in, or give --label.")
    sought = Mention(0, 0, label or DEFAULT_LABEL, term)
    if start is None:
        return sought
    stated = sought._replace(start=start, end=start + len(term) if term else end or 0)
    placed = collector.locate(text, stated) if term else collector.placed(text, [stated], where)[0]
    collector.note("terms found by search because their offsets do not fit", placed is None)
    trimmed = len(text) - len(text.lstrip(" "))
    return placed._replace(start=placed.start - trimmed, end=placed.end - trimmed) if placed else sought


def _read_whole_rows(rows: list[Row], text: str | None, collector: Collector) -> None:
    """A row is a record whose tags, or entities as JSON, are in one cell."""
    labels = collector.name_for("entities", next((row for _, row in rows), ()), _USUAL["entities"])

    if rows[1:] and all(standard_tag(row.get(labels or "", "")) for _, row in rows):
        raise InputError(
            f"{name_of(collector.path)} has one tag a row. Save it with no header, a tab before each tag and "
            "a blank line between texts."
        )

    def decode(row: dict[str, str]) -> dict[str, object]:
        return {name: cell if name == text else decoded(cell) for name, cell in row.items()}

    collector.objects = [(where, decode(row)) for where, row in rows]
    if label_studio.recognises(collector):
        label_studio.read(collector)
        return
    collector.objects = [(where, decode(row)) for where, row in rows if row.get(labels or "", "").strip()]
    collector.note("rows with an empty cell of labels dropped", len(rows) - len(collector.objects))
    json_records.read(collector)
