"""Many records from few: other mentions in the same sentences, and names composed from their elements."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from datasets_scripts.records import Entity, Record
from datasets_scripts.term_lists.words import Term
from modeling_softlexicon.tags import Span, keep_longest
from softlexicon.evaluation.scoring import spans_of

SWAPPED_SHARE = 0.55  # of a sentence's mentions
SITE, SWAPPED_SITE_SHARE = "解剖部位", 0.2  # where a site ends depends on its neighbours, so most stay
OWN_GENRE_SHARE = 0.45  # of the replacements; a genre has its own habits, such as short names in journals
INVENTED_SHARE = 0.4
ABBREVIATION = re.compile("[A-Z]{2,6}")
LONGEST_ELEMENT = 7


class Mention(NamedTuple):
    """An outermost entity, with the spans of itself and of those inside it, counted from its start."""

    word: str
    spans: tuple[Span, ...]

    @classmethod
    def flat(cls, word: str, label: str) -> "Mention":
        return cls(word, ((0, len(word), label),))


Pools = Mapping[str, Sequence[Mention]]  # by label


def outermost(record: Record) -> Iterator[tuple[Span, Mention]]:
    spans = sorted(spans_of(record))
    for start, end, label in keep_longest(spans):
        inside = tuple(
            (left - start, right - start, name) for left, right, name in spans if start <= left < end
        )
        yield (start, end, label), Mention(record["text"][start:end], inside)


def pools_of(records: Iterable[Record]) -> dict[str, list[Mention]]:
    """List each label's distinct mentions."""
    pools: dict[str, dict[Mention, None]] = defaultdict(dict)
    for record in records:
        for (_, _, label), mention in outermost(record):
            pools[label][mention] = None
    return {label: list(mentions) for label, mentions in pools.items()}


def composed_procedures(lexicon: Iterable[Term], count: int, chance: random.Random) -> Iterator[str]:
    """Join an approach, a site, a lesion or device, and an action. Most make no sense, but look right."""
    elements = defaultdict(list)
    for term in lexicon:
        for kind in term.types if len(term.word) <= LONGEST_ELEMENT else ():
            elements[kind].append(term.word)
    actions = [word for word in elements["Lea"] if word.endswith("术")]
    for _ in range(count):
        kinds = [
            kind
            for kind, share in (("App", 0.5), ("Ana", 0.9), ("Dis", 0.15), ("Equ", 0.12))
            if chance.random() < share
        ]
        name = "".join(chance.choice(elements[kind]) for kind in kinds) + chance.choice(actions)
        yield (
            name.removesuffix("术") if kinds and not name.endswith("手术") and chance.random() < 0.2 else name
        )


def varied(record: Record, own: Pools, others: Sequence[Pools], chance: random.Random) -> Record:
    """Replace some mentions, each from its `own` genre's pool or from one of the `others`.

    A mention that recurs is replaced alike. Some abbreviations are made up, entities or not, since only
    their context tells what an unknown one stands for.
    """

    def replacement(mention: Mention, label: str) -> Mention:
        if label == SITE:
            return chance.choice(own[label]) if chance.random() < SWAPPED_SITE_SHARE else mention
        if chance.random() >= SWAPPED_SHARE:
            return mention
        if ABBREVIATION.fullmatch(mention.word) and chance.random() < INVENTED_SHARE:
            return Mention.flat(_invented_abbreviation(chance), label)
        pools = [pools[label] for pools in others if pools.get(label)]
        is_own = not pools or chance.random() < OWN_GENRE_SHARE
        return chance.choice(own[label] if is_own else chance.choice(pools))

    def plain(text: str) -> str:
        return ABBREVIATION.sub(
            lambda found: _invented_abbreviation(chance) if chance.random() < INVENTED_SHARE else found[0],
            text,
        )

    text, entities, done, chosen = "", [], 0, {}
    for (start, end, label), mention in outermost(record):
        if mention not in chosen:
            chosen[mention] = replacement(mention, label)
        text += plain(record["text"][done:start])
        entities += _shifted(chosen[mention].spans, len(text))
        text, done = text + chosen[mention].word, end
    return Record(text=text + plain(record["text"][done:]), entities=entities)


def _invented_abbreviation(chance: random.Random) -> str:
    return "".join(chance.choices(ascii_uppercase, k=chance.randint(2, 5)))


def joined(records: Sequence[Record], chance: random.Random) -> Iterator[Record]:
    """Run one to three records together, as sentences stand in a paragraph."""
    first = 0
    while first < len(records):
        after, text, entities = first + chance.randint(1, 3), "", []
        for record in records[first:after]:
            entities += _shifted(sorted(spans_of(record)), len(text))
            text += record["text"] if record["text"][-1] in "。.？?！；;" else record["text"] + "\n"
        yield Record(text=text.removesuffix("\n"), entities=entities)
        first = after


def _shifted(spans: Iterable[Span], offset: int) -> list[Entity]:
    return [Entity(start=offset + start, end=offset + end, label=label) for start, end, label in spans]
