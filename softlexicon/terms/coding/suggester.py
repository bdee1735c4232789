"""Gives codes from the user's own table to the name of a procedure or a diagnosis."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from typing import TypedDict

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.quoting import brief
from datasets_scripts.records import Candidate, CodedPart
from datasets_scripts.term_lists.pairs import Pairs, read_examples
from softlexicon.terms.coding.aliases import own_aliases
from softlexicon.terms.coding.code_table import CodeTable, TableSource
from softlexicon.terms.coding.features import Describer
from softlexicon.terms.coding.history import History, coded_names
from softlexicon.terms.coding.learning import MOST_PARTS, LearnedRanker, learn
from softlexicon.terms.coding.matching import Matched, Matcher
from softlexicon.terms.coding.part_scoring import Match
from softlexicon.terms.coding.parts import require_short
from softlexicon.terms.coding.saving import Saved, is_saved, load_ranker, save_ranker
from softlexicon.terms.coding.wording import spelling
from softlexicon.terms.names import read_name

TEXT_BEFORE = 60  # characters before a mention that may hold its site
CHUNK = 256  # names coded at once
ENOUGH_TO_LEARN = 150  # different names
MIN_SIMILARITY, MIN_FURTHER_SIMILARITY = 0.45, 0.28  # of a part's best candidate, and of its others
MIN_CHANCE = 0.0005
CATEGORY_PLACE = 5  # the best candidate's category ranks no lower

logger = logging.getLogger(__name__)


class Coding(TypedDict):
    codes: list[Candidate]  # those that we would assign: one, several or none
    parts: list[CodedPart]


class CodeSuggester:
    """Codes names by their wording, and by what it learns from examples. A coder confirms the result.

    Args:
        table: a file of codes and names, `(code, name)` rows, or a file that `save` wrote.
        examples: a file of names that were coded before, or `(name, code)` rows. The table's name for
            a code may stand in for the code.
        aliases: a file of local names and their meanings, or `(alias, meaning)` rows.
    """

    def __init__(self, table: TableSource, examples: Pairs = (), aliases: Pairs = ()) -> None:
        given = read_examples(examples)
        saved = load_ranker(table) if is_saved(table) else None
        if saved and given:
            raise InputError(f"{table} has learned already. Give its code table and all the examples.")
        self._aliases = (saved.aliases if saved else []) + own_aliases(aliases)
        self.table = CodeTable(saved.table if saved else table)
        self._matcher = Matcher(self.table, self._aliases)
        self._history = History(self._matcher, saved.shares if saved else None)
        self._ranker = (
            LearnedRanker(Describer(self._matcher), saved.learned) if saved and saved.learned else None
        )
        if given:
            self._learn(coded_names(self.table, given))

    def _learn(self, coded: list[tuple[str, list[int]]]) -> None:
        self._history.remember(coded)
        distinct = {spelling(read_name(name).text): name for name, _ in coded}
        matched = self._matcher.match_all(list(distinct.values()))
        names = [name for name in matched if 0 < len(name.matches) <= MOST_PARTS]
        answers = [self._history.answer_to(name.name.text) for name in names]
        if len(names) < ENOUGH_TO_LEARN:
            self._history.remember_words(names, answers)
            logger.info(
                "Learning needs %d different names and the examples have %d. They are followed, and other "
                "scores are similarities, not probabilities.", ENOUGH_TO_LEARN, len(names),
            )  # fmt: skip
            return
        describer = Describer(self._matcher)
        self._ranker = LearnedRanker(describer, learn(describer, names, answers))

    def save(self, path: PathLike) -> None:
        """Write the table, the aliases and what was learned to a .safetensors file. It serves as a table."""
        learned = self._ranker.learned if self._ranker else None
        save_ranker(path, Saved(list(self.table.pairs), self._aliases, self._history.shares, learned))

    def knows(self, name: str) -> bool:
        """Tell whether the name is among the examples."""
        return bool(self._history.answer_to(read_name(name).text))

    def code(self, name: str, top: int = 5, before: str = "") -> Coding:
        """Give the name's codes, and its parts, each with its offsets and at most `top` candidates.

        `before` is the text just before a mention, where its site may stand.
        """
        return next(self.code_all([name], top, [before]))

    def code_all(
        self, names: Iterable[str], top: int = 5, before: Iterable[str] | None = None
    ) -> Iterator[Coding]:
        """Lazily give `code` of each name. Much faster than one call a name."""
        if isinstance(names, str):
            raise TypeError("Give a list of names, or call `code` or `suggest` for one.")
        if top < 1:
            raise InputError(f"`top` is {top}. Ask for at least 1 candidate.")
        pairs = zip(names, repeat("") if before is None else before, strict=before is not None)
        chunks = iter(lambda: list(islice(pairs, CHUNK)), [])
        return (coding for chunk in chunks for coding in self._code_chunk(chunk, top))

    def suggest(self, name: str, top: int = 5) -> list[CodedPart]:
        """Give only the parts of `code`."""
        return self.code(name, top)["parts"]

    def suggest_all(self, names: Iterable[str], top: int = 5) -> Iterator[list[CodedPart]]:
        """Lazily give `suggest` of each name."""
        return (coding["parts"] for coding in self.code_all(names, top))

    def _code_chunk(self, chunk: list[tuple[str, str]], top: int) -> Iterator[Coding]:
        names = [name for name, _ in chunk]
        for name in names:
            require_short(name, brief(name[:20]))
        found = list(self._matcher.match_all(names, [before[-TEXT_BEFORE:] for _, before in chunk]))
        if self._ranker:
            self._ranker.rescore(found)
        for name, matched in zip(names, found, strict=True):
            if self._history.shares and matched.matches:
                self._history.follow(matched)
            yield self._coding(name, matched, top)

    def _coding(self, name: str, matched: Matched, top: int) -> Coding:
        codes: dict[int, Candidate] = {}
        parts = []
        for match in matched.matches:
            for entry in match.assigned:
                codes.setdefault(entry, self._candidate(entry, match.scores[entry]))
            start, end = matched.name.reading.to_original(match.part.start, match.part.end)
            candidates = [self._candidate(*pair) for pair in self._ranked(match)[:top]]
            parts.append(CodedPart(text=name[start:end], start=start, end=end, candidates=candidates))
        return Coding(codes=list(codes.values()), parts=parts)

    def _ranked(self, match: Match) -> list[tuple[int, float]]:
        least = MIN_CHANCE if self._ranker else MIN_FURTHER_SIMILARITY
        ranked = sorted(
            (pair for pair in match.scores.items() if pair[1] >= least), key=lambda pair: (-pair[1], pair[0])
        )
        if self._ranker or not ranked:
            return ranked
        if ranked[0][1] < MIN_SIMILARITY and not match.assigned:
            return []
        # Where no detailed code fits, a coder falls back on the category, whose name is seldom a close match.
        category = self.table.category_of(ranked[0][0])
        if category is not None and category not in dict(ranked[:CATEGORY_PLACE]):
            displaced = [pair for pair in ranked[CATEGORY_PLACE - 1 :] if pair[0] != category]
            ranked[CATEGORY_PLACE - 1 :] = [(category, displaced[0][1] if displaced else least), *displaced]
        return ranked

    def _candidate(self, entry: int, score: float) -> Candidate:
        code, name = self.table.entries[entry]
        return Candidate(code=code, name=name, score=max(0.001, round(score, 3)))
