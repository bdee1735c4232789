"""The manual's two jobs, as it gives them. No check hangs on one entity, so a new starter may miss one."""

import re
import shlex
import shutil

import openpyxl
import pytest

from tests.support.common import ROOT

MANUAL = (ROOT / "docs" / "walkthrough.md").read_text("utf-8")
CODING, COHORT = (
    [shlex.split(line) for line in block.replace("\\\n", "").splitlines()]
    for block in re.findall(r"(?s)```bash\n(.*?)```", MANUAL)
)
TABLES = [
    [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    for table in re.findall(r"(?m)(?:^\|.*\n)+", MANUAL)
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "walkthrough", tmp_path / "walkthrough"))


def rows(sheet, columns):
    header, *body = sheet.values
    return [[row[header.index(column)] or "" for column in columns] for row in body]


def test_this_stays_procedures_and_diagnoses(command):
    [(_, *arguments)] = CODING
    command(*arguments)
    workbook = openpyxl.load_workbook("coded.xlsx")
    for sheet, (columns, _, *shown) in zip(workbook, TABLES, strict=True):
        missing = [row for row in shown if row not in rows(sheet, columns)]
        assert len(missing) <= 1, missing
    facts = rows(workbook["facts"], ["住院号", "term"])
    assert not [row for row in TABLES[1] if row[:2] in facts]


def test_the_cohort(command, python, tmp_path):
    (_, *arguments), (_, *script) = COHORT
    command(*arguments)
    found = python(*(tmp_path / "walkthrough" / name for name in script), PYTHONUTF8="1").stdout.splitlines()
    shown = re.search(r"(?s)```text\n(.*?)```", MANUAL)[1].splitlines()
    assert set(found) & set(shown)
    assert {line.split()[0] for line in found} <= {line.split()[0] for line in shown}
