"""Print one table of docs/accuracy.md, training whatever the work folder lacks. A stopped run goes on.

python -m benchmarks.accuracy TABLE WORK_FOLDER
"""

import json
import logging
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import softlexicon
from datasets_scripts.splits import split_records

from . import corpora

Scores = dict[str, Any]
Rows = Iterator[tuple[str, list[Scores]]]

# The papers' presets run for up to 100 epochs. These tables stop early, and freeze BERT.
SHORT = {"epochs": 8, "patience": 2}
SEEDS = (42, 43, 44)


def measure(folder: Path, data: list, **options: Any) -> Scores:
    """Train on `data`, which is train, dev and test, and score the test part. Both happen once."""
    train, dev, test = data
    saved = folder.with_name(f"{folder.name}.json")
    if not saved.exists():
        started = time.process_time()
        if not folder.exists():
            softlexicon.train(train, folder, dev, resume=True, **options)
        minutes = (time.process_time() - started) / 60
        scores = softlexicon.score(test, softlexicon.tag_records(softlexicon.load(folder), test))
        saved.write_text(json.dumps(scores | {"cpu_minutes": minutes}))
    return json.loads(saved.read_text())


def on_ccks(folder: Path, lexicon: str = "both", **options: Any) -> Scores:
    """CCKS2019 as published, with the term lists swapped to suit."""
    terms = {"lexicon": corpora.swapped_terms(lexicon), "default_lexicon": "none"}
    return measure(folder, corpora.parts("ccks2019"), dataset_name="ccks2019-published", **terms | options)


def default_run(work: Path, seed: int) -> Scores:
    return on_ccks(work / f"default-{seed}", unlabeled=corpora.swapped_notes(work), seed=seed)


def taught_run(work: Path, name: str, teachers: list[str], **options: Any) -> Scores:
    notes = corpora.swapped_notes(work, step=6)
    return on_ccks(work / name, unlabeled=notes, teachers=[work / each for each in teachers], **options)


def default(work: Path) -> Rows:
    yield "Default, with term lists and notes", [default_run(work, seed) for seed in SEEDS]


def bert(work: Path) -> Rows:
    yield "`bert`", [on_ccks(work / "bert", preset="bert")]


def distilled(work: Path) -> Rows:
    """The default models teach BERT, which then teaches a default model."""
    yield from default(work)
    teachers = [f"default-{seed}" for seed in SEEDS]
    yield "`bert`, taught by those", [taught_run(work, "bert-taught", teachers, preset="bert", epochs=3)]
    yield "Default, distilled from that", [taught_run(work, "distilled", ["bert-taught"])]


def others(work: Path) -> Rows:
    for corpus in ("resume", "weibo", "cmedqaner", "cmeee"):
        yield corpus, [measure(work / corpus, corpora.parts(corpus), dataset_name=corpus)]


def surgical_terms(work: Path) -> Rows:
    """Tables 5 and 6 of the surgical-terms paper."""
    runs = [
        (preset, kind)
        for preset in ("ssbc", "bichar-ssbc", "bert-ssbc")
        for kind in ("general", "both", "medical")
    ]
    for preset, kind in [*runs, ("bert-bilstm-crf", "general")]:
        scores = on_ccks(work / f"{preset}-{kind}", kind, preset=preset, freeze_encoder=True, **SHORT)
        yield f"`{preset}`, {kind}", [scores]


def self_attention(work: Path) -> Rows:
    """The ten rows of the self-attention paper, on its 8:1:1 split of the training records."""
    inputs = {
        "characters": {"use_characters": True, "segment_words": "none"},
        "words": {"segment_words": "words"},
        "fused": {},
        "fused, not pretrained": {"pretrain_vectors": False},
    }
    rows = [
        (kind, encoder) for kind in ("characters", "words") for encoder in ("lstm", "attention", "parallel")
    ]
    rows += [
        (kind, encoder) for encoder in ("series", "parallel") for kind in ("fused, not pretrained", "fused")
    ]
    data = split_records(corpora.parts("ccks2019")[0], (8, 1, 1), 42)
    common = {
        "preset": "mhsa-bilstm-crf",
        "lexicon": corpora.swapped_terms(),
        "default_lexicon": "none",
    } | SHORT
    for number, (kind, encoder) in enumerate(rows, 1):
        scores = measure(work / f"row-{number}", data, sequence_encoder=encoder, **common | inputs[kind])
        yield f"{number}. {kind}; {encoder}", [scores]


def starter(work: Path) -> Rows:
    test = softlexicon.load_named("ccks2019", corpora.data_folder())["test"].records
    data = [softlexicon.starter_corpus(), None, test]
    yield "Starter model on restored CCKS2019", [measure(work / "starter", data, dataset_name="starter")]


TABLES = {
    table.__name__: table
    for table in (default, bert, distilled, others, surgical_terms, self_attention, starter)
}


def cells(scores: Scores) -> list[float | None]:
    procedures = scores["by_type"].get("手术") or scores["by_type"].get("pro")
    rates = [scores["precision"], scores["recall"], scores["f1"], scores["long_terms"]["f1"]]
    return [100 * rate for rate in rates] + [procedures and 100 * procedures["f1"], scores["cpu_minutes"]]


def main(table: str, work: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("softlexicon").setLevel(logging.INFO)
    Path(work).mkdir(parents=True, exist_ok=True)
    print(
        "| Model | P | R | F1 | Long terms | Procedures | CPU minutes | F1 of each run |\n" + "|---" * 8 + "|"
    )
    for title, runs in TABLES[table](Path(work)):
        means = [
            "" if None in column else f"{mean(column):.2f}" for column in zip(*map(cells, runs), strict=True)
        ]
        each = ", ".join(f"{100 * run['f1']:.2f}" for run in runs)
        print("|", " | ".join([title, *means, each]), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in TABLES:
        raise SystemExit(f"{__doc__}\nTABLE is one of {', '.join(TABLES)}.")
    main(*sys.argv[1:])
