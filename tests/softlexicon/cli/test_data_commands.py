import json
import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from datasets_scripts.errors import InputError
from softlexicon.cli import app
from tests.support.common import ROOT

LABELLED = ROOT / "tests" / "inputs" / "labelled"
EXPECTED = (LABELLED / "expected.jsonl").read_bytes()


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)


def run_in_ascii_locale(*arguments):
    command = [sys.executable, "-c", "from softlexicon.cli import main; main()", *arguments]
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    return subprocess.run(command, cwd=ROOT, env=os.environ | locale, capture_output=True, check=False)


@pytest.mark.parametrize("path", sorted(LABELLED.iterdir()), ids=lambda path: path.name)
def test_convert_writes_records_from_every_form(path):
    assert run("convert", path).stdout_bytes == EXPECTED


def test_convert_writes_utf8_whatever_the_locale():
    assert run_in_ascii_locale("convert", LABELLED / "ccks2019_gb18030.json").stdout == EXPECTED


def test_a_bad_file_gets_one_message_and_nothing_is_written(tmp_path):
    result = run_in_ascii_locale("convert", LABELLED.parent / "bad/cut_off.jsonl", "-o", tmp_path / "a.csv")
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (1, b"", [])
    [message] = result.stderr.splitlines()
    assert b"cut_off.jsonl, line 3" in message


def test_convert_reads_standard_input_unswaps_and_counts():
    result = run("convert", "--unswap", "--to", "conll", "--label", "X", stdin="镜 I\n上 I\n".encode())
    assert result.stdout == "镜\tB-X\n下\tI-X\n\n"
    assert "repaired: 1" in result.stderr


def test_convert_spares_the_text_beside_a_brat_file(tmp_path):
    shutil.copytree(LABELLED / "brat", tmp_path / "brat")
    with pytest.raises(InputError, match="also an input"):
        run("convert", tmp_path / "brat/0.ann", "-o", tmp_path / "brat/0.txt")


def test_check_compares_files_and_measures_coverage():
    files, words = [LABELLED / "brat", LABELLED / "cluener.json"], LABELLED.parent / "lexicons/expected.txt"
    report = json.loads(run("check", *files, "--no-default-lexicon", "--lexicon", words, "--json").stdout)
    assert report["shared_texts"] == [{"parts": list(map(str, files)), "texts": 6}]
    assert report["coverage"]["检验"] == {"mentions": 1, "characters": 1}


def test_check_shows_the_parts_of_a_split():
    lines = run("check", LABELLED / "brat", "--split", "4:1:1", "--no-default-lexicon").stdout.splitlines()
    header, (title, *counts) = (line.split() for line in lines[:2])
    assert (header, title, sum(map(int, counts))) == (["train", "dev", "test"], "Records", 6)


@pytest.mark.parametrize(
    ("options", "sample"), [([], "行阑[尾切除术]"), (["--offsets", "from-1"], "行[阑尾切除术]")]
)
def test_check_shows_mentions_in_their_text_and_an_option_mends_them(options, sample):
    path = LABELLED.parent / "from-the-field" / "labelled" / "offsets_from_one.json"
    assert sample in run("check", path, "--no-default-lexicon", *options).stdout
