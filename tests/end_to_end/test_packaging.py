import shutil
import zipfile

from tests.support.common import INPUTS, ROOT

PACKAGES = ["softlexicon", "datasets_scripts", "modeling_softlexicon", "tokenization_lexicon"]


def test_the_wheel_holds_every_file_and_runs_the_main_job(python, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    python("-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", "-w", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == expected
        wheel.extractall(site)

    script = f"""
import sys, softlexicon
from softlexicon.cli import app
assert softlexicon.__file__.startswith({str(site)!r})
app(["train", sys.argv[1], "--output", sys.argv[2], "--epochs", "1"], standalone_mode=False)
print(len(softlexicon.load(sys.argv[2]).tokenizer.lexicon))
"""
    words = python(
        "-c", script, INPUTS / "labelled" / "expected.jsonl", tmp_path / "model", PYTHONPATH=str(site)
    )
    assert int(words.stdout) > 300_000
