"""format-1.zip holds a checkpoint, its graph, a built lexicon and their entities, from commit a58a80e."""

import json
import shutil

import pytest

import softlexicon
from softlexicon.checkpoints.opening import open_tagger
from tests.support.common import INPUTS, approximately


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    shutil.unpack_archive(INPUTS / "format-1.zip", folder)
    return folder


@pytest.fixture(scope="module")
def expected(stored):
    return json.loads((stored / "entities.json").read_bytes())


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_checkpoint_gives_the_same_entities(stored, expected, backend):
    assert sum(map(len, expected[backend])) > 20
    for finder in (softlexicon.load, open_tagger):
        found = finder(stored / "model", backend=backend)(expected["texts"])
        assert list(found) == approximately(expected[backend])


def test_a_checkpoint_saves_again(stored, expected, tmp_path):
    softlexicon.load(stored / "model").save_pretrained(tmp_path)
    assert softlexicon.load(tmp_path)(expected["texts"]) == approximately(expected["torch"])


def test_a_checkpoint_trains_further_into_todays_format(stored, records, tmp_path):
    before = softlexicon.score(
        records[:20], softlexicon.tag_records(softlexicon.load(stored / "model"), records[:20])
    )
    after = softlexicon.train(
        records[20:150],
        tmp_path / "new",
        records[:20],
        from_model=stored / "model",
        epochs=2,
        keep_better_start=False,
    )
    assert after["f1"] > before["f1"] - 0.1 > 0.4
    ner = softlexicon.load(tmp_path / "new")
    assert ner.model.config.renders_text
    assert len(ner("行腹腔鏡下膽囊切除術。")) == len(ner("行腹腔镜下胆囊切除术。")) == 1


def test_a_built_lexicon_starts_a_training(stored, records, tmp_path):
    softlexicon.train(records[:20], tmp_path / "new", records[20:25], lexicon=[stored / "lexicon"], epochs=1)
    words = json.loads((stored / "lexicon" / "vocabulary.json").read_bytes())["lexicon"]["words"]
    ner = softlexicon.load(tmp_path / "new")
    assert ner.tokenizer.lexicon.words == words
    assert ner.model.config.character_size == 8
