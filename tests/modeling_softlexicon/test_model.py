import json
import os
import shutil
from itertools import pairwise

import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file, save_file
from seqeval.metrics import f1_score
from transformers import (
    AutoModel,
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    pipeline,
)

import softlexicon
from modeling_softlexicon import learning_watch
from modeling_softlexicon.encoders import BiLSTM, ByteDropout
from softlexicon import LexiconTokenizer, SoftLexiconForTokenClassification, spans_to_tags, tag_names
from tests.support.common import approximately, tag_alone

TEXT = "行胆囊切除术"
# Folders that each hold another release of transformers.
OLD_LIBRARIES = list(filter(None, os.environ.get("SOFTLEXICON_OLD_TRANSFORMERS", "").split(os.pathsep)))


@pytest.fixture
def tokenizer():
    return LexiconTokenizer.from_corpus([TEXT] * 2, ["胆囊", "切除术"])


def new_model(tokenizer, labels=("手术",), **settings):
    torch.manual_seed(0)
    return SoftLexiconForTokenClassification.from_tokenizer(tokenizer, labels, lstm_size=16, **settings)


def loss_of(model, tokenizer, tags):
    labels = torch.tensor([[model.config.label2id.get(tag, -100) for tag in tags]])
    return model(**tokenizer(TEXT, return_tensors="pt"), labels=labels).loss


def test_the_loss_is_the_same_in_every_scheme_and_with_continued_words(tokenizer):
    losses = [
        loss_of(new_model(tokenizer, tag_names(["手术"], scheme)).eval(), tokenizer, tags)
        for scheme, tags in [
            *(
                (scheme, spans_to_tags([(1, 6, "手术")], 6, scheme))
                for scheme in ("BIO", "BIOES", "BMES", "BILOU")
            ),
            ("BIO", ["O", "B-手术", "", "I-手术", "", ""]),
            ("BMES", ["O", "S-手术", "", "", "", ""]),
        ]
    ]
    assert losses == [losses[0]] * 6


def test_the_bilstm_equals_a_packed_one():
    ours, packed = BiLSTM(3, 4), torch.nn.LSTM(3, 4, bidirectional=True)
    packed.load_state_dict(
        ours.rightward.state_dict()
        | {f"{name}_reverse": value for name, value in ours.leftward.state_dict().items()}
    )
    rows = [torch.randn(length, 3) for length in (2, 7, 1)]
    outputs = ours(torch.nn.utils.rnn.pad_sequence(rows, True, 9.0), torch.tensor([2, 7, 1]))
    for row, output in zip(rows, outputs, strict=True):
        torch.testing.assert_close(output[: len(row)], packed(row)[0])


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = ByteDropout(0.4)(torch.ones(100_003))
    assert (dropped == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_word_sets_are_pooled_by_weight_with_the_right_gradient(tokenizer):
    model, batch = new_model(tokenizer).eval(), tokenizer([TEXT, "胆囊"], padding=True, return_tensors="pt")
    table = model.embeddings.tables["words"].weight
    table.data.normal_()
    expected = torch.zeros(2, 6 * 4, table.shape[1])
    for row in range(2):
        for slot, word, weight in zip(
            *(batch[name][row] for name in ("set_slots", "set_word_ids", "set_weights")), strict=True
        ):
            expected[row, slot] += weight * table[word]
    pooled = model.embeddings(batch["input_ids"], batch)[-1].view_as(expected)
    torch.testing.assert_close(pooled, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(sets.square().sum(), table) for sets in (pooled, expected))
    )


def test_the_tutorial_learns_words_of_several_characters(tokenizer, tmp_path):
    tags = tag_names(["手术"])

    def align(rows):
        encoded = tokenizer(rows["tokens"], truncation=True, is_split_into_words=True)
        encoded["labels"] = [
            [
                labels[word] if word != before else -100
                for before, word in zip([None, *words], words, strict=False)
            ]
            for labels, words in zip(
                rows["ner_tags"], map(encoded.word_ids, range(len(rows["tokens"]))), strict=True
            )
        ]
        return encoded

    rows = [
        {"tokens": ["行", "胆囊", "切除术"], "ner_tags": [0, 1, 2]},
        {"tokens": ["术后", "好"], "ner_tags": [0, 0]},
    ]
    data, model = Dataset.from_list(rows * 8).map(align, batched=True), new_model(tokenizer, tags)
    trainer = Trainer(
        model,
        TrainingArguments(
            tmp_path, learning_rate=2e-2, num_train_epochs=15, save_strategy="no", report_to="none"
        ),
        DataCollatorForTokenClassification(tokenizer),
        data,
        processing_class=tokenizer,
        compute_metrics=softlexicon.compute_metrics(tags),
    )
    trainer.train()
    assert trainer.evaluate(data)["eval_f1"] == 1
    trainer.save_model()
    assert [entity["word"] for entity in softlexicon.load(tmp_path)(TEXT)] == ["胆囊切除术"]
    stock = pipeline("ner", model=model, tokenizer=tokenizer, aggregation_strategy="simple")
    assert [entity["word"] for entity in stock(TEXT)] == ["胆囊切除术"]


