"""The texts whose review would teach the model most."""

import heapq
from collections.abc import Iterable

from datasets_scripts.records import Record

SHORTLIST = 20  # texts held for each that is wanted

Term = tuple[str, str]  # a word and its label


def choose_for_review(records: Iterable[Record], count: int) -> list[Record]:
    """Take, one by one, the text with most doubt about terms that no text taken so far holds.

    So a hundred copies of one template count once. Memory is in proportion to `count`.
    """
    shortlist = _shortlist(records, SHORTLIST * count)
    doubts = list(map(_doubts, shortlist))
    queue = sorted((-sum(own.values()), number) for number, own in enumerate(doubts))
    chosen: list[Record] = []
    covered: set[Term] = set()
    while queue and len(chosen) < count:
        _, number = heapq.heappop(queue)
        gain = sum(doubt for term, doubt in doubts[number].items() if term not in covered)
        if queue and gain < -queue[0][0]:  # gains only fall, so a stale one is an upper bound
            heapq.heappush(queue, (-gain, number))
        else:
            chosen.append(shortlist[number])
            covered.update(doubts[number])
    return chosen


def _shortlist(records: Iterable[Record], size: int) -> list[Record]:
    """The most doubtful distinct texts, in their order."""
    heap: list[tuple[float, int, str]] = []
    held: dict[str, Record] = {}
    for number, record in enumerate(records):
        if (text := record["text"]).strip() and text not in held:
            held[text] = record
            heapq.heappush(heap, (sum(_doubts(record).values()), -number, text))
            if len(heap) > size:
                del held[heapq.heappop(heap)[2]]
    return list(held.values())


def _doubts(record: Record) -> dict[Term, float]:
    """For each term, the chance that its least certain mention is wrong."""
    doubts: dict[Term, float] = {}
    for entity in record["entities"]:
        term = record["text"][entity["start"] : entity["end"]], entity["label"]
        doubts[term] = max(doubts.get(term, 0.0), 1 - entity.get("score", 1.0))
    return doubts
