import json
import pickle
import shutil

import pytest

import softlexicon
from softlexicon.checkpoints import onnx_graphs
from tests.support.common import spans

TEXT = "在全麻下行腹腔镜下胆囊切除术"


@pytest.fixture(scope="module")
def exported(checkpoint, tmp_path_factory):
    folder = shutil.copytree(checkpoint, tmp_path_factory.mktemp("onnx") / "model")
    softlexicon.export(folder)
    return folder


def test_the_command_runs_without_torch(python, exported, ner):
    script = "import sys; sys.modules.update(torch=None)\n"
    script += "from softlexicon.cli import main; main()"
    output = python("-c", script, "predict", exported, "--backend", "onnx", "--text", TEXT).stdout
    assert spans(json.loads(output)["entities"]) == spans(ner(TEXT)) != []


def test_the_pipeline_pickles(exported):
    ner = softlexicon.load(exported, backend="onnx")
    assert pickle.loads(pickle.dumps(ner))(TEXT) == ner(TEXT) != []


def test_a_failed_export_leaves_the_working_graph(exported, monkeypatch):
    monkeypatch.setattr(onnx_graphs, "_write_graph", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        softlexicon.export(exported)
    assert softlexicon.load(exported, backend="onnx")(TEXT)
