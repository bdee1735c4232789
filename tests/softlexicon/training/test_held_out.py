"""Dev and test text stays out of a model, and `evaluate` scores what it did not learn."""

import json
import shutil

import pytest

import softlexicon
from datasets_scripts.splits import Split, deal
from softlexicon.training.raw_text import sample, unlabeled_texts
from tests.support.common import INPUTS
from tests.support.training import QUICK_OPTIONS

FIELD = INPUTS / "from-the-field" / "training"
MARKED = FIELD / "marked.jsonl"
NOTE = "主诉：腹痛\n行膽囊切除術。恢复好。"


@pytest.mark.parametrize(
    "copies",
    [
        [NOTE],
        NOTE.split("\n"),
        [NOTE.replace("\n", " ")],
        [NOTE.replace("\n", "\r\n")],
        [NOTE.replace("\n", "<br>")],
        ["主诉:腹痛", "行胆囊切除术。", "恢复好。"],
    ],
)
def test_no_form_of_a_held_out_note_enters_as_raw_text(copies, tmp_path):
    path = tmp_path / "raw.jsonl"
    path.write_text("\n".join(json.dumps({"text": text}) for text in [*copies, "甲。恢复好。乙。", "丙"]))
    assert list(unlabeled_texts(path, labelled=["丙"], held_out=[NOTE])) == ["甲。乙。"]


def test_a_sample_is_about_as_large_as_asked():
    texts = [f"{number:010}" for number in range(2000)]
    assert len(sample(texts, 5000)) == pytest.approx(500, abs=60)
    assert sample(texts, 10**6) == texts


def test_a_split_is_held_out_and_remembered(command, tmp_path):
    model, records = tmp_path / "model", softlexicon.read_corpus(MARKED).records
    options = "--split=8:1:1", "--seed=1", "--settings", FIELD / "seed.toml", "--unlabeled", MARKED
    command("train", MARKED, "-o", model, *options, *QUICK_OPTIONS)
    parts = deal(records, Split.parse("8:1:1", 1))
    vocabulary = softlexicon.load(model).tokenizer.vocabulary
    marks = set(vocabulary.fold_text("".join(record["text"][-2] for record in records)))
    learned = set(vocabulary.fold_text("".join(record["text"][-2] for record in parts["train"])))
    assert marks.intersection(vocabulary.characters) == learned != marks

    softlexicon.write_records(
        [*records[::-1], parts["train"][0] | {"text": "患者0号行阑尾切除术。"}], tmp_path / "more.jsonl"
    )
    page = tmp_path / "page.html"
    command("evaluate", model, tmp_path / "more.jsonl", "--split=8:1:1", "--html", page)
    scored = json.loads(command("evaluate", model, MARKED, "--split=8:1:1", "--json"))
    assert scored["records"] == len(parts["test"]) != len(deal(records, Split.parse("8:1:1", 42))["test"])
    assert not any(record["text"][-2] in page.read_text("utf-8") for record in parts["train"])
    for other in ("--split=8:1:1", "--seed=2"), ("--split=5:1:4",):
        assert "--split 8:1:1 --seed 1" in command("evaluate", model, MARKED, *other, fails=True)

    old = shutil.copytree(model, tmp_path / "old")
    (old / "config.json").write_text(json.dumps({"format_version": 1}))
    assert "dealt records another way" in command("evaluate", old, MARKED, "--split=8:1:1", fails=True)


def test_typed_options_win_over_a_settings_file_and_defaults_lose(command, monkeypatch, tmp_path):
    calls, path = [], tmp_path / "settings.toml"
    monkeypatch.setattr("softlexicon.training.run.train", lambda *_, **arguments: calls.append(arguments))
    path.write_text('seed = 7\npreset = "ssbc"\nlexicon = ["a.txt"]\nlarge.epochs = 2')
    train = "train", MARKED, "-o", tmp_path / "model", "--settings", path
    command(*train)
    command(*train, "--seed=42", "--preset=default", "--lexicon=b.txt")
    chosen = [[call[name] for name in ("seed", "preset", "lexicon", "large.epochs")] for call in calls]
    assert chosen == [[7, "ssbc", ["a.txt"], 2], [42, "default", ["b.txt"], 2]]
    path.write_text("allow_pickle = true")
    assert "not a setting" in command(*train, fails=True)
