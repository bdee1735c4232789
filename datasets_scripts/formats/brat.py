"""brat: a .txt file, and beside it a .ann file with an annotation a line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import at_line, ending_of, files_in, read_lines
from datasets_scripts.formats.collecting import IGNORED, Collector, Mention
from datasets_scripts.quoting import brief

_TEXT_BOUND = re.compile(r"(T\S*)\t(.+?) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\t(.*))?", re.DOTALL)
_ATTRIBUTE = re.compile(r"[AM]\S*\t(\S+) (T\S*)(?: (.*\S))?\s*")


def pair_of(path: Path) -> tuple[Path, Path] | None:
    """Give the files of annotations and of text, if the path names either."""
    if ending_of(path) == ".ann":
        return path, path.with_suffix(".txt")
    is_text = ending_of(path) == ".txt" and path.with_suffix(".ann").exists()
    return (path.with_suffix(".ann"), path) if is_text else None


def _pairs(path: Path) -> list[tuple[Path, Path]]:
    return [
        pair for file in (files_in(path, [".ann"]) if path.is_dir() else [path]) if (pair := pair_of(file))
    ]


def recognises(collector: Collector) -> bool:
    return bool(_pairs(collector.path))


def read(collector: Collector) -> None:
    pairs = _pairs(collector.path)
    for annotations, text in pairs:
        if not text.exists():
            raise InputError(f"{annotations} has no text. Put {text.name} beside it.")
        _read_document(annotations, "".join(read_lines(text)), collector)
    if collector.path.is_dir():
        unlabelled = set(files_in(collector.path, [".txt"])) - {text for _, text in pairs}
        collector.note("texts with no .ann file dropped", len(unlabelled))


def _read_document(path: Path, text: str, collector: Collector) -> None:
    entities: list[tuple[str, list[Mention]]] = []
    attributes: dict[str, dict[str, object]] = defaultdict(dict)
    for number, line in enumerate(read_lines(path), 1):
        if found := _TEXT_BOUND.fullmatch(line.rstrip("\r\n")):
            entities.append((found[1], list(_fragments(*found.groups()[1:]))))
        elif found := _ATTRIBUTE.fullmatch(line):
            attributes[found[2]][found[1]] = found[3] or True
        elif re.match(r"[REAMN#*]\S*\t", line):
            collector.note(IGNORED)
        elif line.strip():
            raise InputError(
                f"{at_line(path, number)}: {brief(line)} is not a brat annotation. "
                "Write the id, a tab, the type with its start and end, a tab and the word."
            )
    placed = iter(collector.placed(text, [part for _, parts in entities for part in parts], str(path)))
    mentions = [
        mention._replace(details={"attributes": attributes[name]} if name in attributes else {})
        for name, parts in entities
        for mention in _joined(text, islice(placed, len(parts)), collector)
    ]
    collector.add(text, mentions, str(path))


def _fragments(label: str, offsets: str, words: str | None) -> Iterator[Mention]:
    """The words of several fragments are stored with one space between them."""
    pairs, position = offsets.split(";"), 0
    for pair in pairs:
        start, end = map(int, pair.split())
        word = words[position : position + end - start] if words and len(pairs) > 1 else words
        yield Mention(start, end, label, word)
        position += end - start + 1


def _joined(text: str, fragments: Iterable[Mention], collector: Collector) -> list[Mention]:
    """Join fragments that only space divides, as brat stores a mention that crosses a line break."""
    joined: list[Mention] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.start):
        if joined and not text[joined[-1].end : fragment.start].strip():
            joined[-1] = joined[-1]._replace(end=max(fragment.end, joined[-1].end))
            collector.note("fragments joined across a line break or space")
        else:
            joined.append(fragment)
    collector.note("discontinuous mentions kept as separate fragments", len(joined) > 1)
    return joined
