"""The lexicon that training starts from."""

import os
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path
from typing import TypeVar, cast

from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.sources import split_columns, split_source
from datasets_scripts.starter import starter_lexicon
from datasets_scripts.term_lists.words import Term, read_terms

SOURCES = {"general": "jieba's dictionary (MIT)", "medical": "the starter lexicon (model-written)"}
PARTS = {"both": ("general", "medical"), "general": ("general",), "medical": ("medical",), "none": ()}

Item = TypeVar("Item")
TermSources = PathLike | Iterable[PathLike | tuple] | None


def default_lexicon(kind: str = "both") -> list[Term]:
    """Give jieba's dictionary (`general`), the typed starter lexicon (`medical`), `both` or `none`."""
    if kind not in PARTS:
        raise ValueError(f"The default lexicon is {kind!r}; it must be one of {', '.join(PARTS)}.")
    terms = []
    if "general" in PARTS[kind]:  # found without importing jieba, which is slow and warns
        terms += read_terms(str(distribution("jieba").locate_file("jieba/dict.txt")), quiet=True)
    if "medical" in PARTS[kind]:
        terms += starter_lexicon()
    return terms


def as_list(sources: PathLike | Iterable[Item] | None) -> list[Item]:
    """Let one path stand for a list of one."""
    return [cast(Item, sources)] if isinstance(sources, str | os.PathLike) else list(sources or ())


def read_all_terms(sources: TermSources) -> list[Term]:
    """Read term lists given as `path` or `Type=path`. A tuple, such as a `Term`, stands for itself."""
    terms: list[Term] = []
    for source in as_list(sources):
        terms += [cast(Term, source)] if isinstance(source, tuple) else read_terms(source)
    return terms


def name_sources(default: str, sources: TermSources) -> list[str]:
    """Say where the words came from, with no local path."""
    names = [
        "terms given in Python"
        if isinstance(each, tuple)
        else f"`{Path(split_columns(split_source(each)[1]).path).name}`"
        for each in as_list(sources)
    ]
    return list(dict.fromkeys([*(SOURCES[part] for part in PARTS[default]), *names]))
