"""Offsets beside plain text: brat's pairs of files, and CMeEE's lines with `|||`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, at_line, files_in, read_lines
from datasets_scripts.formats.collecting import Corpus, Mention
from datasets_scripts.quoting import brief

_TEXT_BOUND = re.compile(r"T\S*\t(.+?) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\t(.*))?", re.DOTALL)
_PIPED_SPAN = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S.*)")


def read_brat_folder(folder: Path) -> Corpus:
    annotations = files_in(folder, [".ann"])
    if not annotations:
        raise InputError(f"{folder} is a folder with no brat .ann files. Name the labelled files inside it.")
    corpus = Corpus()
    for path in annotations:
        corpus.extend(read_brat(path))
    labelled = {path.with_suffix("") for path in annotations}
    unlabelled = [path for path in files_in(folder, [".txt"]) if path.with_suffix("") not in labelled]
    corpus.note("texts with no .ann file dropped", len(unlabelled))
    return corpus


def read_brat(path: Path) -> Corpus:
    """Read one .ann file and the .txt file beside it."""
    if not path.with_suffix(".txt").exists():
        raise InputError(f"{path} has no text. Put {path.with_suffix('.txt').name} beside it.")
    text = "".join(read_lines(path.with_suffix(".txt")))
    corpus, mentions = Corpus(), list[Mention]()
    for number, line in enumerate(read_lines(path), 1):
        if found := _TEXT_BOUND.fullmatch(line.rstrip("\r\n")):
            mentions += _joined(corpus, text, _fragments(*found.groups()), at_line(path, number))
        elif re.match(r"[REAMN#*]\S*\t", line):
            corpus.note("relations, attributes and other annotations ignored")
        elif line.strip():
            raise InputError(
                f"{at_line(path, number)}: {brief(line)} is not a brat annotation. "
                "Write the id, a tab, the type with its start and end, a tab and the word."
            )
    corpus.add(text, mentions, str(path))
    return corpus


def _fragments(label: str, offsets: str, words: str | None) -> Iterator[Mention]:
    """The words of several fragments are stored with one space between them."""
    pairs, position = offsets.split(";"), 0
    for pair in pairs:
        start, end = map(int, pair.split())
        word = words[position : position + end - start] if words and len(pairs) > 1 else words
        yield Mention(start, end, label, word or None)
        position += end - start + 1


def _joined(corpus: Corpus, text: str, fragments: Iterable[Mention], where: str) -> list[Mention]:
    """Join fragments that only space divides, as brat stores a mention that crosses a line break."""
    joined: list[Mention] = []
    for start, end, label in sorted((*corpus.place(text, part, where), part.label) for part in fragments):
        if joined and not text[joined[-1].end : start].strip():
            joined[-1] = joined[-1]._replace(end=max(end, joined[-1].end))
            corpus.note("fragments joined across a line break or space")
        else:
            joined.append(Mention(start, end, label))
    corpus.note("discontinuous mentions kept as separate fragments", len(joined) > 1)
    return joined


def read_piped(lines: Iterable[str], path: PathLike) -> Corpus:
    """Read `text|||start end type|||...`, where the end is included."""
    corpus = Corpus()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where, mend = at_line(path, number), "Write the line as text|||start end type|||."
        text, *spans = re.split(r"\|\|\|(?!\|(?!\|\|))", line.rstrip("\r\n"))  # a text may end with |
        if not spans:
            raise InputError(f"{where}: the text is not followed by |||. {mend}")
        mentions = []
        for span in filter(str.strip, spans):
            if not (found := _PIPED_SPAN.fullmatch(span)):
                raise InputError(f"{where}: {brief(span)} is not a span. {mend}")
            mentions.append(Mention(int(found[1]), int(found[2]) + 1, found[3]))
        corpus.add(text, mentions, where)
    return corpus
