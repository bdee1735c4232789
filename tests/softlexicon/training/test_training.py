import json
import logging
import re

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer, Trainer, TrainerState

import softlexicon
from softlexicon.lexicons.vector_files import read_vectors
from softlexicon.training import fitting
from softlexicon.training.examples import segments
from softlexicon.training.parts import ENOUGH_MENTIONS
from softlexicon.training.work_folder import working_beside
from tests.support.common import spans
from tests.support.training import QUICK, same_weights, weights


def word_vector(folder, word):
    ner = softlexicon.load(folder, "cpu")
    return ner.model.embeddings.tables["words"].weight[
        ner.tokenizer.vocabulary.row_names()["words"].index(word)
    ]


@pytest.fixture
def raw_text(records, tmp_path):
    path = tmp_path / "raw.txt"
    path.write_text("".join(record["text"] + "\n" for record in records[300:600]), "utf-8")
    return path


@given(st.lists(st.tuples(st.text("字，。", min_size=1, max_size=30), st.booleans())), st.integers(1, 40))
def test_segments_cover_the_text_and_cut_no_entity(pieces, length):
    text, entities = "", []
    for piece, is_entity in pieces:
        entities += [{"start": len(text), "end": len(text) + len(piece), "label": "X"}] * is_entity
        text += piece
    cut = list(segments([{"text": text, "entities": entities}], length))
    assert "".join(segment.text for segment in cut) == text
    found = [segment.text[start:end] for segment in cut for start, end, _ in segment.spans]
    assert found == [piece for piece, is_entity in pieces if is_entity]


def test_a_seed_repeats_a_run(records, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        softlexicon.train(records[:60], tmp_path / name, records[60:70], seed=seed, **QUICK)
    assert same_weights(tmp_path / "a", tmp_path / "b")
    assert not same_weights(tmp_path / "a", tmp_path / "c")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "c"]


def test_the_best_epoch_is_kept_and_its_score_is_logged(records, tmp_path, caplog):
    caplog.set_level(logging.INFO, "softlexicon")
    unsteady = QUICK | {
        "epochs": 6,
        "learning_rate": 0.02,
        "epoch_decay": -2,
        "per_device_train_batch_size": 8,
    }
    scores = softlexicon.train(records[:200], tmp_path / "model", records[200:260], **unsteady)
    logged = [float(figure) for figure in re.findall(r"Epoch.*dev F1 ([\d.]+)", caplog.text)]
    assert logged[-1] < max(logged) == round(100 * scores["f1"], 2)
    again = softlexicon.score(
        records[200:260], softlexicon.tag_records(softlexicon.load(tmp_path / "model"), records[200:260])
    )
    assert again == scores


def test_a_core_for_each_direction_changes_no_weight(records, tmp_path):
    threads = torch.get_num_threads()
    try:
        for count in (1, 2):
            torch.set_num_threads(count)
            softlexicon.train(records[:100], tmp_path / str(count), **QUICK)
            assert torch.get_num_threads() == count
    finally:
        torch.set_num_threads(threads)
    torch.testing.assert_close(weights(tmp_path / "1"), weights(tmp_path / "2"))


@pytest.mark.parametrize(("first_f1", "keeps_last"), [(0.81, True), (0.85, False)])
def test_an_early_epoch_must_beat_the_noise_of_a_drawn_dev_set(
    records, tmp_path, monkeypatch, first_f1, keeps_last
):
    options, score_on = QUICK | {"epochs": 2, "dev_share": 0.6}, fitting.score_on
    scores = softlexicon.train(records, tmp_path / "last", **options, load_best_model_at_end=False)
    assert scores["gold"] >= ENOUGH_MENTIONS
    script = iter([first_f1, 0.8, 0.8])
    monkeypatch.setattr(fitting, "score_on", lambda *job: score_on(*job) | {"f1": next(script)})
    softlexicon.train(records, tmp_path / "chosen", **options)
    assert same_weights(tmp_path / "last", tmp_path / "chosen") == keeps_last


