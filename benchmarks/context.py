"""Measure `add_context` on given spans, and its speed.

SOFTLEXICON_DATA=DIR python -m benchmarks.context [FILE...]   # each FILE: more records with gold attributes

A third of each set, chosen by a checksum of the text, was held out while the rules were written.
"""

import json
import re
import sys
import time
import zlib
from pathlib import Path

from benchmarks.corpora import data_folder, notes
from datasets_scripts.records import Entity, Record
from softlexicon.context.attributes import add_context
from softlexicon.evaluation.scoring import score

TENDENCIES = {"": "present", "否定": "absent", "不确定": "possible"}
LABELS = ("症状", "解剖部位", "疾病和诊断", "手术", "药物", "实验室检验")
SPACING = 20  # characters for each entity in the test of speed


def read_cdee(folder: Path) -> list[Record]:
    """CHIP-CDEE has no offsets, so keep the findings whose name stands once in the text."""
    records: list[Record] = []
    for row in json.loads((folder / "CHIP-CDEE_train.json").read_text("utf-8-sig")):
        text, entities = row["text"], list[Entity]()
        for name in dict.fromkeys(event["core_name"] for event in row["event"]):
            tendencies = {event["tendency"].strip() for event in row["event"] if event["core_name"] == name}
            if name and text.count(name) == 1 and len(tendencies) == 1:
                start, gold = text.index(name), TENDENCIES[tendencies.pop()]
                entities.append(
                    {
                        "start": start,
                        "end": start + len(name),
                        "label": "症状",
                        "attributes": {"assertion": gold},
                    }
                )
        records.append({"text": text, "entities": entities})
    return records


def read_jsonl(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def part(records: list[Record], held_out: bool) -> list[Record]:
    return [record for record in records if (zlib.crc32(record["text"].encode()) % 3 == 0) == held_out]


def figures(gold: list[Record]) -> str:
    predicted = list(add_context(gold))
    rows = score(gold, predicted)["attributes"]
    shown = [f"{key} {row['accuracy']:.1%} of {row['gold']}" for key, row in rows.items()]
    by_value = rows["assertion"]["by_value"] if "assertion" in rows else {}
    for value in filter(by_value.__contains__, ("absent", "possible")):
        shown.append(f"F1 {value} {by_value[value]['f1']:.1%} of {by_value[value]['gold']}")
    whole = [
        all(found["attributes"].get(key, "") == value for key, value in wanted["attributes"].items())
        for pair in zip(gold, predicted, strict=True)
        for wanted, found in zip(pair[0]["entities"], pair[1]["entities"], strict=True)
    ]
    return "; ".join([*shown, f"all attributes {sum(whole) / len(whole):.1%} of {len(whole)}"])


def with_entities(text: str) -> Record:
    """Mark the last characters of a clause about every `SPACING` characters."""
    ends = re.finditer(rf"(?s).{{{SPACING - 7},}}?([一-鿿]{{2}})(?=[\W\d])", text)
    return {
        "text": text,
        "entities": [
            {"start": found.start(1), "end": found.end(1), "label": LABELS[number % len(LABELS)]}
            for number, found in enumerate(ends)
        ],
    }


def speed(texts: list[str]) -> str:
    records = list(map(with_entities, texts))
    characters, entities = sum(map(len, texts)), sum(len(record["entities"]) for record in records)
    started = time.process_time()
    for _ in add_context(records):
        pass
    rate = characters / (time.process_time() - started)
    return f"{rate:,.0f} characters a CPU second, with an entity in {characters / entities:.0f}"


def main(files: list[Path]) -> None:
    folder = data_folder() / "context"
    for name, records in (("CHIP-CDEE", read_cdee(folder)), ("Notes", read_jsonl(folder / "notes.jsonl"))):
        print(f"{name}, development: {figures(part(records, held_out=False))}")
        print(f"{name}, held out: {figures(part(records, held_out=True))}")
    for path in files:
        print(f"{path.name}: {figures(read_jsonl(path))}")
    texts = [text for text in notes(step=3) if "&lt;" not in text]
    print(f"Speed on {len(texts):,} notes: {speed(texts)}")
    print(f"Speed on one record of a million characters: {speed([''.join(texts)[:1_000_000]])}")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
