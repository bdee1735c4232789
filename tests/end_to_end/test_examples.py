import json
import runpy
import sys

import pytest
from datasets import Dataset

import softlexicon
from tests.support.common import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(EXAMPLES / name)
        return capsys.readouterr().out

    return run


def test_tag_with_auto_classes(python, checkpoint):
    printed = python(EXAMPLES / "tag_with_auto_classes.py", checkpoint).stdout
    assert "'word': '腹腔镜下胆囊切除术'" in printed
    assert "行/O 腹/B-手术 腔/I-手术" in printed


def test_fine_tune_with_trainer(run_example, checkpoint, tmp_path):
    printed = run_example("fine_tune_with_trainer.py", checkpoint, tmp_path)
    assert "'entity_group': 'PROCEDURE', 'word': '腹腔镜下胆囊切除术'" in printed


def test_from_notes_to_codes(run_example, checkpoint, tmp_path):
    printed = run_example("from_notes_to_codes.py", checkpoint, tmp_path)
    assert "腹腔镜下/App 胆囊/Ana 切除术/Lea" in printed
    assert "003 腹腔镜下胆囊切除术 planned" in printed and printed.count("A.01") == 1
    assert all(code in printed for code in ("A.01", "B.01", "B.02"))
    assert "全子宫+双附件切除术" in softlexicon.load(tmp_path).tokenizer.lexicon.words


def test_tag_in_shards_skips_finished_shards(run_example, checkpoint, tmp_path):
    Dataset.from_dict({"id": range(10_001), "text": ["好"] * 10_001}).to_parquet(tmp_path / "notes.parquet")
    arguments = "tag_in_shards.py", checkpoint, tmp_path / "notes.parquet", tmp_path / "tagged"
    assert run_example(*arguments, 1, 2).count("wrote") == 1
    assert run_example(*arguments).count("wrote") == 1
    lines = [
        line for path in sorted((tmp_path / "tagged").iterdir()) for line in path.read_bytes().splitlines()
    ]
    assert [json.loads(line)["id"] for line in lines] == list(range(10_001))


def test_spacy_component(run_example, checkpoint):
    rows = [line.split() for line in run_example("spacy_component.py", checkpoint).splitlines()]
    assert [(word, label, assertion) for word, label, _, assertion in rows] == [
        ("急性胆囊炎", "疾病和诊断", "present"),
        ("腹腔镜下胆囊切除术", "手术", "declined"),
    ]
