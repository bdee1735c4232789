"""The tagging table: one sentence, the test set, and ten times the text."""

from collections.abc import Callable
from functools import partial
from statistics import median

from . import corpora
from .timing import print_header, print_row, seconds

SENTENCE = "患者因急性胆囊炎入院，于全麻下行腹腔镜下胆囊切除术，术后予头孢呋辛抗感染，恢复可"  # 40 characters
ROUNDS = 5


def size(texts: list[str]) -> int:
    return sum(map(len, texts))


def texts_to_tag(test: list) -> tuple[list[str], list[str]]:
    """The test records' texts, and other notes of ten times their size."""
    texts, notes = [record["text"] for record in test], []
    room = 10 * size(texts)
    for note in reversed(corpora.notes()):
        if (room := room - len(note)) >= 0:
            notes.append(note)
    print(f"The test set has {size(texts):,} characters, and ten times the text has {size(notes):,}.")
    return texts, notes


def time_in_turn(systems: dict[str, Callable], test: list[str], notes: list[str]) -> dict[str, list[float]]:
    """The systems take turns, so that a slow spell of the machine falls on them all."""
    rounds = [
        [
            (seconds(partial(system, [SENTENCE]), 41), seconds(partial(system, test), 1))
            for system in systems.values()
        ]
        for _ in range(ROUNDS)
    ]
    return {
        title: [*map(median, zip(*times, strict=True)), seconds(partial(system, notes), 3)]
        for (title, system), *times in zip(systems.items(), *rounds, strict=True)
    }


def print_tagging(times: dict[str, list[float]], test: list[str], notes: list[str]) -> None:
    print_header("Tagging", "One sentence, ms", "Test set, characters a second", "Ten times the text")
    for title, row in times.items():
        figures = [
            f"{1000 * row[0]:.2f}",
            *(f"{size(texts) / each:,.0f}" for texts, each in zip((test, notes), row[1:], strict=False)),
        ]
        ratios = [usual / each for usual, each in zip(times["The usual build"], row, strict=False)]
        cells = [f"{figure} ({ratio:.3g}×)" for figure, ratio in zip(figures, ratios, strict=True)]
        print_row(title, *[*cells, ""][:3])