def test_gradient_accumulation_keeps_the_scale_of_the_loss(tokenizer, tmp_path):
    data = Dataset.from_list([{**tokenizer(TEXT), "labels": [0] * 6}] * 8)

    def first_loss(steps):
        model = new_model(tokenizer, dropout=0, character_dropout=0, word_dropout=0)
        sizes = {"per_device_train_batch_size": 8 // steps, "gradient_accumulation_steps": steps}
        arguments = TrainingArguments(tmp_path, max_steps=1, save_strategy="no", report_to="none", **sizes)
        return Trainer(model, arguments, train_dataset=data, processing_class=tokenizer).train().training_loss

    assert first_loss(4) == pytest.approx(first_loss(1), rel=1e-4)


@pytest.mark.parametrize("labels", [["甲"], list("甲乙丙丁戊己")], ids=["another count", "the same count"])
@pytest.mark.parametrize("mismatched", [False, True])
def test_new_labels_get_a_sound_new_head(checkpoint, ner, labels, mismatched):
    torch.use_deterministic_algorithms(True)  # turns memory that was never written into NaN
    try:
        model = AutoModel.from_pretrained(
            checkpoint, id2label=dict(enumerate(tag_names(labels))), ignore_mismatched_sizes=mismatched
        )
    finally:
        torch.use_deterministic_algorithms(False)
    assert not model.crf.transitions.any()
    assert 0 < model.classifier.weight.abs().max() < 0.2
    assert torch.equal(
        model.encoder.layers.lstm.leftward.weight_hh_l0,
        ner.model.encoder.layers.lstm.leftward.weight_hh_l0.cpu(),
    )
    assert model.config.label2id["I-甲"] == 2
    assert loss_of(model, ner.tokenizer, ["O", "B-甲", *["I-甲"] * 4]).isfinite()


def test_labels_that_stay_keep_their_weights(checkpoint, ner):
    model = AutoModel.from_pretrained(
        checkpoint, id2label=dict(enumerate(tag_names(["甲", "手术"], "BIOES")))
    )
    new, old = (each.classifier.weight[each.crf.states.index("E-手术")].cpu() for each in (model, ner.model))
    assert torch.equal(new, old)


def test_a_label_is_renamed_in_both_places_or_refused(checkpoint, tmp_path):
    path = shutil.copytree(checkpoint, tmp_path / "model") / "config.json"
    config = json.loads(path.read_bytes())
    renamed = json.loads(json.dumps(config, ensure_ascii=False).replace("手术", "PROC"))
    path.write_text(json.dumps(config | {"id2label": renamed["id2label"]}))
    with pytest.raises(ValueError, match="both id2label and entity_labels"):
        softlexicon.load(path.parent)
    path.write_text(json.dumps(renamed))
    assert softlexicon.load(path.parent)("在全麻下行腹腔镜下胆囊切除术")[0]["entity_group"] == "PROC"


def test_unnamed_labels_are_refused(checkpoint):
    with pytest.raises(ValueError, match="id2label"):
        AutoModel.from_pretrained(checkpoint, num_labels=5)


def test_unseen_characters_can_be_told_apart_by_training(tokenizer):
    model = new_model(tokenizer, dropout=0, character_dropout=0)
    batch, labels = tokenizer(["鑫", "淼", "𠮷"], return_tensors="pt"), torch.tensor([[1], [0], [1]])
    optimizer = torch.optim.Adam(model.parameters(), 0.03)
    for _ in range(30):
        optimizer.zero_grad()
        model(**batch, labels=labels).loss.backward()
        optimizer.step()
    assert torch.equal(model.eval()(**batch).logits.argmax(2), labels)


def test_outputs_have_the_usual_shapes(tokenizer):
    model = new_model(tokenizer).eval()
    output = model(**tokenizer([TEXT, ""], padding=True, return_tensors="pt"), output_hidden_states=True)
    assert output.logits.shape == (2, 6, 3)
    assert output.logits.isfinite().all()
    assert output.hidden_states[-1].shape == (2, 6, 32)
    assert model(**tokenizer("", return_tensors="pt"), return_dict=False)[0].shape == (1, 0, 3)


def test_bad_inputs_are_named(tokenizer):
    model, batch = new_model(tokenizer), tokenizer(TEXT, return_tensors="pt")
    with pytest.raises(ValueError, match="bigram_ids"):
        model(batch["input_ids"])
    with pytest.raises(ValueError, match="no holes"):
        model(**batch | {"attention_mask": torch.tensor([[1, 0, 1, 1, 1, 1]])})
    with pytest.raises(ValueError, match="no setting 'lstm'"):
        new_model(tokenizer, lstm=3)


@pytest.mark.parametrize(
    "name", ["model.safetensors", "vocabulary.json", "config.json", "tokenizer_config.json"]
)
@pytest.mark.parametrize("damage", ["cut", "missing"])
def test_a_damaged_checkpoint_gets_a_clear_error(checkpoint, tmp_path, name, damage):
    path = shutil.copytree(checkpoint, tmp_path / "model") / name
    path.write_bytes(path.read_bytes()[:200]) if damage == "cut" else path.unlink()
    with pytest.raises(ValueError, match=r"damaged|has no"):
        softlexicon.load(path.parent)


def test_a_word_added_to_the_file_without_its_count_is_refused(checkpoint, tmp_path):
    path = shutil.copytree(checkpoint, tmp_path / "model") / "vocabulary.json"
    path.write_text(path.read_text("utf-8").replace('"words":[', '"words":["甲乙丙",'), "utf-8")
    with pytest.raises(ValueError, match="columns differ in length"):
        softlexicon.load(path.parent)


def test_missing_weights_are_never_made_up(checkpoint, tmp_path):
    path = shutil.copytree(checkpoint, tmp_path / "model") / "model.safetensors"
    save_file({name: value for name, value in load_file(path).items() if name != "crf.transitions"}, path)
    with pytest.raises(ValueError, match=r"no weights for crf\.transitions"):
        softlexicon.load(path.parent)


def test_a_tokenizer_from_another_model_is_refused(checkpoint, tokenizer, tmp_path):
    tokenizer.save_pretrained(shutil.copytree(checkpoint, tmp_path / "model"))
    with pytest.raises(ValueError, match="another model"):
        softlexicon.load(tmp_path / "model")


@pytest.mark.parametrize("name", ["config.json", "vocabulary.json"])
def test_a_later_format_asks_for_an_upgrade(checkpoint, tmp_path, name):
    path = shutil.copytree(checkpoint, tmp_path / "model") / name
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))
    with pytest.raises(ValueError, match="Upgrade"):
        softlexicon.load(path.parent)


