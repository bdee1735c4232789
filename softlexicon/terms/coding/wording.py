"""The vocabulary of coding: reads a name as canonical words, each with a role and with broader words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from softlexicon.terms.names import read_name
from tokenization_lexicon.lexicon import Lexicon

LATIN_RUN = re.compile(r"[a-z]+|[0-9]+")
# 下 in 腹腔镜下 and 引导下 is "under", and 胸12 in 胸12椎体 is a level of the spine.
UNDER = re.compile(r"(?<=镜|导|航|视)下(?![肢颌腔咽睑]|鼻甲)")
SPINAL_LEVEL = re.compile(r"([颈胸腰]|(?<![a-z])[ctl])[0-9][-0-9/、,ctls]*(?=[^0-9]{0,8}[椎髓])")
SPINE = {"颈": "颈椎", "胸": "胸椎", "腰": "腰椎", "c": "颈椎", "t": "胸椎", "l": "腰椎"}
WRITTEN_CODE = re.compile(r"\b[a-z]?[0-9]{2}\.[0-9x]{3,}")


class Role(Enum):
    """What a word tells of a procedure. Each but the last has a file of that name in `vocabulary/`."""

    SITE = "sites"
    ACTION = "actions"
    APPROACH = "approaches"
    FINDING = "findings"
    MEANS = "means"
    QUALIFIER = "qualifiers"
    DETAIL = "details"
    FILLER = "fillers"
    UNKNOWN = ""


class Stretch(NamedTuple):
    text: str
    words: list[str]  # what it stands for


def plain(text: str) -> str:
    """Fold width, case and Roman numerals. The length may change."""
    return unicodedata.normalize("NFKC", read_name(text).text).lower()


def spelling(text: str) -> str:
    """Reduce a name to what two writings of it share: no punctuation, and no final 术."""
    return "".join(filter(str.isalnum, plain(text))).removesuffix("术")


def vocabulary_lines(name: str, separator: str) -> Iterator[tuple[str, str]]:
    """Give what stands before and after the separator in each line of a bundled file."""
    text = (files("softlexicon.terms") / "vocabulary" / f"{name}.txt").read_text("utf-8")
    for line in text.splitlines():
        if line.strip() and not line.startswith("#"):
            before, _, after = line.rpartition(separator)
            yield before.strip(), after.strip()


class Wording:
    def __init__(self) -> None:
        self.roles: dict[str, Role] = {}
        self._parents: dict[str, list[str]] = {}
        self._spellings: dict[str, list[str]] = {}
        for role in list(Role)[:-1]:
            for broader, entries in vocabulary_lines(role.value, ":"):
                for variants in (entry.split("/") for entry in entries.split()):
                    self.roles[variants[0]] = role
                    self._parents.setdefault(variants[0], []).extend(broader.split())
                    self._spellings |= dict.fromkeys(variants, [] if role is Role.FILLER else variants[:1])
        for contractions, words in vocabulary_lines("wording", "="):
            self._spellings |= dict.fromkeys(contractions.split("/"), words.split())
        for site in [word for word, role in self.roles.items() if role is Role.SITE]:
            self.roles.setdefault(f"经{site}", Role.APPROACH)
        self._lexicon = Lexicon(list(self._spellings), fold_digits=False)
        self._stretches = [Stretch(word, self._spellings[word]) for word in self._lexicon.words]
        self._broader = {word: self._climb(word) for word in self._parents}

    def _climb(self, word: str) -> dict[str, int]:
        steps = {word: 0}
        for parent in self._parents.get(word, ()):
            for ancestor, distance in self._climb(parent).items():
                steps[ancestor] = min(distance + 1, steps.get(ancestor, distance + 1))
        return steps

    def role(self, word: str) -> Role:
        return self.roles.get(word, Role.UNKNOWN)

    def broader(self, word: str) -> dict[str, int]:
        """Give the word and all that it implies, each with the number of steps up to it."""
        return self._broader.get(word) or {word: 0}

    def implied(self, words: Iterable[str]) -> set[str]:
        return {ancestor for word in words for ancestor in self.broader(word)}

    def having(self, words: Iterable[str], *roles: Role) -> list[str]:
        return [word for word in words if self.role(word) in roles]

    def redundant(self, words: Iterable[str]) -> set[str]:
        """Give what the words imply within their own roles: beside 小梁, 眼 says nothing new."""
        return {
            ancestor
            for word in words
            for ancestor, steps in self.broader(word).items()
            if steps and self.role(ancestor) is self.role(word)
        }

    def related(self, first: str, second: str) -> bool:
        return first in self.broader(second) or second in self.broader(first)

    def read(self, text: str) -> list[str]:
        return self.words_of(self.cut(text))

    def words_of(self, stretches: Iterable[Stretch]) -> list[str]:
        """Give the canonical words in order, each once. 经 and a site become one approach."""
        words: list[str] = []
        for stretch in stretches:
            for word in stretch.words:
                if words and words[-1] == "经" and self.role(word) is Role.SITE:
                    words[-1] += word
                else:
                    words.append(word)
        return list(dict.fromkeys(words))

    def cut(self, text: str) -> list[Stretch]:
        return next(self.cut_all([text]))

    def cut_all(self, texts: Iterable[str]) -> Iterator[list[Stretch]]:
        """Cut each text, without its punctuation. An unknown character or Latin run is a word of its own."""
        tidied = [_tidy(text) for text in texts]
        for text, pieces in zip(tidied, self._lexicon.segment_all(tidied), strict=True):
            runs = dict(run.span() for run in LATIN_RUN.finditer(text))
            stretches, done = [], 0
            for start, end, index in pieces:
                if start < done and end <= done:
                    continue
                if start < done:  # the rest of a word that began inside a Latin run
                    start, index = done, -1
                elif runs.get(start, 0) > end:  # `ca` is no word in `cabg`
                    end, index = runs[start], -1
                done = end
                if index >= 0:
                    stretches.append(self._stretches[index])
                elif text[start:end].isalnum():
                    stretches.append(Stretch(text[start:end], [text[start:end]]))
            yield stretches


def _tidy(text: str) -> str:
    text = UNDER.sub(" ", WRITTEN_CODE.sub(" ", plain(text)))
    return SPINAL_LEVEL.sub(lambda level: SPINE[level[1]] + " ", text)


@cache
def bundled_wording() -> Wording:
    return Wording()
