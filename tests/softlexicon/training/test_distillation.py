import logging

import pytest
import torch

import softlexicon
from softlexicon.training import distillation, teaching
from softlexicon.training.teaching import agreed, shares_of, taught_records
from tests.support.training import QUICK, same_weights

OUTER, INNER, CROSSING, APART = (0, 4, "X"), (0, 2, "Y"), (3, 6, "X"), (8, 9, "X")


@pytest.mark.parametrize(
    ("opinions", "expected"),
    [
        ([{APART: 0.1}], [APART]),
        ([{APART: 0.1}, {APART: 0.2}], [APART]),
        ([{APART: 0.7}, {}], [APART]),
        ([{APART: 0.5}, {}], []),
        ([{OUTER: 0.8}, {CROSSING: 0.9}], [CROSSING]),
        ([{OUTER: 0.8}, {INNER: 0.9}], [INNER]),
        ([{OUTER: 0.8, INNER: 0.7}, {INNER: 0.9}], [INNER, OUTER]),
    ],
)
def test_teachers_agree_by_their_scores(opinions, expected):
    assert agreed(opinions, shares_of([False] * len(opinions))) == expected


def test_bert_has_as_much_say_as_all_the_small_teachers():
    assert shares_of([True, False, False]) == [0.5, 0.25, 0.25]
    assert shares_of([True, True]) == shares_of([False, False]) == [0.5, 0.5]


def test_labelling_goes_on_from_a_line_that_was_cut(checkpoint, ner, records, tmp_path, monkeypatch):
    job = (
        [checkpoint],
        [record["text"] for record in records[:10]],
        ner.model.crf.labels,
        torch.device("cpu"),
        tmp_path,
    )
    whole = taught_records(*job)
    [path] = tmp_path.iterdir()
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])
    assert taught_records(*job) == whole and path.read_bytes() == content
    monkeypatch.delattr(teaching, "load_teacher")
    assert taught_records(*job) == whole and any(record["entities"] for record in whole)


def test_a_stopped_distillation_keeps_its_finished_stages(records, tiny_bert, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "softlexicon")
    softlexicon.write_records(records[:80], tmp_path / "raw.jsonl")
    options = QUICK | {"distill": True, "unlabeled": tmp_path / "raw.jsonl", "encoder": tiny_bert}
    options |= {"small_teachers": 2, "preset": "fast", "large.lstm_size": 8}
    softlexicon.train(records[:40], tmp_path / "whole", save_teacher=tmp_path / "teacher", **options)
    assert "This will take about" in caplog.text
    student, teacher = (softlexicon.load(tmp_path / name).model.config for name in ("whole", "teacher"))
    assert (student.sequence_encoder, student.bert, teacher.lstm_size) == ("convolutions", None, 8)
    assert "by 3 teacher" in (tmp_path / "whole/README.md").read_text("utf-8")
    assert teacher.bert and teacher.data_split == student.data_split

    stages, fit = [], distillation.fit

    def stopping_once(material, stage):
        stages.append(stage.folder.name)
        assert not {record["text"] for record in material.parts.dev} & {
            *material.parts.texts,
            *material.raw_texts,
        }
        if len(stages) == 3:
            raise KeyboardInterrupt
        return fit(material, stage)

    monkeypatch.setattr(distillation, "fit", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        softlexicon.train(records[:40], tmp_path / "model", **options)
    softlexicon.train(records[:40], tmp_path / "model", resume=True, **options)
    assert stages == ["small-teacher-1", "small-teacher-2", "large-teacher", "large-teacher"]
    assert same_weights(tmp_path / "whole", tmp_path / "model")
