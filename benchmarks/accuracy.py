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
from softlexicon.evaluation.scoring import spans_of
from softlexicon.training.nesting import holds
from softlexicon.training.recipes import DEFAULT_ENCODER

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


def default(work: Path) -> Rows:
    """CCKS2019 as published, with no option but the preset."""
    for preset in ("default", "fast"):
        data = corpora.parts("ccks2019")
        options = {"dataset_name": "ccks2019-published", "preset": preset}
        yield (
            f"`{preset}`",
            [measure(work / f"{preset}-{seed}", data, seed=seed, **options) for seed in SEEDS],
        )


def distilled(work: Path) -> Rows:
    """A `--distill` run for each student. Both train the same teachers."""
    data, teacher = corpora.parts("ccks2019"), work / "bert-taught"
    common = {
        "distill": True,
        "unlabeled": corpora.swapped_notes(work, step=6),
        "dataset_name": "ccks2019-published",
    }
    yield "`--distill`", [measure(work / "distilled", data, save_teacher=teacher, **common)]
    yield "`--distill --preset fast`", [measure(work / "distilled-fast", data, preset="fast", **common)]
    yield "Their BERT", [measure(teacher, data)]


def on_corpus(work: Path, corpus: str, **options: Any) -> list[Scores]:
    """The small corpora whose scores move most get three seeds."""
    data, seeds = corpora.parts(corpus), SEEDS if corpus in ("resume", "weibo") else SEEDS[:1]
    return [
        measure(work / f"{corpus}-{seed}", data, dataset_name=corpus, seed=seed, **options) for seed in seeds
    ]


def others(work: Path) -> Rows:
    for corpus in ("cmedqaner", "resume", "cmeee", "weibo"):
        yield corpus, on_corpus(work, corpus)


def bert_characters(work: Path) -> Rows:
    vectors = {"characters": f"hf:{DEFAULT_ENCODER}"}
    for corpus in ("cmedqaner", "resume", "weibo"):
        yield corpus, on_corpus(work / "bert-characters", corpus, vectors=vectors)


def nested(work: Path) -> Rows:
    """CMeEE-V2's 5,000 sentences: every fifth is scored, and the rest are trained on."""
    records = softlexicon.read_corpus(corpora.data_folder() / "cmeee/CMeEE-V2_dev.json").records
    train, test = [record for number, record in enumerate(records) if number % 5], records[::5]
    scores = measure(work / "nested", [train, None, test])
    inner = found = 0
    for gold, predicted in zip(
        test, softlexicon.tag_records(softlexicon.load(work / "nested"), test), strict=True
    ):
        spans = spans_of(gold)
        held = {one for one in spans if any(holds(other, one) for other in spans)}
        inner, found = inner + len(held), found + len(held & spans_of(predicted))
    yield f"CMeEE-V2, with {found / inner:.1%} of inner mentions", [scores]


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


TABLES = {
    table.__name__: table
    for table in (default, distilled, others, bert_characters, nested, surgical_terms, self_attention)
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
