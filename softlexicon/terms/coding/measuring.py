"""Scores a suggester on names whose codes are known."""

from collections.abc import Sequence
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.term_lists.pairs import Example
from softlexicon.terms.coding.suggester import CodeSuggester
from softlexicon.terms.coding.wording import spelling
from softlexicon.terms.names import read_name

CONFIDENT = 0.95
HELD_OUT = 5  # one name in so many


class CodingScores(NamedTuple):
    names: int
    among_examples: int  # names, which are simply followed
    not_in_table: int  # known codes, which count as missed
    accuracy: float  # shared codes over the larger of the two sets, averaged over the names
    precision: float
    recall: float
    f1: float
    confident_share: float  # of the assigned codes
    confident_precision: float

    def __str__(self) -> str:
        confident = f"{self.confident_share:.1%} of the codes"
        if self.confident_share:
            confident += f", and {self.confident_precision:.1%} of those are right"
        return (
            f"Names: {self.names:,}, of which {self.among_examples:,} are among the examples\n"
            f"Known codes that the table lacks, counted as missed: {self.not_in_table:,}\n"
            f"Accuracy: {self.accuracy:.1%}\n"
            f"Precision: {self.precision:.1%}, recall: {self.recall:.1%}, F1: {self.f1:.1%}\n"
            f"Scored {CONFIDENT} or more: {confident}"
        )


def hold_out(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Give the examples of four names in five to learn from, and those of the fifth to score on."""
    numbers: dict[str, int] = {}
    learning: list[Example] = []
    scoring: list[Example] = []
    for row, example in enumerate(examples):
        number = numbers.setdefault(spelling(read_name(example.name).text), row)
        (learning if number % HELD_OUT else scoring).append(example)
    return learning, scoring


def measure(suggester: CodeSuggester, examples: Sequence[Example]) -> CodingScores:
    """Each different name counts once, with every code that its rows give it."""
    table = suggester.table
    known: dict[str, set[str]] = {}
    lacking = set()
    by_name = any(not answer.isascii() for example in examples for answer in example.answers)
    for _, name, answers in examples:
        for answer in answers:
            for entry in table.find(answer):
                if entry is None:
                    lacking.add((name, answer))
                    known.setdefault(name, set()).add(answer)
                else:
                    known.setdefault(name, set()).add(
                        table.entries[entry].name if by_name else table.entries[entry].code
                    )
    total = sum(map(len, known.values()))
    if len(lacking) >= total / 2:
        raise InputError(
            f"The table lacks {len(lacking):,} of the {total:,} known codes. "
            "Give the table that they were coded with."
        )
    assigned: list[tuple[bool, float]] = []
    accuracy = 0.0
    for answers_of_name, coding in zip(known.values(), suggester.code_all(known, top=1), strict=True):
        scores = {code["name"] if by_name else code["code"]: code["score"] for code in coding["codes"]}
        assigned += [(answer in answers_of_name, score) for answer, score in scores.items()]
        accuracy += len(scores.keys() & answers_of_name) / max(len(scores), len(answers_of_name)) / len(known)
    right = sum(is_right for is_right, _ in assigned)
    confident = [is_right for is_right, score in assigned if score >= CONFIDENT]
    return CodingScores(
        names=len(known),
        among_examples=sum(map(suggester.knows, known)),
        not_in_table=len(lacking),
        accuracy=accuracy,
        precision=right / max(1, len(assigned)),
        recall=right / total,
        f1=2 * right / (len(assigned) + total),
        confident_share=len(confident) / max(1, len(assigned)),
        confident_precision=sum(confident) / max(1, len(confident)),
    )
