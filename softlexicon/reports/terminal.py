"""Scores as a plain-text table."""

from collections.abc import Mapping
from typing import Any

from rich.cells import cell_len

from datasets_scripts.quoting import visible
from softlexicon.evaluation.scoring import LONG_TERM

# The parts of a result that are one row each, and their names for readers.
SUMMARY_ROWS = {
    "long_terms": f"Long terms ({LONG_TERM}+)",
    "seen": "Seen in training",
    "unseen": "Unseen",
    "relaxed": "Relaxed",
}


def format_scores(scores: Mapping[str, Any]) -> str:
    """Lay out the result of `score`, in percent, with columns that line up under Chinese names."""
    sections = [
        {"Overall": scores, **{name: scores[key] for key, name in SUMMARY_ROWS.items() if key in scores}},
        scores["by_type"],
        {
            f"Length {band}": row
            for band, row in scores["by_length"].items()
            if row["gold"] or row["predicted"]
        },
    ]
    width = max(cell_len(visible(name)) for section in sections for name in section)

    def line(name: str, *cells: str) -> str:
        return name + " " * (width - cell_len(name)) + "".join(f" {cell:>10}" for cell in cells)

    lines = [line("", "Precision", "Recall", "F1", "Gold", "Predicted", "Correct")]
    for section in filter(None, sections):
        for name, row in section.items():
            rates = (f"{100 * row[key]:.2f}" for key in ("precision", "recall", "f1"))
            counts = (f"{row[key]:,}" for key in ("gold", "predicted", "correct"))
            lines.append(line(visible(name), *rates, *counts))
        lines.append("")
    errors = ", ".join(f"{count:,} {kind}" for kind, count in scores["errors"].items())
    return "\n".join([*lines, f"Records: {scores['records']:,}. Errors: {errors}."])
