"""What labelled data holds, and what in it could spoil training or scores."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from statistics import median_low
from typing import TYPE_CHECKING, Any

from datasets_scripts.corpora.swap import count_swapped
from datasets_scripts.corpus import Corpus, samples_of
from datasets_scripts.quoting import visible
from datasets_scripts.records import Record
from modeling_softlexicon.tags import Span, keep_longest

if TYPE_CHECKING:
    from tokenization_lexicon.lexicon import Lexicon

RARE_LABEL = 10  # mentions

Report = dict[str, Any]


def check_splits(parts: Mapping[str, Corpus], lexicon: "Lexicon | None" = None) -> Report:
    """Describe named parts, such as train and dev, and how they relate. The result is plain JSON values."""
    texts = {name: {record["text"] for record in part.records} - {""} for name, part in parts.items()}
    mentions = Counter(mention for part in parts.values() for mention in _mentions(part.records))
    labels_of: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, label), count in mentions.most_common():
        labels_of[word][label] = count
    torn = [(word, labels) for word, labels in labels_of.items() if len(labels) > 1]
    torn.sort(key=lambda pair: max(pair[1].values()) - pair[1].total())
    report = {
        "parts": {name: _describe(part) for name, part in parts.items()},
        "shared_texts": [
            {"parts": [one, other], "texts": len(shared)}
            for one, other in combinations(parts, 2)
            if (shared := texts[one] & texts[other])
        ],
        "several_labels": {word: dict(labels) for word, labels in torn},
    }
    return report if lexicon is None else {**report, "coverage": _coverage(mentions, lexicon)}


def _mentions(records: Iterable[Record]) -> Iterator[tuple[str, str]]:
    for record in records:
        for entity in record["entities"]:
            yield record["text"][entity["start"] : entity["end"]], entity["label"]


def _lengths(texts: Iterable[str]) -> dict[str, int]:
    lengths = list(map(len, texts)) or [0]
    return {"shortest": min(lengths), "median": median_low(lengths), "longest": max(lengths)}


def _describe(corpus: Corpus) -> Report:
    records, mentions = corpus.records, list(_mentions(corpus.records))
    spans = [tuple((e["start"], e["end"], e["label"]) for e in record["entities"]) for record in records]
    texts = [record["text"] for record in records]
    labellings = Counter(text for text, _ in set(zip(texts, spans, strict=True)))
    overlapped, crossing = sum(len(own) - len(keep_longest(own)) for own in spans), sum(map(_crossing, spans))
    return {
        "read_as": corpus.understood,
        "samples": list(samples_of(records)),
        "records": len(records),
        "characters": sum(map(len, texts)),
        "mentions": len(mentions),
        "labels": dict(Counter(label for _, label in mentions).most_common()),
        "text_length": _lengths(texts),
        "mention_length": _lengths(word for word, _ in mentions),
        "without_mentions": sum(not own for own in spans),
        "overlapped": overlapped,
        "nested": overlapped - crossing,
        "crossing": crossing,
        "unreviewed": sum(end - start for record in records for start, end in record.get("unreviewed", ())),
        "edged_with_space": sum(word != word.strip() for word, _ in mentions),
        "repeated_texts": len(texts) - len(labellings),
        "labelled_differently": sum(count > 1 for count in labellings.values()),
        "swapped_texts": count_swapped(records),
        "notes": dict(corpus.notes),
    }


def _crossing(spans: Sequence[Span]) -> int:
    """Count the spans that no layer can hold: they cross a longer one, or give its place a second label."""
    count = 0
    while spans:
        outermost, inside = keep_longest(spans), []
        for start, end, label in spans:
            outer = outermost[bisect_right(outermost, start, key=lambda span: span[0]) - 1]
            if outer[0] <= start and end <= outer[1] and (start, end) != outer[:2]:
                inside.append((start, end, label))
        count += len(spans) - len(outermost) - len(inside)
        spans = inside
    return count


def _coverage(mentions: Counter[tuple[str, str]], lexicon: "Lexicon") -> Report:
    """By label: the share of mentions that are a word, and of their characters in words of two or more."""
    words = [word for word, _ in mentions]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    found = zip(mentions.items(), lexicon.indices_of(words).tolist(), lexicon.segment_all(words), strict=True)
    for ((word, label), count), index, pieces in found if words else ():
        inside = len(word) if index >= 0 else sum(p.end - p.start for p in pieces if p.end - p.start > 1)
        tallies[label].update(
            all=count, listed=count * (index >= 0), size=count * len(word), inside=count * inside
        )
    return {
        label: {"mentions": tally["listed"] / tally["all"], "characters": tally["inside"] / tally["size"]}
        for label, tally in tallies.items()
    }


def short_report(parts: Mapping[str, Corpus]) -> str:
    """Give a line a part, and a line for each repair or danger. It quotes no text, so a log may keep it."""
    report = check_splits(parts)
    sizes = [
        f"{name}: {part['records']:,} records, {part['mentions']:,} mentions, {len(part['labels'])} labels"
        for name, part in report["parts"].items()
    ]
    return "\n".join(map(visible, [*sizes, *findings(report)]))


def findings(report: Report) -> Iterator[str]:
    """Give a line for each repair or danger."""
    parts = report["parts"]
    for name, part in parts.items():
        counts = {
            **part["notes"],
            "spans that cross or repeat another (not learned, but scored)": part["crossing"],
            "texts that occur again with other labels": part["labelled_differently"],
        }
        yield from (f"{name}: {what}: {count:,}" for what, count in counts.items() if count)
        if "train" in parts and (unseen := [x for x in part["labels"] if x not in parts["train"]["labels"]]):
            yield f"{name}: labels that train lacks: {', '.join(unseen)}"
    if swapped := [f"{name} ({count:,})" for name, part in parts.items() if (count := part["swapped_texts"])]:
        yield (
            f"Texts in {', '.join(swapped)} have 上↔下, 左↔右 and 双↔两 swapped, as CCKS2019 was published "
            "(镜上 for 镜下). A model will learn these forms. For real use, restore them with "
            "--dataset ccks2019 --data-dir DIR, or with `softlexicon convert --unswap`."
        )
    for shared in report["shared_texts"]:
        yield f"{' and '.join(shared['parts'])}: texts in both, which inflate scores: {shared['texts']:,}"
    totals = label_totals(parts)
    if rare := [f"{label} ({count})" for label, count in totals.items() if count < RARE_LABEL]:
        yield f"Labels too rare to learn well, or misspelt: {', '.join(rare)}"
    if report["several_labels"]:
        yield f"Words under several labels: {len(report['several_labels']):,}"


def label_totals(parts: Report) -> Counter[str]:
    return sum((Counter(part["labels"]) for part in parts.values()), Counter())
