"""A token and its tag a line, with a blank line between texts. Also a text, a tab and its tags a line."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from statistics import mode

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import looks_like_json
from datasets_scripts.files.lines import name_of
from datasets_scripts.formats.collecting import Collector
from datasets_scripts.formats.json_records import TEXT_KEYS
from datasets_scripts.formats.tag_sequences import (
    checked_tag,
    is_tag_sequence,
    split_tokens,
    standard_tag,
    tagged_text,
)
from datasets_scripts.quoting import brief
from datasets_scripts.records import Record
from modeling_softlexicon.tags import keep_longest, spans_to_tags

_WITH_POSITION = re.compile("(\ufffd+|.)[0-9]+")  # Weibo's 的0
_SAMPLE = 10_000  # lines that show which columns hold tags
_CLAUSES = re.compile(r"\w[，。；！？]")

logger = logging.getLogger(__name__)


@lru_cache(maxsize=2**14)
def _columns(line: str) -> list[str]:
    """The token may itself be a space or a tab."""
    line = line.rstrip()
    if "\t" in line[1:]:
        token, *others = line.split("\t")
        return [token or "\t", *(cell.strip() or cell for cell in others[not token :])]
    columns = split_tokens(line)
    return [" ", *columns] if line[0] in " \t" and standard_tag(columns[0]) and not columns[1:] else columns


def _is_blank(line: str) -> bool:
    return not line.strip() or line.startswith("-DOCSTART-")


def _is_text_line(line: str) -> bool:
    tags = line.rstrip().rpartition("\t")[2]
    return "\t" in line and " " in tags and is_tag_sequence(tags)


def recognises(collector: Collector) -> bool:
    def has_tag(line: str) -> bool:
        return _is_blank(line) or _is_text_line(line) or any(map(standard_tag, _columns(line)[1:4]))

    head = collector.head
    titles = [cell for line in head if not has_tag(line) for cell in re.split('[,;|\t"]', line)]
    if not head or looks_like_json(head[0]) or collector.name_for("text", titles, TEXT_KEYS):
        return False
    return 2 * sum(map(has_tag, head)) >= len(head)


def read(collector: Collector) -> None:
    name = name_of(collector.path)
    numbered = ((f"{name}, line {number}", line) for number, line in enumerate(collector.lines, 1))
    if 2 * sum(map(_is_text_line, collector.head)) > len(collector.head):
        for where, line in numbered:
            if line.strip():
                *_, text, tags = "", *line.rstrip().split("\t")
                collector.add(*tagged_text(text, tags, collector, where), where)
        return
    texts = [
        [(where, _columns(line)) for where, line in lines]
        for blank, lines in groupby(numbered, lambda pair: _is_blank(pair[1]))
        if not blank
    ]
    if not (rows := [columns for text in texts for _, columns in text]):
        return
    width, token_at, tag_at = _layout(rows, collector)
    tagged = [[_token_and_tag(*line, width, token_at, tag_at, collector) for line in text] for text in texts]
    _refuse_clauses([token for text in tagged for token, tag in text if tag != "O"], collector)
    positioned = all(_WITH_POSITION.fullmatch(token) for text in tagged for token, _ in text)
    for lines, pairs in zip(texts, tagged, strict=True):
        where, tokens = lines[0][0], [token for token, _ in pairs]
        if positioned:
            collector.note("position digits removed from tokens", len(tokens))
            tokens = [token[0] + token[1:].rstrip("0123456789") for token in tokens]
        collector.add(*tagged_text(tokens, [tag for _, tag in pairs], collector, where), where)


def _layout(rows: Sequence[list[str]], collector: Collector) -> tuple[int, int, int]:
    """Give the number of columns, and those of the tokens and the tags: the first and last of their kind."""
    if all(standard_tag(cell) for row in rows for cell in row):
        raise InputError(
            f"{name_of(collector.path)} holds tags with no text. Put each text and a tab before its line "
            "of tags, as `paste sentences.txt tags.txt > labelled.txt` does."
        )
    width = max(2, mode([len(row) for row in rows if standard_tag(row[-1])] or map(len, rows)))
    columns = zip(*islice((row for row in rows if len(row) == width), _SAMPLE), strict=True)
    tagged = [at for at, cells in enumerate(columns) if at and is_tag_sequence(cells) and set(cells) != {"0"}]
    numbered = width > 2 and 1 not in tagged and all(row[0].isdecimal() for row in rows)
    places = {"text": int(numbered), "entities": max(tagged, default=width - 1)}
    for role in places:
        named = collector.reading.fields.get(role, str(places[role] + 1))
        if named not in map(str, range(1, width + 1)):
            raise InputError(
                f"--field {role}={named}: {name_of(collector.path)} has the columns 1 to {width}."
            )
        places[role], collector.chosen[role] = int(named) - 1, f"column {named}"
    if tagged[1:] and "entities" not in collector.reading.fields:
        options = " or ".join(f"--field entities={at + 1}" for at in tagged[:-1])
        what = f"tokens read by column {tagged[-1] + 1}, which have tags in another ({options})"
        collector.note(what, len(rows))
    return width, places["text"], places["entities"]


def _token_and_tag(
    where: str, row: list[str], width: int, token_at: int, tag_at: int, collector: Collector
) -> tuple[str, str]:
    if len(row) < 2:
        raise InputError(
            f"{where}: the token {brief(row[0])} has no tag. Add a space and its tag (O if it has none)."
        )
    if len(row) > width and not standard_tag(row[-1]) and row[width - 1][1:2] in ("-", "_"):
        row = [*row[: width - 1], " ".join(row[width - 1 :])]  # a label that holds a space
    if len(row) < width and (token_at or standard_tag(row[0])):  # a space as token looked like a separator
        row = [*row[:token_at], " ", *row[token_at:]]
    tag = row[tag_at] if len(row) == width else row[max(tag_at - width, -len(row))]
    return row[min(token_at, len(row) - 1)] or " ", checked_tag(tag, collector.reading.label, where)


def _refuse_clauses(marked: Sequence[str], collector: Collector) -> None:
    clauses = [token for token in marked if _CLAUSES.search(token)]
    if 5 * len(clauses) > len(marked):
        raise InputError(
            f"{name_of(collector.path)} has whole sentences as tokens, such as {brief(clauses[0])}, so the "
            "mentions' places are lost. Label Studio's CoNLL export does that to Chinese: export JSON."
        )


def write(records: Iterable[Record]) -> Iterator[str]:
    losses: Counter[str] = Counter()
    for record in records:
        if record.get("unreviewed"):
            losses["texts dropped because their unreviewed parts would read as O"] += 1
            continue
        text, breaks = re.subn("[\r\n]", " ", record["text"])
        spans = keep_longest((each["start"], each["end"], each["label"]) for each in record["entities"])
        losses["line breaks written as spaces"] += breaks
        losses["spans dropped because they overlap a longer one"] += len(record["entities"]) - len(spans)
        losses["empty texts dropped"] += not text
        if text:
            tags = spans_to_tags(spans, len(text))
            yield "".join(f"{character}\t{tag}\n" for character, tag in zip(text, tags, strict=True)) + "\n"
    for what, count in (+losses).items():
        logger.warning("CoNLL: %s: %d", what, count)
