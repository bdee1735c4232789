"""Rewords a name as a classification would: aliases first, then conventions."""

from collections.abc import Iterable
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.pairs import Pairs, read_aliases
from softlexicon.terms.coding.wording import Stretch, Wording, spelling, vocabulary_lines
from softlexicon.terms.names import read_name, read_names

MAX_ALIAS_LENGTH = 2000  # with its meaning


def own_aliases(source: Pairs) -> list[tuple[str, str]]:
    meanings: dict[str, tuple[str, str]] = {}
    for place, alias, meaning in read_aliases(source):
        if len(alias + meaning) > MAX_ALIAS_LENGTH:
            raise InputError(
                f"{place}: an alias and its meaning may have {MAX_ALIAS_LENGTH} characters. Shorten them."
            )
        if meanings.setdefault(spelling(read_name(alias).text), (alias, meaning))[1] != meaning:
            raise InputError(f"{place}: the alias {brief(alias)} already has another meaning. Keep one.")
    return list(meanings.values())


class Aliases:
    """The aliases of some bundled files, and the user's own. Later ones win."""

    def __init__(self, wording: Wording, files: Iterable[str], own: Iterable[tuple[str, str]] = ()) -> None:
        bundled = [
            (alias, meaning)
            for file in files
            for variants, meaning in vocabulary_lines(file, "=")
            for alias in variants.split("/")
        ]
        aliases, meanings = map(read_names, zip(*bundled, *own, strict=True))
        keys = ["".join(stretch.text for stretch in alias) for alias in wording.cut_all(aliases)]
        self._meanings = dict(zip(keys, wording.cut_all(meanings), strict=True))
        self._beginnings = {key[:end] for key in keys for end in range(1, len(key) + 1)}

    def expand(self, stretches: list[Stretch]) -> list[Stretch]:
        """Replace the longest aliases. Only whole words match, so 骨穿 is not found in 髂骨穿刺."""
        expanded, start = [], 0
        while start < len(stretches):
            key, meaning, after = "", None, start + 1
            for end in range(start, len(stretches)):
                key += stretches[end].text
                if key not in self._beginnings:
                    break
                if key in self._meanings:
                    meaning, after = self._meanings[key], end + 1
            if meaning:
                span = stretches[start].start, stretches[after - 1].end
                expanded += [Stretch(*span, stretch.text, stretch.words) for stretch in meaning]
            else:
                expanded.append(stretches[start])
            start = after
        return expanded


class Convention(NamedTuple):
    present: list[str]
    absent: list[str]
    replacement: list[str]


class Conventions:
    """Rules on a name's set of words; `vocabulary/conventions.txt` explains their form."""

    def __init__(self, wording: Wording, file: str) -> None:
        self._wording = wording
        self.rules = [
            Convention(
                [pattern for pattern in left.split() if not pattern.startswith("-")],
                [pattern[1:] for pattern in left.split() if pattern.startswith("-")],
                right.split(),
            )
            for left, right in vocabulary_lines(file, "=")
        ]

    def apply(self, words: list[str]) -> list[str]:
        matches = self._matches(words)
        for present, absent, replacement in self.rules:
            if present[0] in matches and matches.keys() >= set(present) and matches.keys().isdisjoint(absent):
                taken = {word for pattern in present for word in matches[pattern]}
                given = [word for pattern in replacement for word in matches.get(pattern, [pattern])]
                words = list(dict.fromkeys([*(word for word in words if word not in taken), *given]))
                matches = self._matches(words)
        return words

    def _matches(self, words: list[str]) -> dict[str, list[str]]:
        """Map each pattern that the words satisfy to the words that satisfy it."""
        matches = {word: [word] for word in words}
        for word in words:
            for ancestor in (word, *self._wording.kinds_above.get(word, ())):
                matches.setdefault(f"*{ancestor}", []).append(word)
        return matches
