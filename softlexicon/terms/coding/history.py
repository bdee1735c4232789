"""The names that the user has coded before, which are always followed."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.pairs import Example
from softlexicon.terms.coding.code_table import MORPHOLOGY, CodeTable
from softlexicon.terms.coding.matching import Matched, Matcher
from softlexicon.terms.coding.part_scoring import INEXACT, Match
from softlexicon.terms.coding.parts import require_short
from softlexicon.terms.coding.units import SIDES
from softlexicon.terms.coding.wording import Role, spelling
from softlexicon.terms.names import read_name

UNCLEAR = 0.6  # a similarity

Shares = dict[int, float]  # for each entry, the share of a name's examples that have it

logger = logging.getLogger(__name__)


def coded_names(table: CodeTable, examples: Sequence[Example]) -> list[tuple[str, list[int]]]:
    """Give each example's name and entries. Codes that the table lacks are counted and skipped."""
    coded, lacking, total = [], [], 0
    for place, name, answers in examples:
        require_short(name, place)
        found = [(answer, entry) for answer in answers for entry in table.find(answer)]
        lacking += [(place, answer) for answer, entry in found if entry is None]
        total += len(found)
        entries = [entry for _, entry in found if entry is not None]
        if entries and spelling(read_name(name).text):
            coded.append((name, list(dict.fromkeys(entries))))
    if lacking:
        place, answer = lacking[0]
        count = f"{len(lacking):,} of the examples' {total:,} codes"
        if len(lacking) > total / 2:
            raise InputError(
                f"{place}: {brief(answer)} is neither a code nor a name in the code table, which lacks "
                f"{count}. Give the table that they were coded with. If Excel has turned codes into numbers "
                "(00.0100 into 0.01), import the original with Data > From Text and the code column "
                "set to Text."
            )
        logger.warning(
            "Skipped %s, which the table lacks. The first is %s (%s).", count, brief(answer), place
        )
    return coded


class History:
    """Keyed by digests, so that a saved ranker spells out none of the names."""

    def __init__(self, matcher: Matcher, shares: dict[str, Shares] | None = None) -> None:
        self._matcher = matcher
        self.shares = shares or {}

    def remember(self, coded: Iterable[tuple[str, list[int]]]) -> None:
        """By their very text, and by their spelling."""
        texts = [(read_name(name).text.strip(), entries) for name, entries in coded]
        self.shares |= self._counted((key, entries) for text, entries in texts for key in _keys(text))

    def remember_words(self, names: Iterable[Matched], answers: Iterable[Shares]) -> None:
        """Let an example hold for other writings of its words and for the other side, if none differs."""
        keyed: list[tuple[str, list[int]]] = []
        for (_, matches, _), entries in zip(names, answers, strict=True):
            by_part: dict[str, list[int]] = {}
            for entry in entries:
                nearest = self._nearest(matches, entry)
                if SIDES.isdisjoint(self._matcher.rows[entry].words) and _stands_open(nearest, matches):
                    by_part.setdefault(_words_key(nearest), []).append(entry)
            keyed += by_part.items()
        counted = self._counted(keyed)
        self.shares |= {key: shares for key, shares in counted.items() if min(shares.values()) == 1}

    def answer_to(self, text: str) -> Shares:
        return next(filter(None, map(self.shares.get, _keys(text.strip()))), {})

    def follow(self, matched: Matched) -> None:
        """Assign what an example gives the whole name, or else each part that is coded on its own."""
        name, matches, lent = matched
        if (answer := self.answer_to(name.text)) and not self._is_for_another_site(answer, lent):
            owners = {entry: self._nearest(matches, entry) for entry in answer}
            for match in matches:
                match.assign({entry: share for entry, share in answer.items() if owners[entry] is match})
            return
        for match in (match for match in matches if not match.is_combined):
            text = name.text[match.part.start : match.part.end]
            answer = self.answer_to(text)
            if not answer and _stands_open(match, matches):
                answer = self.shares.get(_words_key(match), {})
            if answer and set(answer) != set(match.assigned) and not self._is_for_another_site(answer, lent):
                match.assign({entry: INEXACT * share for entry, share in answer.items()})

    def _counted(self, keyed: Iterable[tuple[str, list[int]]]) -> dict[str, Shares]:
        """Keep the usual codes of a name that has had several. A site and a morphology are no rivals."""
        cases: dict[str, list[list[int]]] = {}
        for key, entries in keyed:
            cases.setdefault(key, []).append(entries)
        shares = {}
        for key, answers in cases.items():
            counts = Counter(entry for entries in answers for entry in entries)
            kinds = {entry: bool(MORPHOLOGY.match(self._matcher.rows[entry].code)) for entry in counts}
            totals = Counter(kind for entries in answers for kind in {kinds[entry] for entry in entries})
            most = max(counts.values())
            usual = {
                entry: count for entry, count in counts.items() if count == most or 2 * count > len(answers)
            }
            shares[key] = {entry: count / totals[kinds[entry]] for entry, count in usual.items()}
        return shares

    def _nearest(self, matches: list[Match], entry: int) -> Match:
        stated, implied = self._matcher.rows[entry].words.keys(), self._matcher.wording.implied
        return max(
            matches, key=lambda match: len(implied(match.reworded) & stated) + match.scores.get(entry, 0)
        )

    def _is_for_another_site(self, answer: Shares, lent: list[str]) -> bool:
        """After (胃窦), 腺癌 is not the name that the examples code as a rectum's, or with no site."""
        wording = self._matcher.wording
        sites = [
            site for entry in answer for site in wording.having(self._matcher.rows[entry].words, Role.SITE)
        ]
        return bool(lent) and not any(wording.related(ours, theirs) for ours in lent for theirs in sites)


def _stands_open(match: Match, matches: list[Match]) -> bool:
    """Which code belongs to which part is a guess, too weak to overrule a clear wording."""
    return len(matches) == 1 or all(match.scores[entry] < UNCLEAR for entry in match.assigned)


def _keys(text: str) -> list[str]:
    return [_digest(f"text {text}"), _digest(f"spelling {spelling(text)}")]


def _words_key(match: Match) -> str:
    words = {"单侧" if word in SIDES else word for word in match.reworded + match.part.context}
    return _digest(f"words {sorted(words)}")


def _digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()
