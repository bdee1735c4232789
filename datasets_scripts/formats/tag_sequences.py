"""Tokens with a tag each, as a text with its mentions."""

import re
from functools import lru_cache
from itertools import accumulate

from datasets_scripts.errors import InputError
from datasets_scripts.formats.collecting import DEFAULT_LABEL, Collector, Mention
from datasets_scripts.quoting import brief
from modeling_softlexicon.tags import PREFIXES, tags_to_spans

_SEPARATOR = re.compile("[ \t\x02]+")  # U+3000 and other spaces are tokens


@lru_cache(maxsize=4096)
def standard_tag(tag: str, label: str | None = None) -> str | None:
    """Spell `B_手术` and `手术-B` as `B-手术`, and give a bare B its type. What is no tag gives None."""
    if tag in ("O", "o", "0"):
        return "O"
    if tag in PREFIXES:
        return f"{tag}-{label or DEFAULT_LABEL}"
    if len(tag) > 2 and tag[0] in PREFIXES and tag[1] in "-_":
        return f"{tag[0]}-{tag[2:]}"
    if len(tag) > 2 and tag[-1] in PREFIXES and tag[-2] in "-_":
        return f"{tag[-1]}-{tag[:-2]}"
    return None


def checked_tag(tag: object, label: str | None, where: str) -> str:
    if isinstance(tag, int):
        raise InputError(
            f"{where}: the tags are numbers and nothing names them. "
            'Write tags such as "B-手术", or use a Dataset whose tags are a ClassLabel.'
        )
    if standard := standard_tag(str(tag), label):
        return standard
    raise InputError(
        f"{where}: {brief(tag)} is not a tag. Use O, or B, I, M, E, S, L or U with a type, as in B-手术."
    )


def split_tokens(tokens: str) -> list[str]:
    return _SEPARATOR.split(tokens.strip(" \t\r\n"))


def is_tag_sequence(tags: object, typed: bool = False) -> bool:
    """Tell tags, in a list or with spaces between them. With `typed`, one must have a type."""
    tags = split_tokens(tags) if isinstance(tags, str) and (not typed or " " in tags) else tags
    if not isinstance(tags, list | tuple) or not tags or not isinstance(tags[0], str):
        return False
    known = [tag for tag in tags if isinstance(tag, str) and standard_tag(tag)]
    return 2 * len(known) > len(tags) and (not typed or ("O" in known and any(tag[1:] for tag in known)))


def tagged_text(tokens: object, tags: object, collector: Collector, where: str) -> tuple[str, list[Mention]]:
    """Join the tokens, each tag spread over its token. A string has a tag for each character or word."""
    tags = split_tokens(tags) if isinstance(tags, str) else tags
    if not isinstance(tokens, str | list) or not isinstance(tags, list | tuple):
        raise InputError(f"{where}: the tokens {brief(tokens)} are not a list. Mend the record.")
    if isinstance(tokens, str):
        readings = (tokens, tokens.strip(), split_tokens(tokens))
        tokens = next((each for each in readings if len(each) == len(tags)), tokens)
    if len(tokens) != len(tags):
        raise InputError(f"{where}: {len(tokens)} tokens have {len(tags)} tags. Give each token one tag.")
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{where}: a token is not a string. Put every token in quotes.")
    spans, repairs = tags_to_spans(checked_tag(tag, collector.reading.label, where) for tag in tags)
    collector.note("ill-formed tag sequences repaired", repairs)
    offsets = [0, *accumulate(map(len, tokens))]
    return "".join(tokens), [Mention(offsets[start], offsets[end], label) for start, end, label in spans]