def test_the_later_epoch_wins_a_tie(records, tmp_path):
    unlabelled = [{"text": "好", "entities": []}]
    softlexicon.train(records[:20], tmp_path / "tied", unlabelled, **QUICK | {"epochs": 3})
    softlexicon.train(
        records[:20], tmp_path / "last", unlabelled, **QUICK | {"epochs": 3, "load_best_model_at_end": False}
    )
    assert same_weights(tmp_path / "tied", tmp_path / "last")


def test_a_word_with_no_vector_that_training_never_saw_takes_the_shared_one(records, tmp_path):
    (tmp_path / "raw.txt").write_text("甲乙丙\n甲乙丙丁", "utf-8")
    options = {
        "lexicon": [("甲乙丙", 0, ()), ("甲乙", 0, ()), ("患者", 0, ())],
        "unlabeled": tmp_path / "raw.txt",
    }
    softlexicon.train(
        [*records[:60], {"text": "好\ud800", "entities": []}],
        tmp_path / "model",
        records[60:65],
        **QUICK | options,
    )
    assert torch.equal(word_vector(tmp_path / "model", "甲乙"), word_vector(tmp_path / "model", "SHARED"))
    assert word_vector(tmp_path / "model", "SHARED").any()


def test_the_default_recipe_reaches_its_floor(records, tmp_path):
    scores = softlexicon.train(
        records[:500], tmp_path / "model", records[500:700], default_lexicon="medical", epochs=8
    )
    assert scores["f1"] > 0.57  # 0.63 as measured


def test_exported_text_trains_as_plain_text_does(records, tmp_path):
    def exported(record):
        entities = [
            entity | {"start": entity["start"] + 3, "end": entity["end"] + 3} for entity in record["entities"]
        ]
        return {"text": f"<b>{record['text'].replace('术', '術')}</b>", "entities": entities}

    settings = QUICK | {"hint_share": 0}
    softlexicon.train(records[:40], tmp_path / "plain", records[40:45], **settings)
    softlexicon.train(list(map(exported, records[:40])), tmp_path / "exported", records[40:45], **settings)
    assert same_weights(tmp_path / "plain", tmp_path / "exported")


def test_too_many_labels_are_refused_and_a_tiny_dev_set_is_named(records, tmp_path, caplog):
    data = [{"text": f"字{n}", "entities": [{"start": 0, "end": 1, "label": f"L{n}"}]} for n in range(1000)]
    with pytest.raises(ValueError, match="learns 100 at most"):
        softlexicon.train(data, tmp_path / "model")
    softlexicon.train(records[:20], tmp_path / "model", **QUICK)
    assert "dev set is too small" in caplog.text


def test_weights_that_diverged_are_not_saved(records, tmp_path):
    with pytest.raises(ValueError, match="diverged"):
        softlexicon.train(records[:100], tmp_path / "model", preset="fast", learning_rate=1e3, **QUICK)
    assert not (tmp_path / "model").exists()


def test_a_work_folder_is_private_and_serves_one_run(records, tmp_path):
    with working_beside(tmp_path / "model", resume=False) as folder:
        assert folder.stat().st_mode & 0o077 == 0
        with pytest.raises(ValueError, match="Another run"):
            softlexicon.train(records[:20], tmp_path / "model", resume=True, **QUICK)
        assert folder.exists()
    assert not any(tmp_path.iterdir())


def test_a_checkpoint_holds_no_text_path_or_pickle(checkpoint, records):
    listed = "\n".join(term.word for term in softlexicon.starter_lexicon())
    labels = "\n".join(softlexicon.load(checkpoint).model.crf.labels)
    runs = {record["text"][at : at + 3] for record in records for at in range(len(record["text"]) - 2)}
    private = {run for run in runs if len(run.encode()) > 7 and run not in listed and run not in labels}
    for path in checkpoint.glob("*.*"):
        assert path.suffix in (".json", ".py", ".md", ".safetensors")
        assert path.stat().st_mode == (checkpoint / "config.json").stat().st_mode
        content = path.read_bytes().decode(errors="replace")
        assert checkpoint.parent.name not in content
        assert not private & {content[at : at + 3] for at in range(len(content))}, path


