"""Every preset trains, saves, stands alone, ignores batch mates, covers long texts and exports."""

import json

import numpy as np
import pytest
import torch
from transformers import AutoModel, BertTokenizer

import softlexicon
from modeling_softlexicon.windows import cut
from softlexicon.training import teaching
from softlexicon.training.recipes import PRESETS
from tests.support.common import SMALL, approximately, tag_alone

VARIANTS = {name: (name, {}) for name in PRESETS} | {
    "attention alone": ("bilstm-crf", {"sequence_encoder": "attention"}),
    "words in series": ("mhsa-bilstm-crf", {"sequence_encoder": "series", "segment_words": "words"}),
    "frozen encoder": ("bert-ssbc", {"freeze_encoder": True}),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory, records, tiny_bert):
    root, lexicon = tmp_path_factory.mktemp("presets"), softlexicon.starter_lexicon()
    for name, (preset, settings) in VARIANTS.items():
        small = SMALL | {"attention_size": 8, "attention_heads": 2, "epochs": 2, "learning_rate": 0.03}
        small |= {"encoder": tiny_bert} if "encoder" in PRESETS[preset] else {}
        small |= {"learning_rate": 0.004} if preset == "fast" else {}
        data = records[:100], root / name, records[100:105]
        softlexicon.train(*data, preset=preset, lexicon=lexicon, default_lexicon="none", **small | settings)
    return {name: root / name for name in VARIANTS}


@pytest.fixture(scope="module")
def texts(records, hard_texts):
    return [
        *hard_texts,
        *(record["text"] for record in records[:10]),
        "".join(record["text"] for record in records[:20]),
    ]


@pytest.mark.parametrize("name", VARIANTS)
def test_padding_and_batch_mates_change_no_feature(folders, texts, name):
    ner = softlexicon.load(folders[name], device="cpu")

    def features(batch):
        inputs = ner.tokenizer(batch, padding=True, return_tensors="pt")
        return ner.model(**inputs, output_hidden_states=True).hidden_states[-1]

    with torch.no_grad():
        for text, together in zip(texts[1:], features(texts)[1:], strict=True):
            torch.testing.assert_close(together[: len(text)], features([text])[0], atol=1e-4, rtol=1e-4)
    assert ner(texts) == approximately(map(ner, texts))


@pytest.mark.parametrize("unused", [None, "use_characters", "use_bigrams", "use_word_sets"])
def test_the_embedding_kernel_agrees_with_the_module(ner, texts, unused):
    settings = {unused: False} if unused else {}
    model = softlexicon.SoftLexiconForTokenClassification.from_tokenizer(ner.tokenizer, ["X"], **settings)
    for parameter in model.eval().embeddings.parameters():
        parameter.data.normal_()
    features = dict(ner.tokenizer(texts, padding=True, return_tensors="pt"))
    inside = features["attention_mask"].bool()
    compiled = model.embeddings.as_arrays().embed(*ner.tokenizer.featurizer.joined(texts))
    torch.testing.assert_close(
        torch.from_numpy(compiled)[inside], model.inputs(features, inside.sum(1))[inside]
    )


def test_the_embedding_kernel_refuses_an_id_with_no_vector(ner):
    model = softlexicon.SoftLexiconForTokenClassification.from_tokenizer(ner.tokenizer, ["X"])
    features, bounds = ner.tokenizer.featurizer.joined(["胃癌"])
    features["set_word_ids"][0] = model.config.word_rows
    with pytest.raises(ValueError, match="damaged"):
        model.embeddings.as_arrays().embed(features, bounds)


def test_every_checkpoint_stands_alone_and_saves_again(python, folders, checkpoint, texts):
    models = [checkpoint, *folders.values()]
    found = 0
    for model, (first, saved_again) in zip(models, tag_alone(python, models, texts), strict=True):
        assert first == saved_again == approximately(softlexicon.load(model)(texts))
        found += any(first)
    assert found > len(models) // 2


@pytest.mark.parametrize("name", VARIANTS)
def test_the_fp32_graph_gives_the_same_entities(folders, texts, name, tmp_path):
    ner = softlexicon.load(folders[name], "cpu")
    ner.model.classifier.bias.data[0] -= 5  # against O, so that a barely trained model finds much
    ner.save_pretrained(tmp_path)
    softlexicon.export(tmp_path, fp32=True)
    expected = ner(texts)
    assert sum(map(len, expected)) > 20
    assert softlexicon.load(tmp_path, backend="onnx")(texts) == approximately(expected)


@pytest.mark.parametrize("name", ["bert", "mhsa-bilstm-crf"])
@torch.no_grad()
def test_the_int8_graph_gives_nearly_the_same_emissions(folders, texts, name):
    softlexicon.export(folders[name])
    rounded, exact = (
        softlexicon.load(folders[name], "cpu", backend).backend.emissions(
            texts[-1:], np.array([len(texts[-1])])
        )
        for backend in ("onnx", "torch")
    )
    assert 0 < np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)


def test_an_encoder_is_tuned_or_frozen_and_leaves_no_path(folders, tiny_bert):
    original = AutoModel.from_pretrained(tiny_bert).encoder.layer[0].output.dense.weight

    def drift(name):
        return (
            (
                softlexicon.load(folders[name], "cpu").model.bert.model.encoder.layer[0].output.dense.weight
                - original
            )
            .abs()
            .max()
        )

    assert drift("frozen encoder") == 0
    assert 0 < drift("bert-ssbc") < 0.005  # 20 steps at its own rate, not at 0.03
    assert not any(tiny_bert.encode() in path.read_bytes() for path in folders["bert"].rglob("*.*"))
    assert json.loads((folders["bert"] / "config.json").read_bytes())["bert"]["model_type"] == "bert"


def test_a_long_text_is_read_whole_by_the_encoder(folders, texts):
    bert = softlexicon.load(folders["bert"], "cpu").model.bert
    ids = torch.tensor([list(map(ord, texts[-1][:600]))])
    features = bert(ids, torch.tensor([600]))[0]
    margin = bert.capacity // 8
    for start, end, first, after in cut(600, bert.capacity - 2 * margin, (), margin):
        alone = bert(ids[:, start:end], torch.tensor([end - start]))[0]
        torch.testing.assert_close(features[first:after], alone[first - start : after - start])
    assert len(features.unique(dim=0)) > 500


def test_a_teacher_that_is_all_encoder_runs_in_bfloat16(folders, texts, monkeypatch):
    monkeypatch.setattr(teaching, "has_bfloat16", lambda: True)
    teacher = teaching.load_teacher(folders["bert-bilstm-crf"], [], torch.device("cpu"))
    assert teacher.model.bert.model.dtype == torch.bfloat16
    assert len(teacher(texts)) == len(texts)


def test_an_encoder_without_chinese_characters_is_refused(ner, tmp_path):
    BertTokenizer(vocab={"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "a": 4}).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="one token for each Chinese character"):
        softlexicon.SoftLexiconForTokenClassification.from_tokenizer(ner.tokenizer, ["X"], bert=tmp_path)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize("name", VARIANTS)
def test_cuda_agrees_with_the_cpu(folders, texts, name, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    assert softlexicon.load(folders[name], "cuda")(texts) == approximately(
        softlexicon.load(folders[name], "cpu")(texts)
    )
