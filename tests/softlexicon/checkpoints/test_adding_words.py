import shutil

from softlexicon.checkpoints.adding_words import add_words
from tests.support.common import INPUTS, ROOT


def test_a_copy_of_an_older_checkpoint_has_the_code_of_one_release(tmp_path):
    shutil.unpack_archive(INPUTS / "format-1.zip", tmp_path)
    assert add_words(tmp_path / "model", ["经自然腔道取标本"], copy := tmp_path / "copy") == 1
    packages = (ROOT / "modeling_softlexicon", ROOT / "tokenization_lexicon")
    current = {path.name: path.read_bytes() for package in packages for path in package.glob("*.py")}
    assert (copy / "pipeline_softlexicon.py").exists() and any((copy / "onnx").iterdir())
    assert all(path.read_bytes() == current[path.name] for path in copy.glob("*.py"))
