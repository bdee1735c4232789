"""Does reviewing the texts of `predict --review` teach more than reviewing random ones?

SOFTLEXICON_DATA=DIR python -m benchmarks.review [MODEL]

CCKS2019's own labels stand in for the reviewer. Chosen notes are longer, so one control has as much text.
"""

import random
import sys
from itertools import accumulate
from statistics import mean

from benchmarks.little_data import f1, parts, tagged, trained
from benchmarks.timing import print_header, print_row
from datasets_scripts.records import Record
from softlexicon.annotation.choosing import choose_for_review

DRAWS, POOL, REVIEWED = 3, 300, 30


def characters(records: list[Record]) -> int:
    return sum(len(record["text"]) for record in records)


def choices(model: str, pool: list[Record]) -> dict[str, list[Record]]:
    gold = {record["text"]: record for record in pool}
    chosen = [gold[record["text"]] for record in choose_for_review(tagged(model, pool), REVIEWED)]
    totals = accumulate(len(record["text"]) for record in pool)
    return {
        f"{REVIEWED} random notes": pool[:REVIEWED],
        f"`--review {REVIEWED}`": chosen,
        "Random notes with as much text": pool[: sum(total <= characters(chosen) for total in totals)],
    }


if __name__ == "__main__":
    model = sys.argv[1] if sys.argv[1:] else "starter"
    train, scored = parts("ccks2019", "dev")
    draws = [choices(model, random.Random(draw).sample(train, POOL)) for draw in range(DRAWS)]
    print_header("Reviewed", "Characters", "F1", "By draw")
    print_row("Nothing", 0, f"{f1(scored, tagged(model, scored)):.1f}", "")
    for name in draws[0]:
        scores = [f1(scored, trained(draw[name], scored, from_model=model)[0]) for draw in draws]
        size = mean(characters(draw[name]) for draw in draws)
        print_row(name, f"{size:,.0f}", f"{mean(scores):.1f}", ", ".join(f"{each:.1f}" for each in scores))
