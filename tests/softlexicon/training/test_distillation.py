import logging

import pytest
import torch

import softlexicon
from softlexicon.training import distillation, teaching
from softlexicon.training.teaching import taught_records, teach
from tests.support.training import QUICK, same_weights


def test_teachers_vote():
    def teacher(*found):
        return lambda texts: [
            [{"start": s, "end": e, "entity_group": "X", "word": "", "score": score} for s, e, score in found]
        ]

    one, other = teacher((0, 1, 0.5), (2, 3, 0.9), (4, 5, 0.6)), teacher((0, 1, 0.5))
    assert next(teach([one, other], ["一二三四五"], ["X"])) == [(0, 1, "X"), (2, 3, "X")]
    assert next(teach([one, other, other], ["一二三四五"], ["X"])) == [(0, 1, "X")]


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
