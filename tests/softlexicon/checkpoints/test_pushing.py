"""The checks around a push, against the stand-in Hub in this process."""

import threading

import pytest
from huggingface_hub import ModelCard, constants

from datasets_scripts.errors import InputError
from softlexicon.checkpoints.hub import prepare_repository, push
from softlexicon.checkpoints.model_card import public_name, write_card
from tests.support.hub_stand_in import READ_ONLY_TOKEN, TOKEN, Hub


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.shutdown()


def test_a_read_only_token_is_refused_where_the_repository_exists(hub, monkeypatch):
    hub.add("me/model", private=True)
    assert prepare_repository("me/model", public=False) == "me/model"
    monkeypatch.setenv("HF_TOKEN", READ_ONLY_TOKEN)
    with pytest.raises(InputError, match="a token that may write"):
        prepare_repository("me/model", public=False)


def test_a_second_push_leaves_nothing_of_the_first_model(hub, tmp_path):
    hub.add("me/model", private=True)
    hub.files["me/model"] |= dict.fromkeys(["onnx/model.onnx", "old.py", "config.json", "LICENSE"], b"old")
    (tmp_path / "config.json").write_text("new")
    push(tmp_path, "me/model")
    assert hub.files["me/model"] == {"config.json": b"new", "LICENSE": b"old"}


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [("me/ner:v2", ("me/ner", "v2")), ("我院/手术", ("private", None)), (None, ("private", None))],
)
def test_the_hub_takes_the_card_of_any_dataset(hub, tmp_path, dataset, expected):
    row = {"precision": 1.0, "recall": 1.0, "f1": 1.0, "gold": 1}
    write_card(tmp_path, "me/model", row | {"long_terms": row, "by_type": {}}, dataset, None)
    hub.add("me/model", private=True)
    push(tmp_path, "me/model")
    result = ModelCard(hub.files["me/model"]["README.md"].decode()).data.eval_results[0]
    assert (result.dataset_type, result.dataset_config) == expected


def test_only_a_hub_id_is_named_as_the_base_model(tmp_path):
    names = ["me/bert", str(tmp_path), "starter", "模型", None]
    assert list(map(public_name, names)) == ["me/bert", None, None, None, None]
