"""Data that marks only some of the labels: what it leaves unmarked says nothing about the others."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from datasets_scripts.corpus import Corpus
from datasets_scripts.records import Record


def labels_of(records: Iterable[Record]) -> set[str]:
    return {entity["label"] for record in records for entity in record["entities"]}


def leaving_unmarked(records: Iterable[Record], labels: Collection[str]) -> list[Record]:
    """Copy records, with the word that nobody looked for these labels in them."""
    if not labels:
        return list(records)
    return [
        {**record, "unmarked_labels": sorted({*labels, *record.get("unmarked_labels", ())})}
        for record in records
    ]


def mixed(parts: Mapping[str, Corpus], files: Corpus, name: str) -> dict[str, Corpus]:
    """Add files to the part `name` of a dataset. Each side leaves the other's own labels unmarked."""
    theirs = labels_of(record for part in parts.values() for record in part.records)
    ours = labels_of(files.records)
    whole = {key: _without(part, ours - theirs) for key, part in parts.items()}
    whole.setdefault(name, Corpus()).extend(_without(files, theirs - ours))
    return whole


def _without(corpus: Corpus, labels: set[str]) -> Corpus:
    copy = Corpus()
    copy.extend(corpus)
    copy.records = leaving_unmarked(corpus.records, labels)
    return copy


def answerable(gold: Iterable[Record], predicted: Iterable[Record]) -> Iterator[Record]:
    """Leave out the predictions that their gold record cannot judge."""
    for truth, record in zip(gold, predicted, strict=True):
        unmarked = truth.get("unmarked_labels", ())
        yield {**record, "entities": [each for each in record["entities"] if each["label"] not in unmarked]}