def test_the_standard_tutorial_line_by_line(checkpoint, tmp_path):
    label_list = ["O", "B-procedure", "I-procedure"]
    id2label, label2id = dict(enumerate(label_list)), {tag: index for index, tag in enumerate(label_list)}
    rows = [{"tokens": ["行", "胆囊", "切除术"], "ner_tags": [0, 1, 2]}, {"tokens": ["好"], "ner_tags": [0]}]
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)

    def tokenize_and_align_labels(examples):
        inputs = tokenizer(examples["tokens"], truncation=True, is_split_into_words=True)
        inputs["labels"] = [
            [
                -100 if word == before else tags[word]
                for before, word in pairwise([None, *inputs.word_ids(row)])
            ]
            for row, tags in enumerate(examples["ner_tags"])
        ]
        return inputs

    def compute_metrics(evaluation):
        pairs = [
            [(label_list[found], label_list[gold]) for found, gold in zip(*row, strict=True) if gold != -100]
            for row in zip(evaluation[0].argmax(2), evaluation[1], strict=True)
        ]
        return {"f1": f1_score(*([[pair[side] for pair in row] for row in pairs] for side in (1, 0)))}

    data = Dataset.from_list(rows * 32).map(tokenize_and_align_labels, batched=True)
    model = AutoModelForTokenClassification.from_pretrained(
        checkpoint, num_labels=3, id2label=id2label, label2id=label2id
    )
    each_epoch = {"eval_strategy": "epoch", "save_strategy": "epoch", "load_best_model_at_end": True}
    trainer = Trainer(
        model=model,
        args=TrainingArguments(
            tmp_path, learning_rate=2e-2, num_train_epochs=2, weight_decay=0.01, **each_epoch
        ),
        train_dataset=data,
        eval_dataset=data,
        processing_class=tokenizer,
        data_collator=DataCollatorForTokenClassification(tokenizer=tokenizer),
        compute_metrics=compute_metrics,
    )
    trainer.train()
    assert trainer.evaluate()["eval_f1"] == 1
    trainer.save_model()
    assert {token["entity"] for token in pipeline("ner", model=str(tmp_path))(TEXT)} == set(label_list[1:])


@pytest.mark.parametrize(
    ("rate", "warm_up", "warns"), [(2e-5, 1, 1), (5e-5, 3, 1), (4e-3, 1, 0), (4e-3, 500, 0)]
)
def test_berts_learning_rate_is_named_within_a_few_steps(tokenizer, monkeypatch, rate, warm_up, warns):
    model, said = new_model(tokenizer).train(), []
    monkeypatch.setattr(learning_watch.logger, "warning", said.append)
    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(1, 11):
        optimizer.param_groups[0]["lr"] = rate * min(step / warm_up, 1)
        loss_of(model, tokenizer, ["O", "B-手术", *["I-手术"] * 4]).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert ["learning_rate=4e-3" in message for message in said] == [True] * warns


def test_too_many_labels_are_refused(tokenizer):
    with pytest.raises(ValueError, match="limit is 100"):
        new_model(tokenizer, [f"类{number}" for number in range(1000)])


@pytest.mark.parametrize(
    "folder", OLD_LIBRARIES or [pytest.param("", marks=pytest.mark.skip("none is named"))]
)
def test_a_checkpoint_tags_alike_under_an_old_transformers(python, checkpoint, ner, hard_texts, folder):
    [(first, saved_again)] = tag_alone(python, [checkpoint], hard_texts, PYTHONPATH=folder)
    assert first == saved_again == approximately(ner(hard_texts))
