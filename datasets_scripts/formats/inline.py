"""A text a line with its labels written in: `[@肝#部位*]` (YEDDA), `<部位>肝</部位>` or `肝/部位 大/o`."""

import re

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import JSON_ENDINGS, looks_like_json
from datasets_scripts.files.lines import at_line, ending_of, files_in, read_lines
from datasets_scripts.files.tables import TABLE_ENDINGS
from datasets_scripts.formats.brat import pair_of
from datasets_scripts.formats.collecting import Collector, Mention
from datasets_scripts.formats.tag_sequences import split_tokens, standard_tag, tagged_text
from datasets_scripts.quoting import brief

# Each matches an opening mark, or a closing one with its label. Names in lower case would be HTML.
_MARKS = (
    re.compile(r"\[[@$]|#([^#*\s]{1,40})\*\]"),
    re.compile(r"<(?![a-z0-9])[\w-]{1,40}>|</(?![a-z0-9])([\w-]{1,40})>"),
)
_SLASHED_O = re.compile(r"[^\x00-\x7f]/[oO]\s")


def _files(collector: Collector) -> dict[str, list[str]]:
    if collector.path.is_dir():
        return {str(path): list(read_lines(path)) for path in files_in(collector.path, [".ann"])}
    return {str(collector.path): collector.lines}


def _marks(content: str) -> re.Pattern[str] | None:
    return next((marks for marks in _MARKS if any(marks.findall(content))), None)


def recognises(collector: Collector) -> bool:
    """JSON, a table or brat's files may hold such marks in their text, so these are ruled out."""
    path = collector.path
    if ending_of(path) in (*JSON_ENDINGS, *TABLE_ENDINGS) or any(map(looks_like_json, collector.head[:1])):
        return False
    if ending_of(path) != ".ann" and pair_of(path):
        return False
    content = "".join(line for lines in _files(collector).values() for line in lines)
    slashed = _SLASHED_O.search(content) and any(" " in line.strip() for line in collector.head)
    return "\t" not in content and "|||" not in content and bool(slashed or _marks(content))


def read(collector: Collector) -> None:
    files = _files(collector)
    marks = _marks("".join(map("".join, files.values())))
    for path, lines in files.items():
        for number, line in enumerate(lines, 1):
            if line.strip():
                where, line = at_line(path, number), line.rstrip()
                collector.add(
                    *(_marked(line, marks, where) if marks else _slashed(line, collector, where)), where
                )


def _marked(line: str, marks: re.Pattern[str], where: str) -> tuple[str, list[Mention]]:
    opened, mentions, removed = list[int](), [], 0
    for mark in marks.finditer(line):
        offset, removed = mark.start() - removed, removed + len(mark[0])
        if mark[1] and opened:
            mentions.append(Mention(opened.pop(), offset, mark[1]))
        else:
            opened.append(offset)
    if opened or len(mentions) != sum(map(bool, marks.findall(line))):
        raise InputError(f"{where}: the marks do not pair up. Open and close each mention on one line.")
    return marks.sub("", line), mentions


def _slashed(line: str, collector: Collector, where: str) -> tuple[str, list[Mention]]:
    tokens, tags = [], []
    for item in split_tokens(line):
        token, _, label = item.rpartition("/")
        if not label or "/" not in item:
            raise InputError(
                f"{where}: {brief(item)} has no label. Write it as word/type, or word/o for none."
            )
        tokens.append(token or " ")
        tags.append(label if standard_tag(label) else f"B-{label}")
    return tagged_text(tokens, tags, collector, where)
