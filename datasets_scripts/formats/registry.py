"""The formats by name. A new one is a module and a line here."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import name_of
from datasets_scripts.formats import (
    brat,
    ccks2017,
    cmeee,
    conll,
    doccano,
    inline,
    json_records,
    label_studio,
    review_sheet,
    term_contexts,
)
from datasets_scripts.formats.collecting import Collector, Corpus
from datasets_scripts.quoting import brief
from datasets_scripts.records import Record


class Format(NamedTuple):
    recognises: Callable[[Collector], bool]
    read: Callable[[Collector], None]
    write: Callable[[Iterable[Record]], Iterator[str]] | None = None  # as text; a review sheet is bytes


# The first that recognises a file reads it, so the more particular stand first.
FORMATS = {
    "ccks2017": Format(ccks2017.recognises, ccks2017.read),
    "inline": Format(inline.recognises, inline.read),
    "brat": Format(brat.recognises, brat.read),
    "cmeee": Format(cmeee.recognises, cmeee.read),
    "conll": Format(conll.recognises, conll.read, conll.write),
    "label-studio": Format(label_studio.recognises, label_studio.read, label_studio.write),
    "doccano": Format(doccano.recognises, doccano.read, doccano.write),
    "jsonl": Format(json_records.recognises, json_records.read, json_records.write),
    "review": Format(review_sheet.recognises, review_sheet.read),
    "table": Format(term_contexts.recognises, term_contexts.read),
}


def read_format(collector: Collector, among: Iterable[str] = FORMATS) -> Corpus:
    """Read in the format that the user named, or else in the first that recognises the content."""
    name = collector.reading.format or next((n for n in among if FORMATS[n].recognises(collector)), None)
    if name is None:
        raise InputError(
            f"{name_of(collector.path)} is a folder with no brat, YEDDA or CCKS2017 files. Name the "
            "labelled files inside it. If one has texts and another their tags, join them first: "
            "`paste sentences.txt tags.txt > labelled.txt`."
        )
    if name not in FORMATS:
        raise InputError(f"There is no format {brief(name)}. Choose one of {', '.join(FORMATS)}.")
    FORMATS[name].read(collector)
    corpus = collector.finish()
    chosen = collector.chosen | ({"offsets": collector.reading.offsets} if collector.reading.offsets else {})
    choices = ", ".join(f"{role}: {field}" for role, field in chosen.items())
    corpus.understood.append(f"{name} ({choices})" if choices else name)
    return corpus
