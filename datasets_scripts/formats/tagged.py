"""Tokens with tags: CoNLL files and `tokens` with `ner_tags`."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, at_line
from datasets_scripts.formats.collecting import DEFAULT_LABEL, Corpus, Mention
from datasets_scripts.quoting import brief
from modeling_softlexicon.tags import PREFIXES, split_tag, tags_to_spans

_SPACE = re.compile("[ \t]+")  # U+3000 and other spaces are tokens
_WITH_POSITION = re.compile("(\ufffd+|.)[0-9]+")  # Weibo's 的0


def add_tagged(corpus: Corpus, tokens: Sequence[str], tags: Sequence[str], where: str) -> None:
    """Join the tokens into a text, each tag spread over its token."""
    spans, repairs = tags_to_spans(tags)
    corpus.note("ill-formed tag sequences repaired", repairs)
    offsets = [0, *accumulate(map(len, tokens))]
    mentions = [Mention(offsets[start], offsets[end], label) for start, end, label in spans]
    corpus.add("".join(tokens), mentions, where)


def checked_tag(tag: str, label: str | None, where: str) -> str:
    """Refuse what is not a tag, and give a bare B or I its type."""
    if tag in PREFIXES:
        return f"{tag}-{label or DEFAULT_LABEL}"
    if not _is_tag(tag):
        raise InputError(
            f"{where}: {brief(tag)} is not a tag. Use O, or B, I, M, E, S, L or U with a type, as in B-手术."
        )
    return tag


def _is_tag(tag: str) -> bool:
    try:
        split_tag(tag)
    except ValueError:
        return tag in PREFIXES
    return True


def _token_and_tag(line: str) -> tuple[str, str | None]:
    """Take the first column and the last. The token may itself be a space or a tab."""
    line = line.rstrip()
    if "\t" in line[1:]:
        return line.split("\t")[0] or "\t", line.rpartition("\t")[2].strip()
    columns = _SPACE.split(line.lstrip(" \t"))
    if len(columns) > 1:
        return columns[0], columns[-1]
    return (" ", columns[0]) if line[0] in " \t" else (line, None)


def is_tag_line(line: str) -> bool:
    tag = _token_and_tag(line)[1]
    return line.startswith("-DOCSTART-") or (tag is not None and _is_tag(tag))


def read_conll(lines: Iterable[str], path: PathLike, label: str | None) -> Corpus:
    """Read a token and its tag a line, with a blank line between texts."""
    sentences: list[tuple[str, list[str], list[str]]] = []
    inside = False
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("-DOCSTART-"):
            inside = False
            continue
        where = at_line(path, number)
        token, tag = _token_and_tag(line)
        if tag is None:
            raise InputError(
                f"{where}: the token {brief(token)} has no tag. Add a space and its tag (O if it has none)."
            )
        if not inside:
            sentences.append((where, [], []))
            inside = True
        sentences[-1][1].append(token)
        sentences[-1][2].append(checked_tag(tag, label, where))

    corpus = Corpus()
    positioned = all(_WITH_POSITION.fullmatch(token) for _, tokens, _ in sentences for token in tokens)
    for where, tokens, tags in sentences:
        if positioned:
            corpus.note("position digits removed from tokens", len(tokens))
            tokens = [token[0] + token[1:].rstrip("0123456789") for token in tokens]
        add_tagged(corpus, tokens, tags, where)
    return corpus
