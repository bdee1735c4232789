"""Training a model further without losing what it knew."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from datasets_scripts.corpora.mixing import labels_of, leaving_unmarked
from datasets_scripts.records import Entity, Record
from modeling_softlexicon.tags import Span
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.loading import SoftLexiconPipeline
from softlexicon.evaluation.scoring import compare, spans_of
from softlexicon.training.examples import flags
from softlexicon.training.lookalikes import open_stretches
from softlexicon.training.nesting import Pair, SpanIndex, holds, nesting_pairs
from softlexicon.training.parts import Parts
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH, Lexicon

SURE = 0.6  # a prediction with a lower score is neither rehearsed nor unlearned
LEAST_LIKENESS = (
    0.3  # the share of a new label's mentions that an old label must find, to lend it its weights
)

logger = logging.getLogger(__name__)


class Start(NamedTuple):
    """The model that training starts from."""

    pipeline: SoftLexiconPipeline
    kept: list[str]  # its labels that the data does not mark
    likes: dict[str, str]  # for a new label, the old one that it starts as
    is_comparable: bool  # whether it knows a label that the result will have


def take_over(pipeline: SoftLexiconPipeline, parts: Parts, keep_labels: bool | None) -> tuple[Start, Parts]:
    """Settle the labels, and fill what the records leave unknown with what the model finds there."""
    marked, known = labels_of(parts.train), set(pipeline.model.crf.labels)
    shares_labels = not marked.isdisjoint(known)
    kept = sorted(known - marked) if (shares_labels if keep_labels is None else keep_labels) else []
    if kept:
        logger.info(
            f"The data does not mark {', '.join(kept)}, so the model keeps what it knows of these. "
            "--no-keep-labels drops them."
        )
    elif keep_labels is None and not shares_labels:
        logger.warning(
            "The data shares no label with the model, so it starts a new label set: "
            f"{', '.join(sorted(marked))}. --keep-labels adds them to the model's own."
        )
    elif dropped := sorted(known - marked):
        logger.info(f"These labels are dropped: {', '.join(dropped)}.")
    records, likes = leaving_unmarked(parts.train, kept), {}
    has_gaps = any(record.get("unreviewed") or record.get("unmarked_labels") for record in records)
    if has_gaps or marked - known:
        predicted = list(tag_records(pipeline, records))
        likes = {new: old for new, old in _likes(records, predicted).items() if new not in known}
        records = list(_rehearsed(records, predicted, known & marked.union(kept)))
    dev = leaving_unmarked(parts.dev, set(kept) - labels_of(parts.dev))
    return Start(pipeline, kept, likes, shares_labels or bool(kept)), replace(parts, train=records, dev=dev)


def _likes(records: list[Record], predicted: list[Record]) -> dict[str, str]:
    """For each label of the records, the model's label that most often lies on its mentions."""
    found_as = defaultdict[str, Counter[str]](Counter)
    for record, prediction in zip(records, predicted, strict=True):
        for _, gold, found in compare(record, prediction):
            if gold:
                found_as[gold.label][found.label if found else ""] += 1
    likes = {}
    for label, counts in found_as.items():
        like = max(sorted(counts.keys() - {""}), key=counts.__getitem__, default="")
        if like and counts[like] >= LEAST_LIKENESS * counts.total():
            likes[label] = like
    return likes


def _rehearsed(records: list[Record], predicted: list[Record], known: set[str]) -> Iterator[Record]:
    """Where nobody has looked, the model's own reading stands, entities and plain text alike.

    Without the plain text it would learn that anything may be an entity. What stays unknown is what it is
    unsure of, the words that the data marks elsewhere, and where a label that it lacks may lie.
    """
    pairs = nesting_pairs(records) | nesting_pairs(predicted)
    words = {record["text"][start:end] for record in records for start, end, _ in spans_of(record)}
    marked_words = Lexicon(sorted(word for word in words if len(word) <= MAX_WORD_LENGTH))
    still_open = open_stretches(records) if labels_of(records) - known else [[]] * len(records)
    for record, prediction, stretches in zip(records, predicted, still_open, strict=True):
        text, unmarked = record["text"], set(record.get("unmarked_labels", ()))
        unreviewed = flags(record.get("unreviewed", ()), len(text))
        unknown = [[start, end] for start, end, _ in marked_words.find(text) if unreviewed[start:end].all()]
        unknown += stretches
        entities, spans = list(record["entities"]), SpanIndex(spans_of(record))
        for entity in prediction["entities"]:
            start, end, label = entity["start"], entity["end"], entity["label"]
            is_open = label in unmarked or unreviewed[start:end].all()
            if not is_open or not _fits((start, end, label), spans, pairs):
                continue
            if label in known and entity["score"] >= SURE:
                entities.append(Entity(start=start, end=end, label=label))
            elif label in known:
                unknown.append([start, end])
        yield Record(
            text=text, entities=entities, unreviewed=unknown, unmarked_labels=sorted(unmarked - known)
        )


def _fits(span: Span, marked: SpanIndex, pairs: Collection[Pair]) -> bool:
    """A prediction may overlap a marked entity only by nesting in a way that has been seen."""
    return all(
        (holds(span, other) and (span[2], other[2]) in pairs)
        or (holds(other, span) and (other[2], span[2]) in pairs)
        for other in marked.overlapping(span)
    )
