"""Self-contained HTML pages of predictions and of an evaluation."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, NamedTuple, cast

from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import open_output
from datasets_scripts.records import Record
from softlexicon.evaluation.rows import Scores
from softlexicon.evaluation.scoring import Outcome, Records, Span, compare, line_up, score
from softlexicon.reports.details import WORDS, Origin, origin_of
from softlexicon.reports.marks import Mark, Run, cut_into_runs, hues_for, marks_of
from softlexicon.reports.templating import TEMPLATES
from softlexicon.reports.terminal import summary_rows

# A page lists this much and says what it left out. Its counts and scores cover everything.
MAX_ROWS = 20_000
MAX_CHARACTERS = 2_000_000
CONTEXT = 18  # characters shown on each side of an error
MAX_EXCERPT = 300
FILTERED_DETAILS = ("assertion", "subject", "time", "section")


class Side(NamedTuple):
    """An error's excerpt under the gold or the predicted entities. `focus` is the span at fault."""

    runs: list[Run]
    focus: Span | None


class Mistake(NamedTuple):
    kind: str
    origin: Origin
    gold: Side
    predicted: Side
    cut_before: bool
    cut_after: bool


class _Listing:
    """The first records, and counts of them all by what can be filtered."""

    def __init__(self, key_columns: Sequence[str]) -> None:
        self.key_columns = key_columns
        self.shown: list[tuple[Origin, str, list[Mark]]] = []
        self.counts = {key: Counter[str]() for key in ("type", "column", *FILTERED_DETAILS)}
        self.total = self.characters = 0

    def add(self, record: Record) -> None:
        marks = marks_of(record["entities"])
        if self.total < MAX_ROWS and self.characters < MAX_CHARACTERS:
            self.shown.append((origin_of(record, self.total + 1, self.key_columns), record["text"], marks))
        self.total += 1
        self.characters += len(record["text"])
        if column := record.get("column"):
            self.counts["column"][str(column)] += len(marks)
        for mark in marks:
            self.counts["type"][mark.label] += 1
            for key in FILTERED_DETAILS:
                if value := getattr(mark.details, key):
                    self.counts[key][value] += 1


@contextmanager
def open_predictions_page(
    path: PathLike, title: str = "", key_columns: Sequence[str] = ()
) -> Iterator[Callable[[Record], None]]:
    """Give a function to call with each record. The page appears when the block ends without an error."""
    listing = _Listing(key_columns)
    with open_output(path) as stream:
        yield listing.add
        hues = hues_for(listing.counts["type"])
        _write(stream, "predictions.html", title=title, hues=hues, words=WORDS, **vars(listing))


def write_predictions_page(records: Records, path: PathLike, title: str = "") -> None:
    """Write a page of the records' texts with their entities in colour."""
    with open_predictions_page(path, title) as add:
        for record in records:
            add(cast(Record, record))


def write_evaluation_page(
    gold_records: Records,
    predicted_records: Records,
    path: PathLike,
    seen: Records | None = None,
    title: str = "",
    inputs: Iterable[PathLike] = (),
) -> Scores:
    """Write a page of the scores and of each error in its context. Return the result of `score`."""
    with open_output(path, inputs) as stream:  # first, so that a bad path is refused before lazy tagging runs
        gold, predicted = list(gold_records), list(predicted_records)
        scores = score(gold, predicted, seen)
        _write(
            stream,
            "evaluation.html",
            title=title,
            scores=scores,
            summary=summary_rows(scores),
            shown=list(islice(_mistakes(gold, predicted), MAX_ROWS)),
            total=sum(scores["errors"].values()),
            hues=hues_for(scores["by_type"]),
        )
    return scores


def _mistakes(gold_records: Records, predicted_records: Records) -> Iterator[Mistake]:
    for number, pair in enumerate(line_up(gold_records, predicted_records), 1):
        text = pair[0]["text"]
        gold, predicted = (sorted(marks_of(record["entities"]), key=_start) for record in pair)
        for outcome in compare(*pair):
            if outcome.kind != "correct":
                start, end = _excerpt(outcome, len(text))
                yield Mistake(
                    outcome.kind,
                    origin_of(pair[0], number),
                    _side(text, gold, outcome.gold, start, end),
                    _side(text, predicted, outcome.predicted, start, end),
                    cut_before=start > 0,
                    cut_after=end < len(text),
                )


def _excerpt(outcome: Outcome, length: int) -> tuple[int, int]:
    spans = [span for span in (outcome.gold, outcome.predicted) if span]
    start = max(min(span.start for span in spans) - CONTEXT, 0)
    return start, min(max(span.end for span in spans) + CONTEXT, start + MAX_EXCERPT, length)


def _side(text: str, marks: list[Mark], focus: Span | None, start: int, end: int) -> Side:
    near = marks[bisect_left(marks, start - MAX_EXCERPT, key=_start) : bisect_left(marks, end, key=_start)]
    return Side(list(cut_into_runs(text, near, start, end)), focus)


def _start(mark: Mark) -> int:
    return mark.start


def _write(stream: IO[str], template: str, **values: object) -> None:
    stream.writelines(TEMPLATES.get_template(template).generate(values))
