"""The benchmarks run, on a few made-up records in the place of the public data."""

import importlib
import json
import pkgutil

import pytest

import benchmarks
import softlexicon
from benchmarks import accuracy, added_words, epochs, exported_text, tagging
from tests.support.common import SMALL


@pytest.fixture
def labelled(records, tmp_path):
    softlexicon.write_records(records[::10], tmp_path / "labelled.jsonl")
    return str(tmp_path / "labelled.jsonl")


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(benchmarks.__path__)])
def test_each_module_imports_and_says_what_it_is(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__


def test_an_accuracy_row(records, tmp_path):
    data = [records[:40], records[40:50], records[50:60]]
    scores = accuracy.measure(tmp_path / "model", data, epochs=1, default_lexicon="none", **SMALL)
    assert json.loads((tmp_path / "model.json").read_bytes()) == scores
    assert scores["gold"] == sum(len(record["entities"]) for record in data[2])
    assert len(accuracy.cells(scores)) == 6


def test_the_speed_tables_against_the_usual_build(ner, records, capsys, monkeypatch):
    monkeypatch.setattr(tagging, "ROUNDS", 1)
    usual, texts = epochs.compare_epochs({}, ner, records[:20]), [record["text"] for record in records[:20]]
    tagging.print_tagging(
        tagging.time_in_turn({"The usual build": usual.tag, "Ours": ner}, texts, texts), texts, texts
    )
    assert capsys.readouterr().out.count("×") == 6


def test_exported_text_costs_under_a_point_and_lists_stay_apart(checkpoint, labelled, capsys):
    exported_text.main(checkpoint, labelled)
    rows = dict(line.split(" | ")[:2] for line in capsys.readouterr().out.splitlines() if " | " in line)
    assert all(float(rows[f"| {title}"]) > float(rows["| As it is"]) - 1 for title in exported_text.EXPORTS)
    assert rows["| Bare"] == rows["| Under a heading"] == "0.0%"


def test_added_words(checkpoint, labelled, capsys):
    added_words.main(checkpoint, labelled)
    assert "Recovered" in capsys.readouterr().out
