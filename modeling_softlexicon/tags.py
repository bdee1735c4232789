"""Tags and spans in the BIO, BIOES, BMES and BILOU schemes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

Span = tuple[int, int, str]  # start, end (excluded), label

# The prefix of an entity's first, inner and last character, and of an entity of one character.
SCHEMES = {"BIO": "BIIB", "BIOES": "BIES", "BMES": "BMES", "BILOU": "BILU"}
OPENING = frozenset("BSU")
CLOSING = frozenset("ELSU")
PREFIXES = frozenset("".join(SCHEMES.values()))


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """Split `B-X` or `B_X` into prefix and label. `O` has the empty label."""
    if tag == "O":
        return "O", ""
    if len(tag) < 3 or tag[0] not in PREFIXES or tag[1] not in "-_":
        raise ValueError(f"{tag!r} is not a tag: use O, or B, I, M, E, S, L or U with a type, as in B-手术.")
    return tag[0], tag[2:]


def scheme_of(tags: Iterable[str]) -> str:
    """Name the simplest scheme that has every prefix in `tags`."""
    prefixes = {split_tag(tag)[0] for tag in tags} - {"O"}
    for scheme, own in SCHEMES.items():
        if prefixes <= set(own):
            return scheme
    raise ValueError(f"The prefixes {sorted(prefixes)} mix tag schemes: use one of {', '.join(SCHEMES)}.")


def tags_to_spans(tags: Iterable[str]) -> tuple[list[Span], int]:
    """Read the entities off a tag sequence, and count those that had to be repaired.

    An inner or last tag that continues nothing of its type opens an entity. An entity that lacks its last tag
    ends with its tags, which is a repair only where the sequence's scheme has last tags.
    """
    spans: list[Span] = []
    unopened, unclosed = set(), set()
    open_label, has_last_tags = None, False
    for position, tag in enumerate(tags):
        if tag == "O":
            open_label = None
            continue
        prefix, label = split_tag(tag)
        if label == open_label and prefix not in OPENING:
            spans[-1] = (spans[-1][0], position + 1, label)
        else:
            spans.append((position, position + 1, label))
            unclosed.add(len(spans))
            if prefix not in OPENING:
                unopened.add(len(spans))
        open_label = None if prefix in CLOSING else label
        if prefix in CLOSING:
            unclosed.remove(len(spans))
        has_last_tags |= prefix not in "BI"
    return spans, len(unopened | unclosed if has_last_tags else unopened)


def spans_to_tags(spans: Iterable[Span], length: int, scheme: str = "BIO") -> list[str]:
    """Write spans as one tag a character. Of spans that overlap, the longest stays."""
    spans = sorted(spans)
    if any(following[0] < span[1] for span, following in pairwise(spans)):
        spans = keep_longest(spans)
    first, inner, last, single = list(SCHEMES[scheme])
    tags = ["O"] * length
    for start, end, label in spans:
        prefixes = single if end - start == 1 else first + inner * (end - start - 2) + last
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def tag_names(labels: Iterable[str], scheme: str = "BIO") -> list[str]:
    """List a scheme's tags for these entity labels, `O` first."""
    return ["O", *(f"{prefix}-{label}" for label in labels for prefix in dict.fromkeys(SCHEMES[scheme]))]


def continue_words(label_ids: Iterable[int], names: Sequence[str]) -> list[str]:
    """Name each label id, where a negative id continues the word before it: `B-X, -100` is `B-X, I-X`."""
    tags = ["O"]
    for label_id in label_ids:
        if label_id >= 0:
            tags.append(names[label_id])
        elif tags[-1] == "O":
            tags.append("O")
        else:
            prefix, label = split_tag(tags[-1])
            tags[-1] = f"{'B' if prefix in OPENING else 'I'}-{label}"
            tags.append(f"{'E' if prefix in CLOSING else 'I'}-{label}")
    return tags[1:]


def keep_longest(spans: Iterable[Span]) -> list[Span]:
    """Of spans that overlap, keep the longest, then the earliest. The result is in text order."""
    kept: list[Span] = []
    taken: set[int] = set()
    for span in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        if taken.isdisjoint(positions := range(span[0], span[1])):
            taken.update(positions)
            kept.append(span)
    return sorted(kept)
