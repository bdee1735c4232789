"""Gather the predicted terms that no known list holds, for a person to review."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypedDict

from datasets_scripts.records import Element, Record
from modeling_softlexicon.rendering import as_read
from modeling_softlexicon.sentences import sentence_span
from softlexicon.terms.elements import ElementSplitter, format_elements
from softlexicon.terms.names import BREAKS, read_name, without
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH, TermLike

COLUMNS = ("word", "type", "count", "mean_score", "elements", "context")
CONTEXT_REACH = 40  # characters on each side of a term


class NewTerm(TypedDict):
    """A term under one entity label. Its spelling and context are those of its best-scoring mention."""

    word: str
    type: str
    count: int
    mean_score: float
    elements: list[Element]
    context: str


@dataclass(slots=True)
class _Tally:
    count: int = 0
    total_score: float = 0.0
    best_score: float = float("-inf")
    word: str = ""
    context: str = ""


def _key(word: str) -> str:
    """Width, case, spacing, markup and traditional forms make no new term; digits do."""
    return "".join(read_name(word).text.split())


def discover_terms(
    records: Iterable[Record],
    known: Iterable[TermLike] = (),
    labels: Collection[str] = (),
    splitter: ElementSplitter | None = None,
) -> list[NewTerm]:
    """List the entities of predicted records that are not in `known`, commonest first.

    `labels` keeps only those entity types. The records are read once, and memory grows only with the number
    of distinct terms. A mention too long to be a lexicon word is left out.
    """
    for name, value in (("known", known), ("labels", labels)):
        if isinstance(value, str):
            raise TypeError(f"Give `{name}` a list, not the string {value!r}.")
    known_keys = {_key(term if isinstance(term, str) else term[0]) for term in known}
    tallies: dict[tuple[str, str], _Tally] = {}
    for record in records:
        for entity in record["entities"]:
            if labels and entity["label"] not in labels:
                continue
            mention = record["text"][entity["start"] : entity["end"]]
            word = " ".join(without(as_read(mention), BREAKS).text.split())
            if not 0 < len(word) <= MAX_WORD_LENGTH or (key := _key(word)) in known_keys:
                continue
            tally, score = tallies.setdefault((key, entity["label"]), _Tally()), float(entity["score"])
            tally.count += 1
            tally.total_score += score
            if score > tally.best_score:
                tally.best_score, tally.word = score, word
                start, end = sentence_span(record["text"], entity["start"], entity["end"], CONTEXT_REACH)
                tally.context = record["text"][start:end].strip()
    all_elements = (splitter or ElementSplitter()).split_all(tally.word for tally in tallies.values())
    terms = [
        NewTerm(
            word=tally.word,
            type=label,
            count=tally.count,
            mean_score=tally.total_score / tally.count,
            elements=elements,
            context=tally.context,
        )
        for ((_, label), tally), elements in zip(tallies.items(), all_elements, strict=True)
    ]
    return sorted(terms, key=lambda term: (-term["count"], -term["mean_score"], term["word"], term["type"]))


def to_row(term: NewTerm) -> list[str | float]:
    """Give a term's cells, in the order of COLUMNS."""
    score, elements = round(term["mean_score"], 4), format_elements(term["elements"])
    return [term["word"], term["type"], term["count"], score, elements, term["context"]]
