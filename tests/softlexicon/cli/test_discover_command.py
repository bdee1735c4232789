import csv
from collections import Counter

import pytest
import torch
import typer
from typer.testing import CliRunner

from datasets_scripts.errors import InputError
from datasets_scripts.term_lists.words import read_terms
from softlexicon.checkpoints.loading import LexiconTokenizer, SoftLexiconForTokenClassification, load
from softlexicon.cli.discover import discover

NOTES = ["行腹腔镜下胆囊切除术，术后予头孢曲松。", "胃癌根治术后，口服替吉奥。", "行胆囊切除术后腹痛。"] * 2
app = typer.Typer()
app.command()(discover)


def save_model(folder, lexicon):
    """Untrained, the model marks arbitrary spans, which is all that discovery needs."""
    torch.manual_seed(0)
    tokenizer = LexiconTokenizer.from_corpus(NOTES, lexicon, word_types=["手术", "药物"])
    labels = ["O", "B-手术", "I-手术", "B-药物", "I-药物"]
    SoftLexiconForTokenClassification.from_tokenizer(tokenizer, labels).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"), ["阑尾"])


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(NOTES), "utf-8")
    return tmp_path / "notes.txt"


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0
    rows = csv.DictReader(result.stdout_bytes.decode("utf-8-sig").splitlines())
    return {(row["word"], row["type"]): int(row["count"]) for row in rows}


def mentions(model):
    found = Counter((e["word"], e["entity_group"]) for entities in load(model)(NOTES) for e in entities)
    assert len(found) > 1
    return found


def test_every_predicted_term_is_counted_from_files_tables_and_standard_input(model, notes, tmp_path):
    table = tmp_path / "notes.csv"
    table.write_text("\n".join(["病程", *NOTES]), "gb18030")
    expected = mentions(model)
    assert run(model, notes) == expected
    assert run(model, table, "--column", "病程") == expected
    assert run(model, stdin="\n".join(NOTES).encode()) == expected


def test_label_keeps_one_type_and_a_wrong_one_is_refused(model, notes, tmp_path):
    found = mentions(model)
    _, label = next(iter(found))
    assert run(model, notes, "--label", label) == {key: n for key, n in found.items() if key[1] == label}
    with pytest.raises(InputError, match="手术, 药物"):
        run(model, notes, "--label", "procedure", "--output", tmp_path / "new.csv")
    assert list(tmp_path.iterdir()) == [notes]


@pytest.mark.parametrize("name", ["new.csv", "new.xlsx"])
def test_a_second_round_with_the_first_as_known_finds_nothing(model, notes, tmp_path, name):
    run(model, notes, "--output", tmp_path / name)
    assert {(term.word, *term.types) for term in read_terms(tmp_path / name)} == set(mentions(model))
    assert run(model, notes, "--known", tmp_path / name) == {}


def test_the_models_words_are_known_unless_asked_for(notes, tmp_path):
    every_span = {note[start:end] for note in NOTES for end in range(len(note) + 1) for start in range(end)}
    model = save_model(tmp_path / "model", sorted(every_span))
    assert run(model, notes) == {}
    assert run(model, notes, "--include-model-words") == mentions(model)


def test_no_input_is_overwritten(model, notes, tmp_path):
    known = tmp_path / "known.csv"
    known.write_text("word\n胃\n", "utf-8")
    for source, output in ((known, notes), (known, known), (f"Ana={known}", known)):
        with pytest.raises(InputError, match="also an input"):
            run(model, notes, "--known", source, "--output", output)
    assert known.read_text("utf-8") == "word\n胃\n"
