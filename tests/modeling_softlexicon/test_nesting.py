import pytest
import torch

import softlexicon
from softlexicon import (
    LexiconTokenizer,
    SoftLexiconForTokenClassification,
    SoftLexiconPipeline,
    spans_to_tags,
)
from tests.support.common import approximately, spans, tag_alone

SENTENCE = "因腹痛查肝。"
OUTER, INNER = [(1, 3, "症状"), (4, 5, "部位")], [(1, 2, "部位"), (4, 5, "部位")]
ALL = [OUTER[0], *INNER]


@pytest.fixture(scope="module")
def nested():
    torch.manual_seed(0)
    tokenizer = LexiconTokenizer.from_corpus([SENTENCE], [])
    model = SoftLexiconForTokenClassification.from_tokenizer(
        tokenizer, ["症状", "部位"], entity_layers=2, sequence_encoder="convolutions", dilations=[1, 2]
    )
    outer, inner = (
        torch.tensor([[model.config.label2id[tag] for tag in spans_to_tags(layer, 6)] * 3])
        for layer in (OUTER, INNER)
    )
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(60):
        optimizer.zero_grad()
        model(
            **tokenizer(SENTENCE * 3, return_tensors="pt"), labels=outer, inner_tags=inner[:, None]
        ).loss.backward()
        optimizer.step()
    return SoftLexiconPipeline(model.eval(), tokenizer, device="cpu")


def test_an_outer_entity_comes_before_those_inside_it(nested):
    assert spans(nested(SENTENCE)) == ALL
    assert spans(nested(SENTENCE, outermost=True)) == OUTER
    assert [entity["word"] for entity in nested(SENTENCE, ignore_labels=[])] == [
        "因",
        "腹痛",
        "腹",
        "查",
        "肝",
        "。",
    ]


def test_the_logits_are_those_of_the_outermost_layer(nested):
    logits = nested.model(**nested.tokenizer(SENTENCE, return_tensors="pt")).logits
    assert [nested.model.config.tags[index] for index in logits[0].argmax(1)] == spans_to_tags(OUTER, 6)


@pytest.mark.parametrize("unit", [SENTENCE, SENTENCE[:-1]])
@pytest.mark.parametrize("window", range(20, 26))
def test_seams_lose_and_repeat_nothing(nested, monkeypatch, unit, window):
    whole = spans(nested(unit * 40))
    monkeypatch.setattr(nested.model.config, "window_length", window)
    assert spans(nested(unit * 40)) == whole
    assert len(whole) == 120


def test_forcing_and_blocking_reach_every_layer(nested):
    assert spans(nested(SENTENCE, block=["腹"])) == OUTER
    assert spans(nested(SENTENCE, block=["腹痛"])) == OUTER[1:]
    assert spans(nested(SENTENCE, force=[("腹痛", "症状")])) == ALL


def test_onnx_and_a_checkpoint_alone_agree(nested, python, tmp_path):
    nested.save_pretrained(tmp_path)
    softlexicon.export(tmp_path)
    assert spans(softlexicon.load(tmp_path, backend="onnx")(SENTENCE)) == ALL
    assert tag_alone(python, [tmp_path], [SENTENCE])[0][0] == approximately(nested([SENTENCE]))


def test_new_labels_make_a_flat_model_unless_some_stay(nested, tmp_path):
    nested.save_pretrained(tmp_path)
    for labels, layers in ((["药物"], 1), (["药物", "部位"], 2)):
        tags = dict(enumerate(softlexicon.tag_names(labels)))
        assert len(SoftLexiconForTokenClassification.from_pretrained(tmp_path, id2label=tags).crfs) == layers
