"""Scores as plain-text tables."""

from collections.abc import Mapping, Sequence
from typing import cast

from datasets_scripts.quoting import visible
from softlexicon.evaluation.rows import AttributeRow, Row, Scores
from softlexicon.evaluation.scoring import LONG_TERM
from softlexicon.reports.text_tables import format_table

# The parts of a result that are one row each, and their names for readers.
SUMMARY_ROWS = {
    "long_terms": f"Long terms ({LONG_TERM}+)",
    "seen": "Seen in training",
    "unseen": "Unseen",
    "relaxed": "Relaxed",
}
HEADINGS = ("", "Precision", "Recall", "F1", "Gold", "Predicted", "Correct")


def format_scores(scores: Scores) -> str:
    """Lay out the result of `score`, in percent."""
    by_length = {
        f"Length {band}": row for band, row in scores["by_length"].items() if row["gold"] or row["predicted"]
    }
    errors = ", ".join(f"{count:,} {kind}" for kind, count in scores["errors"].items())
    parts = [
        _table([{"Overall": scores, **summary_rows(scores)}, scores["by_type"], by_length]),
        f"Records: {scores['records']:,}. Errors: {errors}.",
    ]
    if "attributes" in scores:
        parts += _attribute_parts(scores["attributes"])
    return "\n\n".join(parts)


def summary_rows(scores: Mapping[str, object]) -> dict[str, Row]:
    return {name: cast(Row, scores[key]) for key, name in SUMMARY_ROWS.items() if key in scores}


def _attribute_parts(attributes: Mapping[str, AttributeRow]) -> list[str]:
    lines = [
        f"  {visible(key)}: {100 * row['accuracy']:.2f}% right ({row['correct']:,} of {row['gold']:,})"
        for key, row in attributes.items()
    ]
    parts = ["\n".join(["Attributes of the correct spans:", *lines])]
    sections = [
        {f"{key} = {value}": row for value, row in attribute["by_value"].items()}
        for key, attribute in attributes.items()
    ]
    return [*parts, _table(sections)] if any(sections) else parts


def _table(sections: Sequence[Mapping[str, Row]]) -> str:
    lines: list[list[str]] = []
    for section in filter(None, sections):
        if lines:
            lines.append([])
        for name, row in section.items():
            rates = (f"{100 * rate:.2f}" for rate in (row["precision"], row["recall"], row["f1"]))
            counts = (f"{count:,}" for count in (row["gold"], row["predicted"], row["correct"]))
            lines.append([name, *rates, *counts])
    return format_table(HEADINGS, lines)
