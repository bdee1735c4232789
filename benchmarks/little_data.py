"""What a little labelled data, or none, does for a model. It prints the tables of docs/training.md.

python -m benchmarks.little_data TABLE [MODEL [PART]]

MODEL is the one to start from (starter). PART is test, or dev for choosing settings.
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import softlexicon
from datasets_scripts.records import Record
from datasets_scripts.splits import split_records
from modeling_softlexicon.tags import keep_longest
from softlexicon.evaluation.labels import relabel
from tokenization_lexicon.lexicon import Lexicon

from .corpora import data_folder
from .timing import print_header, print_row

DRAWS = range(5)
MARKED = ("手术", "药物")


def parts(corpus: str, part: str) -> tuple[list[Record], list[Record]]:
    """The records to draw from and those to score. CCKS2019's dev part is a fifth of its training records."""
    named = {name: each.records for name, each in softlexicon.load_named(corpus, data_folder()).items()}
    if part not in named:
        named["train"], named[part] = split_records(named["train"], (8, 2), 0)
    return named["train"], named[part]


def trained(data: list[Record] | None, scored: list[Record], **options: object) -> tuple[list[Record], float]:
    """Give a new model's predictions, and the CPU seconds that its training took."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        softlexicon.train(data, Path(folder, "model"), **options)
        seconds = time.process_time() - started
        return tagged(Path(folder, "model"), scored), seconds


def tagged(model: str | Path, records: list[Record]) -> list[Record]:
    return list(softlexicon.tag_records(softlexicon.load(model), records))


def f1(gold: list[Record], predicted: list[Record], labels: set[str] | None = None) -> float:
    """On these labels, or on all that the gold records have."""
    labels = labels or {entity["label"] for record in gold for entity in record["entities"]}
    return 100 * softlexicon.score(relabel(gold, only=labels), relabel(predicted, only=labels))["f1"]


def show(title: str, before: float, after: list[float], seconds: list[float]) -> None:
    each = ", ".join(f"{figure:.1f}" for figure in after)
    print_row(title, f"{before:.1f}", f"{mean(after):.1f}", each, f"{mean(seconds):.0f}")


def notes(model: str, part: str, draws: range = DRAWS, **settings: object) -> None:
    pool, scored = parts("ccks2019", part)
    runs = [
        trained(random.Random(draw).sample(pool, 30), scored, from_model=model, **settings) for draw in draws
    ]
    after = [f1(scored, predicted) for predicted, _ in runs]
    show("30 fully labelled notes", f1(scored, tagged(model, scored)), after, [time for _, time in runs])


def two_labels(model: str, part: str, draws: range = DRAWS, **settings: object) -> None:
    pool, scored = parts("ccks2019", part)
    drawn = [list(relabel(random.Random(draw).sample(pool, 30), only=MARKED)) for draw in draws]
    runs = [trained(data, scored, from_model=model, **settings) for data in drawn]
    others = {entity["label"] for record in scored for entity in record["entities"]} - set(MARKED)
    for title, labels in (("those two", set(MARKED)), ("the other four", others)):
        before, after = (
            f1(scored, tagged(model, scored), labels),
            [f1(scored, run, labels) for run, _ in runs],
        )
        show(f"30 notes with two labels marked: {title}", before, after, [time for _, time in runs])


def new_labels(model: str, part: str, draws: range = DRAWS, **settings: object) -> None:
    """Before is a model from scratch, on the first draw."""
    pool, scored = parts("cmedqaner", part)
    drawn = [random.Random(draw).sample(pool, 40) for draw in draws]
    runs = [trained(data, scored, from_model=model, **settings) for data in drawn]
    before, after = f1(scored, trained(drawn[0], scored)[0]), [f1(scored, predicted) for predicted, _ in runs]
    show("40 cMedQANER sentences, against no start", before, after, [time for _, time in runs])


def half_of_the_mentions(records: list[Record], draw: int) -> list[tuple[str, int, tuple[str]]]:
    labels = defaultdict[str, Counter[str]](Counter)
    for record in records:
        for entity in record["entities"]:
            labels[record["text"][entity["start"] : entity["end"]].strip()][entity["label"]] += 1
    words = sorted(filter(None, labels))
    return [
        (word, 0, (labels[word].most_common(1)[0][0],))
        for word in random.Random(draw).sample(words, len(words) // 2)
    ]


def looked_up(terms: list[tuple[str, int, tuple[str]]], records: list[Record]) -> list[Record]:
    lexicon, found = Lexicon(terms, fold_digits=False), []
    for record in records:
        spans = keep_longest(
            (start, end, lexicon.types_of(index)[0]) for start, end, index in lexicon.find(record["text"])
        )
        entities = [{"start": start, "end": end, "label": label} for start, end, label in spans]
        found.append({"text": record["text"], "entities": entities})
    return found


def no_labels(
    model: str, part: str, draws: range = range(1), corpus: str = "ccks2019", **settings: object
) -> None:
    """Before is longest-match lookup. The model `none` starts from scratch."""
    pool, scored = parts(corpus, part)
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder, "raw.jsonl")
        raw.write_text("".join(json.dumps({"text": record["text"]}) + "\n" for record in pool))
        for draw in draws:
            terms, start = half_of_the_mentions(pool, draw), None if model == "none" else model
            predicted, seconds = trained(
                None, scored, lexicon=terms, unlabeled=raw, from_model=start, **settings
            )
            before = f1(scored, looked_up(terms, scored))
            show(f"Lists, draw {draw + 1}, against lookup", before, [f1(scored, predicted)], [seconds])


TABLES = {table.__name__: table for table in (notes, two_labels, new_labels, no_labels)}


def main(table: str, model: str = "starter", part: str = "test") -> None:
    print_header("Data", "F1 before", "F1 after", "Each draw", "CPU seconds")
    TABLES[table](model, part)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4 or sys.argv[1] not in TABLES:
        raise SystemExit(f"{__doc__}\nTABLE is one of {', '.join(TABLES)}.")
    main(*sys.argv[1:])
