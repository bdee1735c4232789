"""Self-contained HTML pages of predictions and of an evaluation."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, Any, NamedTuple, TypeVar

from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import open_output
from softlexicon.evaluation.scoring import Outcome, Records, Span, compare, line_up, score
from softlexicon.reports.marks import Mark, Run, cut_into_runs, hues_for, marks_of
from softlexicon.reports.templating import TEMPLATES
from softlexicon.reports.terminal import SUMMARY_ROWS

# A page lists this much and says what it left out. Its counts and scores cover everything.
MAX_ROWS = 20_000
MAX_CHARACTERS = 2_000_000
CONTEXT = 18  # characters shown on each side of an error
MAX_EXCERPT = 300

AnyRecord = TypeVar("AnyRecord", bound=Mapping[str, Any])


class Side(NamedTuple):
    """An error's excerpt under the gold or the predicted entities. `focus` is the span at fault."""

    runs: list[Run]
    focus: Span | None


class Mistake(NamedTuple):
    kind: str
    record: int
    gold: Side
    predicted: Side
    cut_before: bool
    cut_after: bool


def copy_to_page(
    records: Iterable[AnyRecord], path: PathLike, title: str = "", inputs: Iterable[PathLike] = ()
) -> Iterator[AnyRecord]:
    """Pass a stream of tagged records through, and write their page once it has run to its end.

    `path` may not be one of `inputs`. A stream that fails or is left unfinished leaves no file.
    """
    shown: list[tuple[str, list[Mark]]] = []
    labels, total, characters = Counter[str](), 0, 0
    with open_output(path, inputs) as stream:
        for record in records:
            marks = marks_of(record["entities"])
            if total < MAX_ROWS and characters < MAX_CHARACTERS:
                shown.append((record["text"], marks))
            labels.update(mark.label for mark in marks)
            total, characters = total + 1, characters + len(record["text"])
            yield record
        counts = {"labels": labels, "total": total, "characters": characters}
        _write(stream, "predictions.html", title=title, shown=shown, hues=hues_for(labels), **counts)


def write_predictions_page(records: Records, path: PathLike, title: str = "") -> None:
    """Write a page of the records' texts with their entities in colour."""
    for _ in copy_to_page(records, path, title):
        pass


def write_evaluation_page(
    gold_records: Records,
    predicted_records: Records,
    path: PathLike,
    seen: Records | None = None,
    title: str = "",
    inputs: Iterable[PathLike] = (),
) -> dict[str, Any]:
    """Write a page of the scores and of each error in its context. Return the result of `score`."""
    with open_output(path, inputs) as stream:  # first, so that a bad path is refused before lazy tagging runs
        gold, predicted = list(gold_records), list(predicted_records)
        scores = score(gold, predicted, seen)
        _write(
            stream,
            "evaluation.html",
            title=title,
            scores=scores,
            summary={name: scores[key] for key, name in SUMMARY_ROWS.items() if key in scores},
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
                    number,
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


def _write(stream: IO[str], template: str, **values: Any) -> None:
    stream.writelines(TEMPLATES.get_template(template).generate(values))
