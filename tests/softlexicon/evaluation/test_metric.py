import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import accuracy_score, f1_score, precision_score, recall_score

from datasets_scripts.errors import InputError
from softlexicon.evaluation.metric import compute_metrics, load_metric, score_tags
from softlexicon.evaluation.scoring import score

BIO = ["O", "B-X", "I-X", "B-Y", "I-Y"]
BMES = ["B-X", "M-X", "E-X", "S-X", "O"]


def run(names, *rows):
    """Score (gold, predicted) strings of tags, in which `_` is -100, padded as the model and Trainer pad."""
    width = max(len(predicted.split()) for _, predicted in rows) + 2
    logits, labels = np.full((len(rows), width, len(names)), -69.0), np.full((len(rows), width), -100)
    logits[:, -1] = -100
    for row, (gold, predicted) in enumerate(rows):
        for position, (wanted, found) in enumerate(zip(gold.split(), predicted.split(), strict=True)):
            labels[row, position] = -100 if wanted == "_" else names.index(wanted)
            logits[row, position, names.index(found)] = 0
    return compute_metrics(dict(enumerate(names)))((logits, labels))


@pytest.mark.parametrize(
    ("names", "gold", "predicted", "f1"),
    [
        (BIO, "B-X _ _ O", "B-X I-X I-X O", 1),
        (BIO, "B-X _ _ O", "B-X I-X O O", 0),
        (BIO, "O B-X _ _", "O B-X I-X I-X", 1),
        (BIO, "O B-X _ _", "O B-X O O", 0),
        (BIO, "O B-X", "O B-X", 1),
        (BIO, "B-X O _", "B-X O B-Y", 2 / 3),
        (BIO, "B-X _ B-X _ I-X _", "B-X I-X B-X I-X I-X I-X", 1),
        (BMES, "S-X _ _ O", "B-X M-X E-X O", 1),
        (BMES, "O B-X _ E-X _", "O B-X M-X M-X E-X", 1),
        (BMES, "O B-X _ E-X _", "O B-X M-X E-X O", 0),
    ],
)
def test_minus_100_continues_a_word_and_padding_does_not(names, gold, predicted, f1):
    longer = " ".join("O" * 9)
    assert run(names, (gold, predicted))["f1"] == pytest.approx(f1)
    assert run(names, (gold, predicted), (longer, longer), ("", ""))["f1"] == pytest.approx(f1)


def test_long_terms_are_measured_in_characters():
    scores = run(BIO, ("B-X _ _ _ _ B-Y _", "B-X I-X I-X I-X I-X B-Y O"))
    assert scores == {"precision": 0.5, "recall": 0.5, "f1": 0.5, "long_terms_f1": 1, "relaxed_f1": 1}


@given(st.lists(st.lists(st.tuples(*[st.sampled_from(BIO)] * 2), min_size=1, max_size=9), min_size=1))
def test_compute_metrics_equals_seqeval_on_characters(sentences):
    gold, predicted = ([[pair[side] for pair in pairs] for pairs in sentences] for side in (0, 1))
    scores = run(BIO, *zip(map(" ".join, gold), map(" ".join, predicted), strict=True))
    for name, oracle in {"precision": precision_score, "recall": recall_score, "f1": f1_score}.items():
        assert scores[name] == pytest.approx(oracle(gold, predicted, zero_division=0))


def test_the_stock_trainer_scores_words_as_the_scorer_scores_their_characters(tmp_path):
    import transformers

    from modeling_softlexicon.modeling_softlexicon import SoftLexiconForTokenClassification
    from modeling_softlexicon.tags import tags_to_spans
    from tokenization_lexicon.tokenization_lexicon import LexiconTokenizer

    def record(text, spans):
        return {"text": text, "entities": [{"start": s, "end": e, "label": label} for s, e, label in spans]}

    gold = [
        record("行阑尾切除术", [(1, 6, "X")]),
        record("患者因胆囊炎入院后行胆囊切除术", [(3, 6, "Y"), (10, 15, "X")]),
        record("考虑肝癌", [(2, 4, "Y")]),
        record("肝", [(0, 1, "Y")]),
    ]
    tokenizer = LexiconTokenizer.from_corpus([row["text"] for row in gold], ["阑尾", "切除术"])
    examples = []
    for row in gold:
        labels = [0] * len(row["text"])
        for start, end, label in map(dict.values, row["entities"]):
            labels[start:end] = [BIO.index(f"B-{label}")] + [-100] * (end - start - 1)
        examples.append({**tokenizer(row["text"]), "labels": labels})
    transformers.set_seed(0)
    model = SoftLexiconForTokenClassification.from_tokenizer(tokenizer, BIO)
    settings = {"learning_rate": 0.02, "max_steps": 25, "per_device_eval_batch_size": 2, "use_cpu": True}
    trainer = transformers.Trainer(
        model,
        transformers.TrainingArguments(tmp_path, save_strategy="no", **settings),
        train_dataset=examples,
        data_collator=transformers.DataCollatorForTokenClassification(tokenizer),
        compute_metrics=compute_metrics(model.config.id2label),
    )

    untrained, predicted = trainer.predict(examples), []
    for row, logits in zip(gold, untrained.predictions, strict=True):
        spans, _ = tags_to_spans(BIO[index] for index in logits[: len(row["text"])].argmax(-1))
        predicted.append(record(row["text"], spans))
    assert untrained.metrics["test_relaxed_f1"] == score(gold, predicted)["relaxed"]["f1"] < 1
    trainer.train()
    assert trainer.predict(examples).metrics["test_f1"] == 1


def test_hidden_states_after_the_logits_are_ignored():
    logits = np.eye(5)[None, [1, 2]]
    assert compute_metrics(BIO)(((logits, np.zeros((1, 2, 8))), np.array([[1, 2]])))["f1"] == 1


@pytest.mark.parametrize("shape", [(1, 5), (1, 5, 3)])
def test_logits_that_do_not_fit_the_tags_are_refused(shape):
    with pytest.raises(InputError, match="5 columns"):
        compute_metrics(BIO)((np.zeros(shape), np.zeros((1, 5), int)))


def test_tag_sequences_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="Sequence 2 has 2 reference tags and 1 predicted"):
        score_tags([["O"], ["O", "O"]], [["O"], ["O"]])


def test_compute_metrics_needs_neither_evaluate_nor_torch():
    code = "import sys; sys.modules.update(evaluate=None, torch=None); import softlexicon.evaluation.metric"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0


def test_the_metric_works_offline_directly_and_by_path(tmp_path, monkeypatch):
    evaluate = pytest.importorskip("evaluate")
    from softlexicon.evaluation import entity_metric

    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("The metric used the network"))
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path / "modules")
    references = [["B-X", "I-X", "O", "B-Y"], ["O", "B-X"]]
    predictions = [["B-X", "I-X", "O", "B-X"], ["B-X", "I-X"]]
    for metric in load_metric(cache_dir=tmp_path), evaluate.load(entity_metric.__file__, cache_dir=tmp_path):
        assert isinstance(metric, evaluate.Metric)
        metric.add(prediction=predictions[0], reference=references[0])
        scores = metric.compute(predictions=predictions[1:], references=references[1:])
        assert scores["overall_f1"] == scores["f1"] == pytest.approx(f1_score(references, predictions))
        assert scores["overall_accuracy"] == accuracy_score(references, predictions)
        assert scores["errors"] == {"boundary": 1, "type": 1, "missed": 0, "spurious": 0}
