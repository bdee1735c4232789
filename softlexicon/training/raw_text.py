"""Unlabelled text, as a model reads it and without what was held out."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.splits import place_of
from datasets_scripts.texts import read_texts
from modeling_softlexicon.rendering import as_read
from modeling_softlexicon.sentences import SENTENCE_END, SENTENCE_OR_LINE_END
from softlexicon.lexicons.characters import simplify
from softlexicon.lexicons.defaults import as_list
from softlexicon.lexicons.vectors import Repeatable

Paths = PathLike | Iterable[PathLike] | None

# Another file may hold a text whole, a line or a sentence at a time, or with its lines run together.
CUTS = (re.compile(r"\Z"), re.compile(r"[\r\n]+"), SENTENCE_END, SENTENCE_OR_LINE_END)


def unlabeled_texts(
    paths: Paths, labelled: Iterable[str] = (), held_out: Iterable[str] = ()
) -> Repeatable[str]:
    """Stream the texts of some files, as often as needed.

    Copies of `labelled` texts are left out, and so is every line and sentence of those `held_out`.
    """
    files = as_list(paths)
    for path in map(Path, files):
        if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            raise InputError(
                f"{path} is a pipe, and raw text is read several times. Save it to a file first."
            )
    forms = {form for text in held_out for form in (text, as_read(text).text)}
    withheld = {_key(piece) for text in forms for cut in CUTS for piece in _pieces(text, cut)} - {""}
    copies = {"", *labelled}

    def texts() -> Iterator[str]:
        for row in read_texts(files) if files else ():
            text = as_read(row["text"]).text
            if text not in copies and (text := _without(text, withheld)).strip():
                yield text

    return Repeatable(texts)


def _key(text: str) -> str:
    return "".join(simplify(unicodedata.normalize("NFKC", text)).split())


def _pieces(text: str, cut: re.Pattern[str]) -> list[str]:
    ends = [0, *(found.end() for found in cut.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]


def _without(text: str, withheld: set[str]) -> str:
    if not withheld:
        return text
    has_lines = "\n" in text or "\r" in text
    for cut in CUTS if has_lines else CUTS[::2]:
        text = "".join(piece for piece in _pieces(text, cut) if _key(piece) not in withheld)
    return text


def sample(texts: Iterable[str], characters: int) -> list[str]:
    """Draw about so many characters of different texts, from all over a stream that can be read twice."""
    share = characters / max(sum(map(len, texts)), 1)
    return list(dict.fromkeys(text for text in texts if place_of(text, -1) < share))
