"""The vocabulary of coding: reads a name as canonical words, each with a role and with broader words."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from tokenization_lexicon.lexicon import Lexicon

LATIN_RUN = re.compile(r"[a-z]+|[0-9]+")
# 下 in 腹腔镜下 and 引导下 is "under", and 胸12 in 胸12椎体 is a level of the spine.
UNDER = re.compile(r"(?<=镜|导|航|视)下(?![肢颌腔咽睑]|鼻甲)")
SPINAL_LEVEL = re.compile(r"([颈胸腰]|(?<![a-z])[ctl])[0-9][-0-9/、,.ctls]*(?=[^0-9]{0,8}[椎髓])")
SPINE = {"颈": "颈椎", "胸": "胸椎", "腰": "腰椎", "c": "颈椎", "t": "胸椎", "l": "腰椎"}
# A code that was typed beside a name, a landmark and a tumour's stage are no words of it.
ASIDES = re.compile(
    r"\b[a-z]?[0-9]{2}\.[0-9x]{3,}|距(?:肛门|肛缘|肛|门齿)"
    r"|(?<![a-z])[ycpr]{0,2}t(?:[0-4x]|is)[a-d]? ?n[0-3x][a-c]?(?: ?m[01xo][a-c]?)?"
)
ROMAN_NUMERALS = str.maketrans("ⅰⅱⅲⅳⅴⅵⅶⅷⅸ", "123456789")
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Role(StrEnum):
    """What a word tells. Each but the last has a file of that name in `vocabulary/`."""

    SITE = "sites"
    ACTION = "actions"
    APPROACH = "approaches"
    FINDING = "findings"
    CONDITION = "conditions"
    MEANS = "means"
    QUALIFIER = "qualifiers"
    DETAIL = "details"
    FILLER = "fillers"
    UNKNOWN = ""


HEADS = (Role.FINDING, Role.CONDITION)  # what a diagnosis is a case of
# Sites, but no organs.
TISSUES = {"骨", "关节", "软组织", "神经", "血管", "动脉", "静脉", "淋巴", "皮肤", "皮下"}


class Stretch(NamedTuple):
    start: int
    end: int
    text: str
    words: list[str]  # what it stands for


def spelling(text: str) -> str:
    """Reduce what `read_name` gave to what two writings of it share: no punctuation, and no final 术."""
    return NOT_ALPHANUMERIC.sub("", text).translate(ROMAN_NUMERALS).removesuffix("术")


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
        self._lexicon = Lexicon(
            [(word, self._frequency(word)) for word in self._spellings], fold_digits=False
        )
        self._broader = {word: self._climb(word) for word in self._parents}
        self.kinds_above = {  # a word's broader words of its own role
            word: [above for above in self.having(broader, self.roles[word]) if above != word]
            for word, broader in self._broader.items()
        }

    def _frequency(self, spelled: str) -> int:
        """Settle ties between cuts: 泪腺|癌 before 泪|腺癌, and 转移|术后 before 转移术|后."""
        is_organ = len(spelled) > 1 and bool(self.having(self._spellings[spelled], Role.SITE))
        return 12 if is_organ or spelled == "术后" else 10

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
        role_of, unknown = self.roles.get, Role.UNKNOWN
        return [word for word in words if role_of(word, unknown) in roles]

    def redundant(self, words: Iterable[str]) -> set[str]:
        """Give what the words imply within their own roles: beside 小梁, 眼 says nothing new."""
        return {ancestor for word in words for ancestor in self.kinds_above.get(word, ())}

    def related(self, first: str, second: str) -> bool:
        return first in self.broader(second) or second in self.broader(first)

    def read(self, text: str) -> list[str]:
        return self.words_of(self.cut(text))

    def words_of(self, stretches: Iterable[Stretch]) -> list[str]:
        """Give the canonical words in order, each once.

        经 and a site become one approach, 非 joins the word that it denies, and 高血压病 is 高血压.
        """
        words: list[str] = []
        for stretch in stretches:
            for word in stretch.words:
                if (words and words[-1] == "经" and self.role(word) is Role.SITE) or (
                    words and words[-1] == "非"
                ):
                    words[-1] += word
                elif not (word == "病" and words and self.role(words[-1]) in HEADS):
                    words.append(word)
        return list(dict.fromkeys(words))

    def cut(self, text: str) -> list[Stretch]:
        return next(self.cut_all([text]))

    def cut_all(self, texts: Iterable[str]) -> Iterator[list[Stretch]]:
        """Cut texts that `read_name` gave. An unknown character or Latin run is a word of its own."""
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
                done, piece = end, text[start:end]
                if index >= 0 or piece.isalnum():
                    stretches.append(Stretch(start, end, piece, self._spellings.get(piece, [piece])))
            yield stretches


def _tidy(text: str) -> str:
    """Keep the length, so that offsets hold."""
    text = ASIDES.sub(lambda aside: " " * len(aside[0]), UNDER.sub(" ", text))
    text = SPINAL_LEVEL.sub(lambda level: SPINE[level[1]].ljust(len(level[0])), text)
    return text.translate(ROMAN_NUMERALS)


@cache
def bundled_wording() -> Wording:
    return Wording()
