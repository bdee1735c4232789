"""Training further keeps what a model knew, and says what changed."""

import logging

import pytest
import torch

import softlexicon
from datasets_scripts.corpora.selection import load_splits
from softlexicon.evaluation.labels import relabel
from softlexicon.training.examples import Segment, flags
from softlexicon.training.targets import Targets
from tests.support.training import same_weights, weights

NAMES = [
    {"text": f"见鑫淼{end}", "entities": [{"start": 1, "end": 3, "label": "人名"}]} for end in "甲乙丙丁"
]
BRISK = {"epochs": 6, "learning_rate": 0.01, "per_device_train_batch_size": 8}


def scores_of(model, records, only=()):
    predicted = softlexicon.tag_records(softlexicon.load(model), records)
    return softlexicon.score(relabel(records, only=only), relabel(predicted, only=only))


def labels_of(model):
    return softlexicon.load(model).model.crf.labels


def test_weights_carry_over_to_new_characters_words_and_labels(checkpoint, ner, records, tmp_path):
    still = {"epochs": 1, "learning_rate": 0.0, "keep_better_start": False, "keep_labels": True}
    softlexicon.train(
        NAMES, tmp_path / "m", NAMES, from_model=checkpoint, lexicon=[("鑫淼", 0, ("New",))], **still
    )
    grown = softlexicon.load(tmp_path / "m")
    assert grown.model.crf.labels == sorted([*ner.model.crf.labels, "人名"])
    assert "鑫" in grown.tokenizer.vocabulary.characters
    assert "鑫淼" in grown.tokenizer.vocabulary.row_names()["words"]

    def features(each):
        inputs = each.tokenizer(records[0]["text"], return_tensors="pt").to(each.device)
        return each.model(**inputs, output_hidden_states=True).hidden_states[-1]

    torch.testing.assert_close(features(grown), features(ner))


def test_data_that_shares_no_label_starts_a_new_set(checkpoint, tmp_path, caplog):
    assert (
        softlexicon.train(NAMES, tmp_path / "m", NAMES, from_model=checkpoint, epochs=12, learning_rate=0.03)[
            "f1"
        ]
        == 1
    )
    assert labels_of(tmp_path / "m") == ["人名"]
    assert "starts a new label set" in caplog.text


def test_a_renamed_label_starts_from_the_one_that_it_is_like(checkpoint, records, tmp_path):
    renamed = list(relabel(records[:100], {"手术": "operation"}, only=["operation"]))
    scores = softlexicon.train(
        renamed, tmp_path / "m", renamed, from_model=checkpoint, epochs=1, learning_rate=0.0
    )
    assert scores["recall"] > 0.5


@pytest.mark.parametrize("gap", ["labels that are not marked", "text that is not reviewed"])
def test_what_the_data_leaves_unknown_is_not_unlearned(checkpoint, ner, records, tmp_path, caplog, gap):
    caplog.set_level(logging.INFO, "softlexicon")
    data, others = list(relabel(records[1:600:10], only=["手术"])), set(ner.model.crf.labels) - {"手术"}
    if gap == "text that is not reviewed":
        data = [record | {"unreviewed": [[0, len(record["text"])]]} for record in data] + records[2:80:10]
    softlexicon.train(data, tmp_path / "m", from_model=checkpoint, keep_better_start=False, **BRISK)
    before, after = (scores_of(model, records[::10], others)["f1"] for model in (checkpoint, tmp_path / "m"))
    assert after > before - 0.06 > 0.4
    assert "before training" in caplog.text


def test_the_result_lies_between_the_start_and_the_trained_weights(checkpoint, records, tmp_path):
    no_mentions = [{"text": "好", "entities": []}]
    for name, share in ("trained", 0), ("blended", 0.25):
        softlexicon.train(
            records[:40], tmp_path / name, no_mentions, from_model=checkpoint, epochs=1, start_share=share
        )
    start, end, blended = (
        weights(model)["crf.transitions"]
        for model in (checkpoint, tmp_path / "trained", tmp_path / "blended")
    )
    assert not torch.equal(start, end)
    torch.testing.assert_close(blended, 0.25 * start + 0.75 * end)


def test_an_option_drops_the_other_labels(checkpoint, records, tmp_path):
    data = list(relabel(records[:30], only=["手术"]))
    softlexicon.train(
        data, tmp_path / "m", data, from_model=checkpoint, keep_labels=False, epochs=1, learning_rate=0.0
    )
    assert labels_of(tmp_path / "m") == ["手术"]


def test_the_start_stays_if_no_epoch_beats_it(checkpoint, trained, records, tmp_path, caplog):
    confused = list(relabel(records[1:600:10], {"手术": "药物", "药物": "解剖部位", "解剖部位": "手术"}))
    scores = softlexicon.train(confused, tmp_path / "m", records[::10], from_model=checkpoint, **BRISK)
    assert scores == trained[1] and same_weights(tmp_path / "m", checkpoint)
    assert "No epoch beat the starting model" in caplog.text


def test_an_unmarked_entity_may_lie_around_a_marked_one_that_it_can_hold():
    config = softlexicon.SoftLexiconConfig(
        entity_labels=["site", "sign"],
        entity_layers=2,
        id2label=dict(enumerate(softlexicon.tag_names(["site", "sign"]))),
    )
    targets = Targets(config, [("sign", "site")])
    segments = [Segment("腹痛", [(0, 1, "site")], None, ("sign",)), Segment("腹痛", [], flags([(1, 2)], 2))]
    (outer, inner), (unreviewed, _) = targets(segments, 2)["allowed_states"]

    def states(row):
        return {state for state, is_allowed in zip(targets.states.states, row, strict=True) if is_allowed}

    assert {"S-site", "B-sign"} <= states(outer[0]) and "O" not in states(outer[0])
    assert states(inner[0]) == {"S-site"}
    assert {"O", "E-sign"} <= states(outer[1]) and "S-site" not in states(outer[1])
    assert states(unreviewed[0]) == {"O"} and unreviewed[1].all()


def test_files_join_a_dataset_and_neither_denies_the_labels_of_the_other(tmp_path):
    softlexicon.write_records(NAMES, tmp_path / "names.jsonl")
    *theirs, ours = load_splits([tmp_path / "names.jsonl"], "starter")["train"].records
    assert theirs[0]["unmarked_labels"] == ["人名"]
    assert "手术" in ours["unmarked_labels"] and "人名" not in ours["unmarked_labels"]
