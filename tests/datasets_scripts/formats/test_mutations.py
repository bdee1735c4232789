"""A damaged file gives records or an InputError, and nothing else."""

import json
import os
import random
import shutil
import zipfile
from contextlib import suppress
from copy import deepcopy

import openpyxl
import pytest

from datasets_scripts.corpus import Reading, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.formats.registry import FORMATS
from datasets_scripts.formats.writing import write_records
from tests.support.common import INPUTS

ROUNDS = int(os.environ.get("SOFTLEXICON_FUZZ_ROUNDS", "12"))
SAMPLES = sorted([*(INPUTS / "labelled").iterdir(), *(INPUTS / "from-the-field" / "labelled").iterdir()])
VALUES = [None, True, -1, 0, 2.5, 10**30, "", "肝", "3", "O", [], {}, [[]], [None], [1, 2], ["a"], {"a": {}}]
PIECES = [*' \t\n\r,"|-/#<>[]{}0O9;²', "|||", "B-", "9" * 5000, "\x00", "𠮷", "reject", "accept"]


def mutated_value(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.2:
        return deepcopy(chance.choice(VALUES))
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.2:
        del value[key]
    else:
        value[key] = mutated_value(value[key], chance)
    return value


def mutated(content, chance):
    """Change a JSON value, or else some bytes or characters."""
    with suppress(ValueError):
        if chance.random() < 0.8:
            document = content if content.startswith(b"[") else b"[%s]" % b",".join(content.splitlines())
            return json.dumps(mutated_value(json.loads(document), chance)).encode()
    as_text = chance.random() < 0.9 and not content.startswith(b"PK")
    text = content.decode("utf-8" if as_text else "ascii", "surrogateescape")
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.choice([0, 1, 1, 5, len(text)]) :]
    return text.encode("utf-8", "surrogateescape")


def check_mutations(path, folder):
    chance = random.Random(path.name)
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    for _ in range(ROUNDS):
        file = chance.choice(files)
        whole = file.read_bytes()
        file.write_bytes(mutated(whole, chance))
        reading = Reading(format=chance.choice([None] * 40 + list(FORMATS)))
        try:
            records = read_corpus(path, reading=reading).detailed
        except InputError:
            records = []
        assert all(0 <= e["start"] < e["end"] <= len(r["text"]) for r in records for e in r["entities"])
        write_records(records, folder / "written.csv")
        file.write_bytes(whole)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_mutated_sample(sample, tmp_path):
    (shutil.copytree if sample.is_dir() else shutil.copy)(sample, tmp_path / sample.name)
    check_mutations(tmp_path / sample.name, tmp_path)


def detailed_records():
    records = read_corpus(INPUTS / "labelled" / "expected.jsonl").records[:2]
    codes = [{"code": "K81", "name": "胆囊炎", "score": 0.5}]
    parts = [{"text": "胆囊炎", "candidates": codes}]
    records[0]["entities"][0] |= {"attributes": {"cues": []}, "codes": codes, "parts": parts, "score": 1}
    records[0]["unreviewed"] = [[0, 2]]
    return records


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.zip", "a.jsonl"])
def test_a_mutated_file_of_ours(name, tmp_path):
    if name == "a.zip":
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(INPUTS / "labelled" / "doccano_label.jsonl", "all.jsonl")
    else:
        write_records(detailed_records(), tmp_path / name)
    check_mutations(tmp_path / name, tmp_path)


def test_a_workbook_with_any_values_in_its_cells(tmp_path):
    chance = random.Random(0)
    write_records(detailed_records(), tmp_path / "a.xlsx")
    for _ in range(ROUNDS):
        workbook = openpyxl.load_workbook(tmp_path / "a.xlsx")
        cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
        for cell in chance.sample(cells, 3):
            if str(cell.value).startswith("{"):
                cell.value = json.dumps(mutated_value(json.loads(cell.value), chance))
            else:
                cell.value = chance.choice([None, -1, 0, 2, 99, 2.5, "胃", "accept", "reject", "1 of 2"])
        workbook.save(tmp_path / "b.xlsx")
        with suppress(InputError):
            assert all("text" in record for record in read_corpus(tmp_path / "b.xlsx").records)
