"""The first page's commands run as they are written, in both languages."""

import re
import shlex
import shutil
import signal
import subprocess
import sys

import httpx
import pytest

from tests.support.common import ROOT


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"))


def commands(page):
    lines = "".join(blocks(page, "bash")).replace("\\\n", "").splitlines()
    return [words[1:] for line in lines if (words := shlex.split(line, comments=True))]


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_commands_write_what_they_name(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    *others, serving = commands(page)
    assert serving == ["serve", "starter"]
    for arguments in others:
        printed = command(*arguments)
        named = [
            arguments[place + 1] for place, word in enumerate(arguments) if word in ("--output", "--html")
        ]
        assert all((tmp_path / name).exists() for name in named)
        assert named or '"assertion": "absent"' in printed


def test_the_server_answers_the_request_that_is_shown():
    body = re.search("-d '(.*)'", "".join(blocks("README.zh.md", "sh")))[1]
    arguments = [sys.executable, "-m", "softlexicon", "serve", "starter", "--port", "0"]
    with subprocess.Popen(arguments, cwd=ROOT, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                found[0] for line in server.stderr if (found := re.search(r"http://[\d.]+:\d+", line))
            )
            reply = httpx.post(f"{address}/annotate", content=body, trust_env=False, timeout=60).json()
        finally:
            server.send_signal(signal.SIGTERM)
    assert reply["records"][0]["entities"][0]["attributes"]["assertion"] == "absent"


def test_the_python_example_gives_what_it_shows():
    *setup, call, shown = blocks("README.md", "python")[0].splitlines()
    names = {}
    exec("\n".join(setup), names)
    [found], [expected] = eval(call, names), eval(shown.removeprefix("# "))
    assert found == expected | {"score": pytest.approx(expected["score"], abs=0.05)}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
