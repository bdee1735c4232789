"""Score a model by genre, with no training.

python -m benchmarks.starter [MODEL] [dev]

With `dev`, the textbooks and notes are training records of their corpora, on which settings may be chosen.
"""

import json
import sys

import softlexicon
from softlexicon import relabel

from .corpora import data_folder
from .timing import print_header, print_row

CLINICAL = ["疾病和诊断", "手术", "解剖部位", "药物", "影像检查", "实验室检验"]


def findings_inside(ner: softlexicon.SoftLexiconPipeline, step: int) -> float:
    """CHIP-CDEE names its findings without offsets, so one counts if a symptom or disease holds its name."""
    rows = json.loads((data_folder() / "context/CHIP-CDEE_train.json").read_bytes())[::step]
    inside = []
    for row, found in zip(rows, ner([row["text"] for row in rows]), strict=True):
        words = [entity["word"] for entity in found if entity["entity_group"] in ("症状", "疾病和诊断")]
        names = [event["core_name"] for event in row["event"] if event["core_name"] in row["text"]]
        inside += [any(name in word for word in words) for name in names]
    return sum(inside) / len(inside)


def main(model: str = "starter", part: str = "test") -> None:
    data, ner = data_folder(), softlexicon.load(model)
    journals = softlexicon.read_corpus(data / "journals/labelled.jsonl").records
    notes = softlexicon.load_named("ccks2019", data)
    if part == "dev":
        books = softlexicon.read_corpus(data / "cmeee/train_data.txt").records[::15]
        records = notes["train"].records[::5]
    else:
        books, records = softlexicon.read_corpus(data / "cmeee/CMeEE_dev.json").records, notes["test"].records
    books = list(relabel(books, {"dis": "疾病和诊断", "dru": "药物"}))
    rows = {
        "Journal abstracts: procedures": (journals, ["手术"]),
        "Journal abstracts: diseases": (journals, ["疾病和诊断"]),
        "Textbooks: diseases and drugs": (books, ["疾病和诊断", "药物"]),
        "Clinical notes: six labels": (records, CLINICAL),
    }
    print_header("Text", "P", "R", "F1", "By label")
    for title, (gold, labels) in rows.items():
        found = softlexicon.tag_records(ner, gold)
        scores = softlexicon.score(relabel(gold, only=labels), relabel(found, only=labels))
        by_label = ", ".join(f"{label} {100 * row['f1']:.1f}" for label, row in scores["by_type"].items())
        print_row(title, *(f"{100 * scores[key]:.1f}" for key in ("precision", "recall", "f1")), by_label)
    share = findings_inside(ner, 8 if part == "dev" else 1)
    print(f"\nCHIP-CDEE's findings inside a symptom or disease: {share:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
