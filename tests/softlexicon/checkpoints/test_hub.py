import json
import re
import threading

import pytest
from huggingface_hub import ModelCard

import softlexicon
from tests.support.common import SMALL, approximately, spans, tag_alone
from tests.support.hub_stand_in import TOKEN, Hub

TEXTS = ["在全麻下行腹腔镜下胆囊切除术", "予奥沙利铂化疗"]
PUSH_EVERY_WAY = """
import sys, pytest, softlexicon
from transformers import Trainer, TrainingArguments
checkpoint, folder = sys.argv[1:]
ner = softlexicon.load(checkpoint)
ner.push_to_hub("me/whole")
ner.model.push_to_hub("me/parts")
ner.tokenizer.push_to_hub("me/parts")
ner.model.save_pretrained(folder + "/saved", push_to_hub=True, repo_id="me/saved")
ner.tokenizer.push_to_hub("me/open", private=False)
for part in ner, ner.model, ner.model.config, ner.tokenizer:
    with pytest.raises(ValueError, match="is public"):
        part.push_to_hub("me/open", private=True)
    with pytest.raises(ValueError, match="is public"):
        part.save_pretrained(folder + "/saved", push_to_hub=True, repo_id="me/open")
arguments = TrainingArguments(folder + "/t", hub_model_id="me/trainer")
Trainer(ner.model, arguments, processing_class=ner.tokenizer).push_to_hub()

data, settings = softlexicon.starter_corpus()[:60], dict(epochs=1, default_lexicon="none", **%r)
with pytest.raises(ValueError, match="is public"):
    softlexicon.train(data, folder + "/refused", push_to_hub="me/trainer", **settings)
softlexicon.train(data, folder + "/model", push_to_hub="trained", **settings)

from softlexicon.cli import app
app(["predict", "me/parts", "--text", %r])
"""


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.environment = {"HF_ENDPOINT": server.url, "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_XET": "1"}
        server.environment["HF_HOME"] = str(tmp_path_factory.mktemp("cache"))
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def pushed(hub, python, checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pushed")
    process = python("-c", PUSH_EVERY_WAY % (SMALL, TEXTS[0]), checkpoint, folder, **hub.environment)
    return folder, json.loads(process.stdout.splitlines()[-1])


def test_a_command_takes_a_hub_id(pushed):
    assert spans(pushed[1]["entities"]) == [(5, 14, "手术")]


def test_train_pushes_the_checkpoint_alone_and_privately(hub, pushed):
    assert {name for name, private in hub.private.items() if not private} == {"me/trainer", "me/open"}
    assert "me/saved" in hub.private and "model.safetensors" not in hub.files["me/open"]
    assert hub.files["me/trained"] == {
        path.name: path.read_bytes() for path in (pushed[0] / "model").iterdir()
    }
    assert not (pushed[0] / "refused").exists()


def test_a_clean_process_pulls_the_same_model_and_then_works_offline(hub, pushed, python, ner, tmp_path):
    environment = hub.environment | {"HF_HOME": str(tmp_path)}
    expected = [approximately(ner(TEXTS))] * 2
    assert tag_alone(python, ["me/whole", "me/parts", "me/trainer"], TEXTS, **environment) == [expected] * 3
    assert tag_alone(python, ["me/parts"], TEXTS, **environment, HF_HUB_OFFLINE="1") == [expected]


def test_the_login_is_checked_before_training(hub, python, tmp_path):
    arguments = "train", "--dataset", "starter", "--output", tmp_path / "model", "--push-to-hub", "me/x"
    process = python("-m", "softlexicon", *arguments, check=False, **hub.environment | {"HF_TOKEN": "wrong"})
    assert process.returncode == 1
    assert "hf auth login" in process.stderr
    assert "Epoch" not in process.stderr


def test_the_card_has_valid_metadata_and_code_that_runs(trained, monkeypatch, capsys):
    card = ModelCard.load(trained[0] / "README.md")
    assert (card.data.language, card.data.pipeline_tag) == ("zh", "token-classification")
    assert {result.metric_type: result.metric_value for result in card.data.eval_results}["f1"] == round(
        trained[1]["f1"], 4
    )
    assert "the starter lexicon" in card.text
    monkeypatch.chdir(trained[0].parent)
    exec(re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1])
    assert capsys.readouterr().out == f"{softlexicon.load(trained[0])('胃癌')}\n"
