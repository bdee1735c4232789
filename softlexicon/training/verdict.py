"""Whether training further helped."""

import logging

from softlexicon.annotation.tagging import tag_records
from softlexicon.evaluation.labels import relabel
from softlexicon.evaluation.scoring import score
from softlexicon.training import processes
from softlexicon.training.fitting import Fitted, Stage, score_on
from softlexicon.training.parts import Parts

logger = logging.getLogger(__name__)


def better_of(stage: Stage, trained: Fitted, parts: Parts) -> Fitted:
    """Give the trained model, or the starting one, untouched, if training did not beat it."""
    start = stage.start
    if not start or not start.is_comparable or not parts.has_true_dev:
        return trained
    before = score_on(parts.dev, start.pipeline)
    gain = trained.scores["f1"] - before["f1"]
    lines = [
        f"Dev F1 was {100 * before['f1']:.2f} before training, and is {100 * trained.scores['f1']:.2f} after."
    ]
    for label, row in trained.scores["by_type"].items():
        if row["gold"]:
            old_f1 = before["by_type"][label]["f1"]
            lines.append(f"  {label}: {100 * old_f1:.2f} -> {100 * row['f1']:.2f} ({row['gold']:,} mentions)")
    if start.kept:
        old, new = (
            relabel(tag_records(each, parts.dev), only=start.kept)
            for each in (start.pipeline, trained.pipeline)
        )
        if (agreement := score(old, new))["gold"]:
            lines.append(
                "On the kept labels, it agrees with the starting model at F1 "
                f"{100 * agreement['f1']:.2f} ({agreement['gold']:,} mentions)."
            )
    is_beaten = gain + parts.slack > 0 or not parts.dev_mentions
    can_stay = set(start.pipeline.model.crf.labels) <= set(trained.pipeline.model.crf.labels)
    keeps_start = stage.recipe.keep_better_start and can_stay and not is_beaten
    if keeps_start:
        lines.append(
            "No epoch beat the starting model, so it is kept as it was, with no new label or word. "
            "Check the labels, or add --set keep_better_start=false."
        )
    elif gain <= 0 and is_beaten:
        lines.append(
            "So small a dev set cannot tell the two apart, and the trained one is kept. Score both on more."
        )
    if processes.is_first():
        logger.log(logging.INFO if gain > 0 else logging.WARNING, "\n".join(lines))
    return Fitted(start.pipeline, before, 0) if keeps_start else trained