@pytest.mark.parametrize("moment", ["in a step", "while saving", "while finishing"])
def test_a_stopped_run_resumes_to_the_same_weights(records, tmp_path, monkeypatch, moment):
    data, settings = records[:70], QUICK | {"epochs": 3}
    softlexicon.train(data, tmp_path / "whole", **settings)
    owner, name, fatal_call = {
        "in a step": (Trainer, "_clip_grad_norm", 4),
        "while saving": (TrainerState, "save_to_json", 2),
        "while finishing": (softlexicon.LexiconTokenizer, "save_vocabulary", 1),
    }[moment]
    original, calls = getattr(owner, name), []

    def dying(*args, **kwargs):
        calls.append(name)
        if len(calls) == fatal_call:
            raise KeyboardInterrupt
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, dying)
    with pytest.raises(KeyboardInterrupt):
        softlexicon.train(data, tmp_path / "model", **settings)
    assert not (tmp_path / "model").exists()
    with pytest.raises(ValueError, match="--resume"):
        softlexicon.train(data, tmp_path / "model", **settings)
    with pytest.raises(ValueError, match="other data or settings"):
        softlexicon.train(data, tmp_path / "model", resume=True, **settings | {"dropout": 0.1})
    softlexicon.train(data, tmp_path / "model", resume=True, **settings)
    assert same_weights(tmp_path / "whole", tmp_path / "model")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rat": 1}, "Did you mean learning_rate"),
        ({"dropout": "high"}, "such as 0"),
        ({"patience": 1.5}, "a whole number"),
        ({"label_smoothing_factor": 0.1}, "does not apply"),
        ({"unlabeled": "-"}, "is a pipe"),
        ({"preset": "big"}, "no preset"),
        ({"sequence_encoder": "cnn"}, "one of lstm"),
        ({"teachers": ["x"]}, "--unlabeled"),
        ({"distill": True}, "--unlabeled"),
        ({"keep_labels": True}, "--from"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(records, tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        softlexicon.train(records[:20], tmp_path / "model", **QUICK | settings)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("form", ["text", "no header", "binary", "gensim"])
def test_vector_files_of_every_form(tmp_path, form):
    table, path = KeyedVectors(3), str(tmp_path / "vectors")
    table.add_vectors(["胆囊", "CT"], np.array([[1, 2, 3], [4, 5, 6.5]]))
    if form == "gensim":
        table.save(path)
    else:
        table.save_word2vec_format(path, binary=form == "binary", write_header=form != "no header")
    keys, values = read_vectors(path, allow_pickle=form == "gensim")
    assert (keys, values.tolist()) == (["胆囊", "CT"], [[1, 2, 3], [4, 5, 6.5]])


def test_other_files_are_not_taken_for_vectors(raw_text):
    with pytest.raises(ValueError, match="file of vectors"):
        read_vectors(raw_text)


@pytest.mark.parametrize("frozen", [False, True])
def test_given_vectors_set_the_size_and_join_the_lexicon(records, tmp_path, frozen):
    (tmp_path / "words.txt").write_text("患者 1 -1 1\n从未出现 1 -1 1\n另一个词 -2 2 -2\n", "utf-8")
    options = {"vectors": {"words": tmp_path / "words.txt"}, "freeze_vectors": frozen}
    softlexicon.train(records[:60], tmp_path / "model", **QUICK | options)
    seen, unseen = (word_vector(tmp_path / "model", word) for word in ("患者", "从未出现"))
    assert unseen.sign().tolist() == [1, -1, 1]
    assert torch.equal(seen, unseen) == frozen


@pytest.mark.parametrize("prefix", ["", "hf:"])
def test_characters_start_from_an_encoder_that_tagging_does_not_need(records, tiny_bert, tmp_path, prefix):
    options = {"vectors": {"characters": prefix + tiny_bert}, "freeze_vectors": True}
    softlexicon.train(records[:20], tmp_path / "model", **QUICK | options)
    ner, tokenizer = softlexicon.load(tmp_path / "model"), AutoTokenizer.from_pretrained(tiny_bert)
    assert ner.model.bert is None and tiny_bert not in (tmp_path / "model/README.md").read_text("utf-8")

    seen = "".join(record["text"] for record in records[:20])
    unseen = sorted(set(tokenizer.get_vocab()) & set("胃肝肾肺肠胆脾胰骨脑眼耳鼻喉膝髋踝腕") - set(seen))
    text = "患者术" + "".join(unseen)
    ours = ner.model.embeddings.eval()._characters(torch.tensor([list(map(ord, text))]))[0]
    table = AutoModel.from_pretrained(tiny_bert).get_input_embeddings().weight
    theirs = normalize(table[tokenizer.convert_tokens_to_ids(list(text))])
    ratios = torch.pdist(ours) / torch.pdist(theirs)  # a tiny encoder keeps all its components
    assert unseen and torch.allclose(ratios, ratios[0], rtol=1e-3)


def test_a_model_that_is_no_encoder_gives_no_vectors(records, checkpoint, tmp_path):
    with pytest.raises(ValueError, match="one token for each Chinese character"):
        softlexicon.train(records[:20], tmp_path / "model", vectors={"characters": checkpoint})
    with pytest.raises(ValueError, match="is no encoder"):
        softlexicon.train(records[:20], tmp_path / "model", vectors={"characters": tmp_path})


def test_a_built_lexicon_carries_counts_and_vectors(records, raw_text, tmp_path):
    softlexicon.build_lexicon(
        tmp_path / "built", raw_text, QUICK["lexicon"], "none", word_size=5, vector_epochs=1
    )
    softlexicon.train(
        records[:60], tmp_path / "model", records[60:70], **QUICK | {"lexicon": tmp_path / "built"}
    )
    ner = softlexicon.load(tmp_path / "model")
    assert ner.model.config.word_size == 5
    assert "terms given in Python" in (tmp_path / "model" / "README.md").read_text("utf-8")
    assert ner.tokenizer.lexicon.words == ["胆囊", "切除术"]
    assert ner.tokenizer.vocabulary.counts[0] == sum(
        record["text"].count("胆囊") for record in records[:60] + records[300:600]
    )


def test_a_teacher_lifts_a_student_with_few_labels(checkpoint, records, raw_text, tmp_path):
    data, settings = records[1:20], QUICK | {"epochs": 8, "learning_rate": 0.03, "unlabeled": raw_text}
    alone = softlexicon.train(data, tmp_path / "alone", records[600::10], **settings)
    taught = softlexicon.train(
        data, tmp_path / "taught", records[600::10], teachers=[checkpoint], teacher_share=40, **settings
    )
    assert taught["f1"] > alone["f1"] + 0.1


def test_added_words_recover_missed_mentions_without_training(checkpoint, trained, records):
    ner, dev = softlexicon.load(checkpoint), records[::10]

    def missed():
        return {
            (number, record["text"][start:end], label)
            for number, (record, found) in enumerate(
                zip(dev, ner([record["text"] for record in dev]), strict=True)
            )
            for start, end, label in set(spans(record["entities"])) - set(spans(found))
        }

    before = missed()
    ner.tokenizer.add_words((word, 0, (label,)) for _, word, label in before)
    assert len(missed()) < 0.6 * len(before)


def test_mentions_that_taught_the_types_are_not_saved(checkpoint, ner):
    stored = json.loads((checkpoint / "vocabulary.json").read_bytes())["lexicon"]["words"]
    fold_text = ner.tokenizer.vocabulary.fold_text
    assert set(map(fold_text, stored)) == {fold_text(term.word) for term in softlexicon.starter_lexicon()}
