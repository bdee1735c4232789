"""Stopped runs, bad rows and pipes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import pytest

from datasets_scripts.corpus import read_corpus
from softlexicon.annotation.journal import Journal
from tests.support import word_tagger
from tests.support.common import ROOT

TEXTS = [f"{number:02}否认胃癌。" for number in range(22)]
SCRIPT = sys.executable, word_tagger.__file__, "predict", "words"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def write(texts, bad_row=None):
    lines = [json.dumps({"id": f"N{number}", "text": text}) for number, text in enumerate(texts)]
    if bad_row is not None:
        lines[bad_row] = '{"text": "cut'
    Path("in.jsonl").write_text("\n".join(lines))


def names():
    return sorted(path.name for path in Path().iterdir())


def parsed(lines):
    return list(map(json.loads, lines.splitlines()))


@pytest.mark.parametrize(
    "output",
    ["out.jsonl", "out.csv", "out.xlsx", "out.conll", "out.json --to label-studio", "out.csv --group-by id"],
)
def test_a_mended_run_goes_on_and_writes_what_a_clean_one_does(predict, tagger, output):
    arguments = "in.jsonl", "--html", "page.html", "-o", *output.split()
    path = Path(output.split()[0])

    def written():
        content = read_corpus(path).detailed if path.suffix == ".xlsx" else path.read_bytes()
        return content, Path("page.html").read_bytes()

    write(TEXTS, bad_row=21)
    message = predict(*arguments, fails=True)
    assert "line 22" in message and "Run the command again" in message
    assert names() == ["in.jsonl", f"{path}.predicting"]
    folder = Path(f"{path}.predicting")
    assert folder.stat().st_mode & 0o777 == 0o700
    kept = [record for lot in sorted(folder.glob("*.jsonl")) for record in parsed(lot.read_bytes())]
    assert [record["text"] for record in kept] == TEXTS[:21]

    write(TEXTS)
    predict(*arguments)
    assert tagger.seen == TEXTS[20:] and not folder.exists()
    resumed = written()
    predict(*arguments)
    assert tagger.seen == TEXTS and written() == resumed


def test_work_survives_sigkill(predict, tagger):
    texts = [*TEXTS[:13], word_tagger.FATAL, *TEXTS[13:]]
    write(texts)
    killed = subprocess.run([*SCRIPT, "in.jsonl", "-o", "out.jsonl"], env=ENVIRONMENT)
    assert killed.returncode == -signal.SIGKILL and names() == ["in.jsonl", "out.jsonl.predicting"]
    predict("in.jsonl", "-o", "out.jsonl")
    assert tagger.seen == texts[12:] and names() == ["in.jsonl", "out.jsonl"]
    assert [record["text"] for record in parsed(Path("out.jsonl").read_bytes())] == texts


@pytest.mark.parametrize("change", ["--no-resume", "--min-score=0.5", "a list", "the model", "a text"])
def test_work_is_done_again_where_it_would_differ(predict, tagger, change):
    Path("words").mkdir()
    files = {"a list": Path("block.txt"), "the model": Path("words/weights")}
    for file in files.values():
        file.write_text("one")
    arguments = "in.jsonl", "-o", "out.jsonl", "--block", "block.txt"
    write(TEXTS, bad_row=20)
    predict(*arguments, fails=True)
    texts = ["00确诊胃癌。", *TEXTS[1:]] if change == "a text" else TEXTS
    write(texts)
    if change in files:
        files[change].write_text("another")
    predict(*arguments, *[change] * change.startswith("--"))
    assert tagger.seen == (texts[:4] + texts[20:] if change == "a text" else texts)


def test_keep_going_answers_a_bad_row_in_its_place(predict):
    write(TEXTS, bad_row=5)
    records = parsed(predict("in.jsonl", "--keep-going"))
    assert [record["text"] for record in records] == [*TEXTS[:5], "", *TEXTS[6:]]
    assert "line 6" in records[5]["error"]
    assert "No row" in predict("in.jsonl", "--keep-going", "--column", "absent", "-o", "out.csv", fails=True)


@pytest.mark.parametrize(
    ("row", "cause"), [("A,soon,胃癌", "not a day"), (",2024-03-01,胃癌", "belongs to no group")]
)
def test_a_bad_date_or_stay_is_a_bad_row(predict, row, cause):
    Path("in.csv").write_text(f"stay,day,text\nA,,胃癌\n{row}\n", "utf-8")
    arguments = "in.csv", "--date-column", "day", "--group-by", "stay"
    message = predict(*arguments, fails=True)
    assert "line 3" in message and cause in message
    assert [fact["mentions"] for fact in parsed(predict(*arguments, "--keep-going"))] == [1, 1]
    assert "no column 'Day'" in predict("in.csv", "--date-column", "Day", fails=True)


def test_the_work_folder_is_never_shared_or_taken(predict):
    write(TEXTS)
    with Journal(Path("out.jsonl").resolve()).held():
        assert "Another run" in predict("in.jsonl", "-o", "out.jsonl", fails=True)
    Path("out.jsonl.predicting").mkdir()
    Path("out.jsonl.predicting/mine.txt").touch()
    assert "Move that away" in predict("in.jsonl", "-o", "out.jsonl", fails=True)


@pytest.mark.parametrize("output", ["--html in.jsonl", "--html in.jsonl/page.html", "--html .", "-o ."])
def test_a_bad_output_is_refused_before_any_tagging(predict, tagger, output):
    write(TEXTS)
    predict("in.jsonl", *output.split(), fails=True)
    assert not tagger.seen and names() == ["in.jsonl"]


@contextmanager
def co_process(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*SCRIPT, *arguments], env=ENVIRONMENT, **pipes) as process:
        watchdog = Timer(60, process.kill)
        watchdog.start()

        def ask(line):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        yield process, ask
        watchdog.cancel()


def test_a_pipe_is_answered_line_by_line():
    with co_process("--context", "--keep-going") as (process, ask):
        assert ask('{"text": "否认胃癌"}')["entities"][0]["attributes"]["assertion"] == "absent"
        assert "line 2" in ask("{")["error"]
        assert ask('{"text": "好"}') == {"text": "好", "entities": []}
        process.terminate()  # while a read waits
        assert process.wait() == 128 + signal.SIGTERM and b"Fatal" not in process.stderr.read()


def test_a_fast_pipe_loses_no_line_and_a_bad_one_comes_after_the_good():
    with co_process() as (process, _):
        answers, message = process.communicate("\n".join(TEXTS * 50).encode() + b"\n\xff\n")
    assert [record["text"] for record in parsed(answers)] == TEXTS * 50
    assert process.returncode == 1 and b"line 1101" in message
