import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from datasets_scripts.errors import InputError
from softlexicon.evaluation.attributes import has_attributes
from softlexicon.evaluation.labels import relabel
from softlexicon.evaluation.scoring import compare, score, spans_of
from softlexicon.reports.terminal import format_scores

TEXT = "患者因急性胆囊炎入院，全麻下行腹腔镜下胆囊切除术。"


def record(*spans, text=TEXT):
    return {"text": text, "entities": [{"start": s, "end": e, "label": label} for s, e, label in spans]}


def counts(row):
    return row["gold"], row["predicted"], row["correct"]


spans = st.builds(
    lambda start, length, label: (start, start + length, label),
    st.integers(0, 14),
    st.integers(1, 10),
    st.sampled_from("AB"),
)
records = st.lists(spans, max_size=8).map(lambda found: record(*found))
tags = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])


def test_hand_worked_example():
    gold = record((0, 2, "人"), (3, 8, "疾病"), (5, 7, "解剖"), (11, 13, "手术"), (15, 24, "手术"))
    predicted = record((0, 2, "人"), (3, 8, "疾病"), (8, 10, "人"), (11, 13, "药物"), (19, 24, "手术"))
    scores = score([gold, record()], [predicted, record((0, 1, "人"))])

    assert (scores["precision"], scores["recall"], scores["f1"]) == (2 / 6, 2 / 5, 4 / 11)
    assert (scores["records"], counts(scores)) == (2, (5, 6, 2))
    assert scores["errors"] == {"boundary": 1, "type": 1, "missed": 1, "spurious": 2}
    assert counts(scores["relaxed"]) == (5, 6, 3)
    assert counts(scores["long_terms"]) == (2, 2, 1)
    assert {label: counts(row) for label, row in scores["by_type"].items()} == {
        "人": (1, 3, 1),
        "疾病": (1, 1, 1),
        "解剖": (1, 0, 0),
        "手术": (2, 1, 0),
        "药物": (0, 1, 0),
    }
    assert {band: counts(row) for band, row in scores["by_length"].items()} == {
        "1": (0, 1, 0),
        "2": (3, 3, 1),
        "3-4": (0, 0, 0),
        "5-8": (1, 2, 1),
        "9-16": (1, 0, 0),
        "17+": (0, 0, 0),
    }
    assert json.loads(json.dumps(scores)) == scores
    assert "seen" not in scores


def test_a_mention_is_seen_when_its_text_was_a_training_mention_of_any_type():
    training = [record((0, 5, "症状"), text="急性胆囊炎，胆囊切除术")]
    gold, predicted = record((3, 8, "疾病"), (15, 24, "手术")), record((3, 8, "疾病"), (19, 24, "手术"))
    scores = score(iter([gold]), iter([predicted]), seen=iter(training))
    assert (counts(scores["seen"]), counts(scores["unseen"])) == ((1, 1, 1), (1, 1, 0))
    assert counts(score([gold], [predicted], seen=[])["unseen"]) == (2, 2, 1)


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([(0, 2, "A")], [(2, 4, "A")], ["missed", "spurious"]),
        ([(0, 4, "A")], [(0, 2, "A"), (2, 4, "A")], ["boundary", "spurious"]),
        ([(0, 2, "A"), (2, 4, "A")], [(0, 4, "A")], ["boundary", "missed"]),
        ([(0, 4, "A")], [(1, 5, "B")], ["type"]),
        ([(0, 2, "B"), (0, 6, "B")], [(0, 6, "A")], ["missed", "type"]),
        ([(0, 4, "A"), (0, 4, "B")], [(0, 4, "B")], ["missed", "correct"]),
        ([(0, 4, "A"), (0, 4, "A")], [(0, 4, "A"), (0, 4, "A")], ["correct"]),
    ],
)
def test_outcomes(gold, predicted, kinds):
    assert [outcome.kind for outcome in compare(record(*gold), record(*predicted))] == kinds


@given(st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=12), min_size=1, max_size=4))
def test_strict_scores_equal_seqeval(sentences):
    gold, predicted = ([[pair[side] for pair in pairs] + ["B-A"] for pairs in sentences] for side in (0, 1))
    ours = score(
        *(
            [record(*((start, last + 1, label) for label, start, last in get_entities(row))) for row in rows]
            for rows in (gold, predicted)
        )
    )
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0)
    for name, row in {"micro avg": ours, **ours["by_type"]}.items():
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [row[key] for key in ("precision", "recall", "f1", "gold")] == pytest.approx(expected)


