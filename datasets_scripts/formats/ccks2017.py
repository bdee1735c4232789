"""CCKS2017: `note.txtoriginal.txt` has the text, and `note.txt` a word, its start, end and type a line."""

import re
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import at_line, files_in, read_lines
from datasets_scripts.formats.collecting import Collector, Mention
from datasets_scripts.quoting import brief

_ORIGINAL = "original.txt"
_LINE = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t(.+)")


def pair_of(path: Path) -> tuple[Path, Path] | None:
    """Give the files of labels and of text, if the path names either."""
    labels = str(path).removesuffix(_ORIGINAL)
    pair = Path(labels), Path(labels + _ORIGINAL)
    return pair if labels.endswith(".txt") and all(map(Path.is_file, pair)) else None


def _pairs(path: Path) -> list[tuple[Path, Path]]:
    return list(
        dict.fromkeys(filter(None, map(pair_of, files_in(path, [".txt"]) if path.is_dir() else [path])))
    )


def recognises(collector: Collector) -> bool:
    return bool(_pairs(collector.path))


def read(collector: Collector) -> None:
    pairs = _pairs(collector.path)
    for labels, original in pairs:
        text, mentions = "".join(read_lines(original)), []
        for number, line in enumerate(read_lines(labels), 1):
            if found := _LINE.match(line):
                mentions.append(Mention(int(found[2]), int(found[3]) + 1, found[4], found[1]))
            elif line.strip():
                raise InputError(
                    f"{at_line(labels, number)}: {brief(line)} is not a mention. "
                    "Write its word, start, end and type with tabs between them."
                )
        collector.add(text, collector.placed(text, mentions, str(labels)), str(labels))
    if collector.path.is_dir():
        collector.note(
            "files with no partner dropped", len(files_in(collector.path, [".txt"])) - 2 * len(pairs)
        )
