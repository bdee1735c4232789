"""`train`, `predict`, `lexicon` and `export`, as users call them."""

import csv
import json
import shutil
import subprocess

import pytest

import softlexicon
from tests.support.common import INPUTS, ROOT, SMALL, spans

SENTENCE, PROCEDURE = "在全麻下行腹腔镜下胆囊切除术", "腹腔镜下胆囊切除术"
QUICK = ["--epochs", 1, "--no-default-lexicon", *(f"--set={name}={value}" for name, value in SMALL.items())]
LABELLED = INPUTS / "labelled"


def parsed(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


def write(path, text):
    path.write_text(text, "utf-8")
    return path


def test_help_needs_no_torch(python):
    imports = python("-X", "importtime", "-m", "softlexicon", "train", "--help")
    assert "--output" in imports.stdout
    assert not any(f" {name}\n" in imports.stderr for name in ("torch", "transformers", "datasets", "numpy"))


@pytest.mark.parametrize("name", ["expected.jsonl", "ccks2019_bom_crlf.txt", "bio_tab.conll"])
def test_train_reads_files_and_keeps_standard_output_clear(command, tmp_path, name):
    settings = write(tmp_path / "settings.toml", "dropout = 0.25\nlstm_size = 7\nadam_beta1 = 0.8")
    lexicon = f"Ana={INPUTS / 'lexicons' / 'expected.txt'}"
    assert (
        command(
            "train",
            LABELLED / name,
            "--output",
            tmp_path / "model",
            "--lexicon",
            lexicon,
            "--settings",
            settings,
            *QUICK,
        )
        == ""
    )
    ner = softlexicon.load(tmp_path / "model")
    assert (ner.model.config.dropout, ner.model.config.lstm_size) == (0.25, SMALL["lstm_size"])
    assert ("胆囊", 0, ("Ana",)) in list(ner.tokenizer.lexicon)
    assert len(ner.tokenizer.lexicon) == 6


def test_evaluate_repeats_the_dev_score(command, trained, records, tmp_path):
    softlexicon.write_records(records[::10], tmp_path / "dev.jsonl")
    assert (
        json.loads(command("evaluate", trained[0], tmp_path / "dev.jsonl", "--json"))["f1"]
        == trained[1]["f1"]
    )


def test_train_overwrites_nothing(command, checkpoint, tmp_path):
    before = {path: path.read_bytes() for path in checkpoint.glob("*.*")}
    assert "already holds a model" in command(
        "train", "--dataset", "starter", "--output", checkpoint, fails=True
    )
    assert before == {path: path.read_bytes() for path in checkpoint.glob("*.*")}
    write(tmp_path / "notes.txt", "mine")
    assert "not an empty folder" in command("train", "--dataset", "starter", "--output", tmp_path, fails=True)


@pytest.mark.parametrize(
    "path", [*sorted((INPUTS / "bad").iterdir()), INPUTS / "absent.jsonl"], ids=lambda path: path.name
)
def test_train_names_a_bad_file_and_writes_nothing(command, tmp_path, path):
    assert path.name in command("train", path, "--output", tmp_path / "model", fails=True)
    assert not any(tmp_path.iterdir())


def test_predict_gives_one_record_for_each_hard_text(command, checkpoint, hard_texts):
    results = parsed(command("predict", checkpoint, INPUTS / "hard_texts.jsonl"))
    assert [record["text"] for record in results] == hard_texts
    entities = [(record["text"], entity) for record in results for entity in record["entities"]]
    assert all(entity["word"] == text[entity["start"] : entity["end"]] for text, entity in entities)
    assert {tuple(entity) for _, entity in entities} == {("start", "end", "label", "word", "score")}


def test_predict_passes_fields_through(command, checkpoint, tmp_path):
    source = write(tmp_path / "in.jsonl", json.dumps({"id": "007", "text": SENTENCE, "ward": {"bed": 3}}))
    assert command("predict", checkpoint, source, "--output", tmp_path / "out.jsonl") == ""
    [record] = parsed((tmp_path / "out.jsonl").read_text("utf-8"))
    assert spans(record.pop("entities")) == [(5, 14, "手术")]
    assert record == {"id": "007", "text": SENTENCE, "ward": {"bed": 3}}


def test_a_failed_prediction_leaves_no_file_and_spares_its_input(command, checkpoint, tmp_path):
    source = shutil.copy(INPUTS / "bad" / "cut_off.jsonl", tmp_path)
    assert "line 3" in command(
        "predict",
        checkpoint,
        source,
        "-o",
        tmp_path / "out.jsonl",
        "--html",
        tmp_path / "out.html",
        fails=True,
    )
    assert "also an input" in command("predict", checkpoint, source, "-o", source, fails=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut_off.jsonl", "out.jsonl.predicting"]
    assert (tmp_path / "cut_off.jsonl").read_bytes() == (INPUTS / "bad" / "cut_off.jsonl").read_bytes()
    assert "no model at" in command("predict", tmp_path / "absent", "--text", "好", fails=True)


def test_predict_spares_a_typed_list_in_the_home_folder(command, checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    terms = write(tmp_path / "terms.txt", "全麻")
    options = "--text", SENTENCE, "--force", "药物=~/terms.txt", "-o", terms
    assert "also an input" in command("predict", checkpoint, *options, fails=True)
    assert terms.read_text("utf-8") == "全麻"


def test_predict_forces_and_blocks(command, checkpoint, tmp_path):
    force, block = write(tmp_path / "force.txt", "全麻"), write(tmp_path / "block.txt", PROCEDURE)
    [record] = parsed(
        command("predict", checkpoint, "--text", SENTENCE, "--force", f"药物={force}", "--block", block)
    )
    assert spans(record["entities"]) == [(1, 3, "药物")]


def test_predict_attaches_elements_and_codes(command, checkpoint, tmp_path):
    table = write(tmp_path / "codes.txt", f"00.0100 {PROCEDURE}\n00.0200 阑尾切除术\n")
    options = "--text", SENTENCE, "--elements", "--code-table", f"手术={table}"
    [entity] = parsed(command("predict", checkpoint, *options))[0]["entities"]
    assert [element["type"] for element in entity["elements"]] == ["App", "Ana", "Lea"]
    assert entity["parts"][0]["candidates"][0]["code"] == "00.0100"
    command(
        "predict", checkpoint, *options, "--output", tmp_path / "out.csv", "--html", tmp_path / "out.html"
    )
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert any("00.0100" in cell for cell in row.values())
    assert PROCEDURE in (tmp_path / "out.html").read_text("utf-8")
    assert "TYPE=FILE" in command("predict", checkpoint, "--text", "好", "--code-table", table, fails=True)


def test_discovered_terms_go_back_into_a_model(command, checkpoint, tmp_path):
    notes, found = write(tmp_path / "notes.txt", SENTENCE), tmp_path / "new.csv"
    command("discover", checkpoint, notes, "--output", found)
    command("lexicon", "add", checkpoint, found, "--output", tmp_path / "added")
    command(
        "train", LABELLED / "expected.jsonl", "--lexicon", found, "--output", tmp_path / "trained", *QUICK
    )
    for name in ("added", "trained"):
        assert (PROCEDURE, 1, ("手术",)) in list(softlexicon.load(tmp_path / name).tokenizer.lexicon)
    assert "never learned" in command(
        "lexicon", "add", checkpoint, f"器官={notes}", "--output", tmp_path / "no", fails=True
    )
    assert not (tmp_path / "no").exists()


def test_lexicon_build_feeds_train(command, tmp_path):
    words, texts = INPUTS / "lexicons" / "expected.txt", LABELLED / "expected.jsonl"
    command(
        "lexicon",
        "build",
        "--lexicon",
        words,
        "--no-default-lexicon",
        "--unlabeled",
        texts,
        "--output",
        tmp_path / "built",
    )
    command("train", texts, "--lexicon", tmp_path / "built", "--output", tmp_path / "model", "--epochs", 1)
    assert len(softlexicon.load(tmp_path / "model").tokenizer.lexicon) == 6


def test_a_graph_from_other_weights_is_refused(command, checkpoint, tmp_path):
    model = shutil.copytree(checkpoint, tmp_path / "model")
    tag = "predict", model, "--text", SENTENCE, "--backend", "onnx"
    assert "softlexicon export" in command(*tag, fails=True)
    command("export", model)
    assert spans(parsed(command(*tag))[0]["entities"]) == [(5, 14, "手术")]
    assert not any(str(ROOT).encode() in path.read_bytes() for path in (model / "onnx").iterdir())
    network = softlexicon.load(model).model
    network.classifier.bias.data += 1
    network.save_pretrained(model)
    assert "other weights" in command(*tag, fails=True)


def test_a_gbk_locale_with_spawned_workers(python, tmp_path):
    if (
        not shutil.which("localedef")
        or subprocess.run(["localedef", "-f", "GBK", "-i", "zh_CN", tmp_path / "zh_CN.GBK"]).returncode
    ):
        pytest.skip("cannot make a GBK locale")
    script = """
import locale, multiprocessing, sys
from softlexicon.cli import app
if __name__ == "__main__":
    assert locale.getpreferredencoding() == "GBK"
    multiprocessing.set_start_method("spawn")
    app(sys.argv[1:], standalone_mode=False)
    app(["predict", sys.argv[-1]])
"""
    arguments = (
        "train",
        LABELLED / "expected.jsonl",
        *QUICK,
        "--set=dataloader_num_workers=1",
        "-o",
        tmp_path / "model",
    )
    text = "𠮷行阑尾切除术😀"
    process = python(
        write(tmp_path / "run.py", script),
        *arguments,
        input=f"{text}\n\n",
        LOCPATH=str(tmp_path),
        LC_ALL="zh_CN.GBK",
    )
    assert [record["text"] for record in parsed(process.stdout)] == [text, ""]
    assert "手术" in (tmp_path / "model" / "README.md").read_text("utf-8")