@given(records, records)
def test_every_span_is_in_exactly_one_outcome(gold, predicted):
    outcomes = compare(gold, predicted)
    assert sorted(outcome.gold for outcome in outcomes if outcome.gold) == sorted(spans_of(gold))
    assert sorted(o.predicted for o in outcomes if o.predicted) == sorted(spans_of(predicted))
    for kind, wanted, found in outcomes:
        if wanted and found:
            assert wanted.start < found.end and found.start < wanted.end
            assert (wanted.label != found.label) == (kind == "type")


@given(records, records)
def test_boundary_errors_are_a_largest_matching(gold, predicted):
    wanted, found = spans_of(gold) - spans_of(predicted), spans_of(predicted) - spans_of(gold)
    overlaps = np.array(
        [a.label == b.label and a.start < b.end and b.start < a.end for a in wanted for b in found]
    ).reshape(len(wanted), len(found))
    largest = overlaps[linear_sum_assignment(overlaps, maximize=True)].sum()
    assert score([gold], [predicted])["errors"]["boundary"] == largest


def test_a_million_characters_where_every_span_overlaps_every_other():
    text, starts = "肝" * 1_000_000, range(0, 400_000, 20)
    gold = record(*((start, start + 500_000, "A") for start in starts), text=text)
    predicted = record(*((start + 1, start + 500_000, "A") for start in starts), text=text)
    assert score([gold], [predicted])["errors"]["boundary"] == 20_000


def test_no_entities_score_zero():
    scores = score([record()], [record()])
    assert (scores["precision"], scores["recall"], scores["f1"], scores["by_type"]) == (0, 0, 0, {})


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([], "Gold record 1 has no prediction"),
        ([record(), record()], "Prediction 2 has no gold record"),
        ([record(text=TEXT.replace("下", "上"))], "record 1 differ at offset 13.*'下'.*'上'"),
        ([record(text=TEXT[:-1])], "offset 24.*predicted text has ended"),
        ([record((20, 26, "A"))], "20-26 is empty or lies outside its text of 25"),
        ([record((2, 2, "A"))], "2-2 is empty"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(predicted, message):
    with pytest.raises(InputError, match=message):
        score([record()], predicted)


def test_a_lone_prediction_in_an_unreviewed_stretch_is_not_an_error():
    gold = {**record((3, 8, "A")), "unreviewed": [[15, 20], [0, 10], [1, 2], [12, 12]]}
    predicted = record((3, 8, "A"), (8, 10, "B"), (10, 15, "B"), (19, 22, "B"), (20, 22, "A"))
    spurious = [outcome.predicted for outcome in compare(gold, predicted) if outcome.kind == "spurious"]
    assert spurious == [(10, 15, "B"), (20, 22, "A")]
    assert counts(score([gold], [predicted])) == (1, 3, 1)


def test_labels_are_renamed_and_then_chosen():
    original = record((0, 2, "pro"), (3, 8, "dis"), (9, 10, "手术"))
    assert list(relabel([original], {"pro": "手术"}, ["手术"])) == [record((0, 2, "手术"), (9, 10, "手术"))]
    assert list(relabel([original])) == [original] == [record((0, 2, "pro"), (3, 8, "dis"), (9, 10, "手术"))]


def test_attributes_are_scored_where_the_gold_has_them_and_the_span_is_right():
    gold, predicted = (record((0, 2, "A"), (3, 8, "A"), (9, end, "A")) for end in (10, 11))
    assert not has_attributes([gold]) and "attributes" not in score([gold], [predicted])
    wanted = [
        {"assertion": "absent", "date": "", "dose": 5},
        {"assertion": "present"},
        {"assertion": "absent"},
    ]
    for entity, prediction, attributes in zip(gold["entities"], predicted["entities"], wanted, strict=True):
        entity["attributes"] = {**attributes, "cues": []}
        prediction["attributes"] = {"assertion": "absent", "time": "past", "dose": "5"}

    scores = score([gold], [predicted])
    rows = scores["attributes"]
    assert has_attributes([gold])
    assert {key: row["accuracy"] for key, row in rows.items()} == {"assertion": 0.5, "date": 1, "dose": 1}
    assert counts(rows["assertion"]["by_value"]["absent"]) == (1, 2, 1)
    assert "assertion: 50.00% right (1 of 2)" in format_scores(scores)
    assert "assertion = absent" in format_scores(scores)
