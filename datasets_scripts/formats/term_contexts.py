"""Tables with a term and its context on each row."""

import re
from collections.abc import Iterable, Iterator

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.tables import columns_named, read_table
from datasets_scripts.formats.collecting import DEFAULT_LABEL, Corpus, Mention
from datasets_scripts.quoting import brief

TERM = ("word", "term", "entity", "mention", "术语", "实体", "实体名称", "术语名称", "手术术语", "词", "词语")
CONTEXT = ("sentence", "context", "text", "上下文", "语境", "句子", "例句", "原文", "文本")
LABEL = ("label", "type", "category", "entity type", "类别", "类型", "标签", "实体类型", "实体类别")


def read_term_contexts(path: PathLike, label: str | None, lines: Iterable[str] | None = None) -> Corpus:
    """Make a record of the rows that share a context."""
    corpus = Corpus()
    contexts: dict[str, tuple[str, list[Mention], dict[tuple[str, str], None]]] = {}
    for where, row in read_table(path, _header_score, lines):
        term, context = _cell(row, TERM).strip(), _cell(row, CONTEXT).strip(" ")
        if not context and not term:
            corpus.note("rows with neither term nor context dropped")
            continue
        _, placed, terms = contexts.setdefault(context, (where, [], {}))
        if not term:
            continue
        if not context:
            raise InputError(
                f"{where}: the term {brief(term)} has no context. Unmerge merged cells and fill every row."
            )
        if term not in context:
            raise InputError(
                f"{where}: the term {brief(term)} is not in its context. Spell it as the context does."
            )
        own_label = _cell(row, LABEL).strip() or label
        if not own_label and columns_named(row, LABEL):
            raise InputError(f"{where}: the term {brief(term)} has no label. Fill it in, or give --label.")
        own_label = own_label or DEFAULT_LABEL
        start = _stated_start(row)
        if start is not None and context.startswith(term, start):
            placed.append(Mention(start, start + len(term), own_label))
        else:
            corpus.note("terms found by search because their offsets do not fit", start is not None)
            terms[term, own_label] = None
    for context, (where, placed, terms) in contexts.items():
        found = list(_uncovered(context, terms))
        kept = {(context[mention.start : mention.end], mention.label) for mention in found}
        corpus.note("terms dropped because a longer term covers them", len(terms) - len(kept))
        corpus.add(context, placed + found, where)
    return corpus


def _header_score(cells: list[str]) -> int:
    return 2 if columns_named(cells, TERM) and columns_named(cells, CONTEXT) else 0


def _cell(row: dict[str, str], names: Iterable[str]) -> str:
    return next((row[column] for column in columns_named(row, names)), "")


def _stated_start(row: dict[str, str]) -> int | None:
    """Find the term's place in the trimmed context, if the table has offsets, as tables of predictions do."""
    start, origin = _cell(row, ["start"]).strip(), _cell(row, ["sentence_start"]).strip() or "0"
    if not (start.isdecimal() and origin.isdecimal()):
        return None
    context = _cell(row, CONTEXT)
    return max(0, int(start) - int(origin) - (len(context) - len(context.lstrip(" "))))


def _uncovered(context: str, terms: Iterable[tuple[str, str]]) -> Iterator[Mention]:
    """Yield every occurrence that does not lie within a longer one."""
    found = [
        Mention(*occurrence.span(), label)
        for term, label in terms
        for occurrence in re.finditer(re.escape(term), context)
    ]
    furthest = (0, 0)
    for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
        if mention.end > furthest[1] or mention[:2] == furthest:
            furthest = mention[:2]
            yield mention
