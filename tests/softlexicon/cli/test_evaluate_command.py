import json
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from datasets_scripts.corpus import read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.splits import Split, deal
from softlexicon.cli.evaluate import evaluate
from softlexicon.evaluation.scoring import score
from tests.support.common import ROOT

LABELLED = ROOT / "tests" / "inputs/labelled"
GOLD = LABELLED / "expected.jsonl"


def run(*arguments):
    app = typer.Typer()
    app.command()(evaluate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def scores_of(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def gold():
    return read_corpus(GOLD).records


@pytest.fixture
def saved(tmp_path):
    def save(records, name="predicted.jsonl"):
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
        return tmp_path / name

    return save


def test_predictions_are_scored_with_no_model(gold, saved, tmp_path):
    predicted = read_corpus(GOLD).records
    predicted[0]["entities"][1].update(start=19, score=0.25)
    arguments = "--predictions", saved(predicted), GOLD, "--train", saved(gold[:1], "train.jsonl")
    scores = scores_of(*arguments, "--html", tmp_path / "page.html")
    assert scores == scores_of(*arguments) == score(gold, predicted, seen=gold[:1])
    assert (scores["f1"], scores["seen"]["gold"], scores["errors"]["boundary"]) == (0.9, 2, 1)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "手术 0.25" in page and "predicted.jsonl" in page and tmp_path.name not in page
    assert run(*arguments).stdout.splitlines()[1].split()[:4] == ["Overall", "90.00", "90.00", "90.00"]


@pytest.mark.parametrize("path", sorted(LABELLED.iterdir()), ids=lambda path: path.name)
def test_predictions_may_come_in_any_labelled_form(path):
    assert scores_of("--predictions", path, GOLD)["f1"] == 1


def test_a_split_scores_its_test_part_and_sees_its_train_part(gold, saved):
    train, _, test = deal(gold, Split.parse("1:1:1", 7)).values()
    assert scores_of("--predictions", saved(test), GOLD, "--split", "1:1:1", "--seed", 7) == score(
        test, test, train
    )


def test_a_model_is_scored_on_what_it_tags(gold, tmp_path):
    import transformers

    from softlexicon.annotation.tagging import tag_records
    from softlexicon.checkpoints.loading import LexiconTokenizer, SoftLexiconForTokenClassification, load

    transformers.set_seed(0)
    tokenizer = LexiconTokenizer.from_corpus([record["text"] for record in gold], ["胆囊"])
    tokenizer.save_pretrained(tmp_path)
    SoftLexiconForTokenClassification.from_tokenizer(tokenizer, ["手术", "解剖"]).save_pretrained(tmp_path)
    scores = scores_of(tmp_path, GOLD)
    assert scores == score(gold, tag_records(load(tmp_path), gold)) and scores["predicted"] > 0
    with pytest.raises(InputError, match="a model or --predictions, not both"):
        run("--predictions", GOLD, tmp_path, GOLD)


def test_labels_are_mapped_and_chosen(gold, saved):
    gold[2]["entities"][1]["label"] = "drug"
    predictions = "--predictions", saved(gold), GOLD
    assert scores_of(*predictions)["f1"] < scores_of(*predictions, "--map", "drug=药物")["f1"] == 1
    assert list(scores_of(*predictions, "--map", "drug=药物", "--only", "药物")["by_type"]) == ["药物"]
    for wrong in ("--map", "drugs=药物"), ("--only", "药"), ("--map", "drug"):
        with pytest.raises(InputError, match=wrong[0]):
            run(*predictions, *wrong)


def test_repairs_and_types_with_other_names_are_reported(gold, saved):
    gold[0]["entities"] *= 2
    gold[2]["entities"][1]["label"] = "drug"
    messages = run("--predictions", saved(gold), GOLD).stderr
    assert "Predictions: repeated spans dropped: 2" in messages
    assert "gold data: ['药物']. Only in the predictions: ['drug']" in messages


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda records: records[1:], r"predicted\.jsonl holds 5 records and the gold data holds 6"),
        (lambda records: records[::-1], "record 1 differ at offset 0.*same order"),
    ],
)
def test_predictions_that_do_not_line_up_are_refused(change, message, gold, saved, tmp_path):
    with pytest.raises(InputError, match=message):
        run("--predictions", saved(change(gold)), GOLD, "--html", tmp_path / "page.html")
    assert [path.name for path in tmp_path.iterdir()] == ["predicted.jsonl"]


@pytest.mark.parametrize("arguments", [[], [GOLD], ["--predictions", GOLD], ["--dataset", "starter"]])
def test_a_missing_argument_gets_the_usage(arguments):
    with pytest.raises(InputError, match="Give a model and gold data"):
        run(*arguments)


@pytest.mark.parametrize("victim", range(3))
def test_the_page_never_replaces_an_input(victim, tmp_path):
    files = [shutil.copy(GOLD, tmp_path / f"{number}.jsonl") for number in range(3)]
    with pytest.raises(InputError, match="also an input"):
        run("--predictions", files[0], files[1], "--train", files[2], "--html", files[victim])
    assert Path(files[victim]).read_bytes() == GOLD.read_bytes()
