import pytest
from hypothesis import given
from hypothesis import strategies as st

import softlexicon
from modeling_softlexicon.tags import keep_longest
from softlexicon.training.nesting import in_layers, layers_needed
from tests.support.common import spans
from tests.support.training import QUICK

SITES = "腹胸头腰背肩膝足"


def record(text, *marked):
    return {"text": text, "entities": [{"start": s, "end": e, "label": label} for s, e, label in marked]}


NESTED = [
    record(f"诉{site}痛{days}天", (1, 3, "症状"), (1, 2, "部位")) for site in SITES for days in "一二三"
]


def test_layers_run_outermost_then_from_the_innermost_up():
    outer, middle, inner, alone = (0, 6, "A"), (0, 3, "B"), (1, 2, "C"), (7, 8, "C")
    crossing, repeated = (5, 7, "D"), (0, 6, "E")
    layers = in_layers([alone, inner, crossing, middle, repeated, outer], 3)
    assert layers == [[outer, alone], [inner, alone], [middle, alone]]


@given(st.sets(st.tuples(st.integers(0, 12), st.integers(1, 6), st.sampled_from("AB"))))
def test_no_layer_overlaps_itself(drawn):
    given_spans = {(start, start + length, label) for start, length, label in drawn}
    for layer in in_layers(given_spans, 3):
        assert layer == keep_longest(layer) and set(layer) <= given_spans


def test_a_stray_overlap_adds_no_layer():
    flat = [record("腹痛", (0, 2, "症状"))] * 1000
    assert [layers_needed(data) for data in (flat, flat + NESTED[:1], flat + NESTED)] == [1, 1, 2]


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_nested_data_gives_a_model_that_nests_and_teaches_so(tmp_path, preset):
    settings = QUICK | {
        "epochs": 12,
        "learning_rate": 0.01,
        "per_device_train_batch_size": 6,
        "preset": preset,
    }
    assert softlexicon.train(NESTED, tmp_path / "teacher", NESTED[:3], **settings)["f1"] == 1
    (tmp_path / "raw.txt").write_text("\n".join(each["text"] for each in NESTED), "utf-8")
    taught = {"teachers": [tmp_path / "teacher"], "unlabeled": tmp_path / "raw.txt", "teacher_share": 30}
    softlexicon.train(
        NESTED[:1], tmp_path / "student", NESTED[1:2], **settings | taught, load_best_model_at_end=False
    )
    assert spans(softlexicon.load(tmp_path / "student")("诉膝痛二天")) == [(1, 3, "症状"), (1, 2, "部位")]
