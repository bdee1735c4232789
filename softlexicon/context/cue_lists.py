"""The cue files: lists of words, each under a `[role]`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, at_line, files_in, read_lines
from datasets_scripts.quoting import brief
from softlexicon.lexicons.characters import simplify
from tokenization_lexicon.folding import fold_text

BUILT_IN = Path(__file__).parent / "cues"
SECTION = "section "  # starts the role of each section's headings
MAX_CUE_LENGTH = 50

CueLists = dict[str, list[str]]  # role: words


def plain(text: str) -> str:
    """Text as cues are matched in it: simplified, half-width and lower-case, at the same offsets."""
    return fold_text(simplify(text), digits=False)


def any_of(words: Iterable[str]) -> str:
    """A pattern that matches the longest of these words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def is_matched(role: str) -> bool:
    """The other roles list labels, names of sections and the parts of doses and results."""
    parts_of_measures = ("route", "frequency", "dose", "result")
    return not role.endswith((" labels", " sections")) and not role.startswith(parts_of_measures)


def read_cues(sources: Iterable[PathLike] = ()) -> CueLists:
    """Read the built-in cues, then these files and folders. A word made `[false]` there loses its roles."""
    lists = defaultdict[str, list[str]](list)
    for path in sorted(BUILT_IN.glob("*.txt")):
        for role, word in _entries(path, path.read_text("utf-8").splitlines()):
            lists[role].append(word)
    known = [role for role in lists if not role.startswith(SECTION)]
    for path in _files(sources):
        if not (entries := list(_entries(path, read_lines(path), known))):
            raise InputError(
                f"{path} holds no cues. Write a role such as [absent before], and words under it."
            )
        for role, word in entries:
            if role == "false":
                for matched in filter(is_matched, lists):
                    lists[matched] = [other for other in lists[matched] if other != word]
            lists[role].append(word)
    return dict(lists)


def _files(sources: Iterable[PathLike]) -> Iterator[Path]:
    for source in map(Path, sources):
        paths = files_in(source, [".txt"]) if source.is_dir() else [source]
        if not paths:
            raise InputError(f"{source} holds no .txt file of cues. Name the file, or its folder.")
        yield from paths


def _entries(path: Path, lines: Iterable[str], known: list[str] | None = None) -> Iterator[tuple[str, str]]:
    role = None
    for number, written in enumerate(lines, 1):
        line = plain(written).strip("\ufeff \t\r\n")
        if line.startswith("#"):
            continue
        if line.startswith(("[", "【")):
            heading, _, line = line[1:].replace("】", "]").partition("]")
            role = " ".join(heading.split())
            if known and role not in known and not role.startswith(SECTION):
                raise InputError(
                    f"{at_line(path, number)}: {brief(role)} is not a role of cues. "
                    f"Use one of: {', '.join(known)}, or section NAME."
                )
        for word in _words(line, is_built_in=known is None):
            if role is None or len(word) > MAX_CUE_LENGTH:
                raise InputError(
                    f"{at_line(path, number)}: {brief(word)} cannot be a cue. Write a role such as "
                    f"[absent before], and under it words of up to {MAX_CUE_LENGTH} characters."
                )
            yield role, word


def _words(line: str, is_built_in: bool) -> list[str]:
    """People also part their words with commas, and put remarks after them."""
    if is_built_in:
        return line.split()
    return line.partition(" #")[0].replace("、", " ").replace(",", " ").replace(";", " ").split()
