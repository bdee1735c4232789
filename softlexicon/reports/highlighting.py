"""One text with its entities coloured, for a notebook or a terminal."""

import io
import sys
from collections.abc import Iterable, Mapping
from colorsys import hls_to_rgb
from dataclasses import dataclass

from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from datasets_scripts.quoting import visible
from datasets_scripts.records import Record
from softlexicon.reports.details import WORDS
from softlexicon.reports.marks import Mark, cut_into_runs, hues_for, marks_of
from softlexicon.reports.templating import TEMPLATES


@dataclass(frozen=True, repr=False)
class Highlight:
    """Shows in colour as the value of a notebook cell or through `rich.print`, and plain otherwise."""

    text: str
    marks: list[Mark]

    def _repr_html_(self) -> str:
        hues = hues_for(mark.label for mark in self.marks)
        template = TEMPLATES.get_template("notebook.html")
        return template.render(text=self.text, marks=self.marks, hues=hues, words=WORDS)

    def __rich__(self) -> Text:
        hues = hues_for(mark.label for mark in self.marks)
        shown = Text()
        for run in cut_into_runs(self.text, self.marks):
            shown.append(visible(run.text), run.inner and _style(run.inner, hues[run.inner.label]))
            for mark in run.ending:
                shown.append(_tag(mark), "bold" if mark.details.unusual else "dim")
        return shown

    def __repr__(self) -> str:
        return self.__rich__().plain


def highlight(text: str, entities: Iterable[Mapping[str, object]]) -> Highlight:
    """Colour the entities of a record, or those that a pipeline found in `text`."""
    return Highlight(text, marks_of(entities))


def print_highlighted(records: Iterable[Record]) -> None:
    """Print each record's text to the terminal with its entities in colour."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a GBK terminal lacks some characters
    console = Console(soft_wrap=True)
    for record in records:
        console.print(highlight(record["text"], record["entities"]))


def _tag(mark: Mark) -> str:
    score = [] if mark.score is None else [f"{mark.score:.2f}"]
    name = " ".join([mark.label, *score, *(WORDS[value] for value in mark.details.unusual)])
    return visible(f"[{' | '.join([name, *mark.details.figures])}]")


def _style(mark: Mark, hue: int) -> Style:
    """Underlined as well as coloured, so that the extent shows under NO_COLOR."""
    background = Color.from_rgb(*(255 * part for part in hls_to_rgb(hue / 360, 0.82, 0.85)))
    is_ruled_out = mark.details.assertion in ("absent", "declined")
    return Style(color="black", bgcolor=background, underline=True, strike=is_ruled_out)
