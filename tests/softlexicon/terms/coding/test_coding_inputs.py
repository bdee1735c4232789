"""The files and rows that code suggestions read, and the `code` command."""

import json

import openpyxl
import pytest
import typer
from typer.testing import CliRunner

from datasets_scripts.errors import InputError
from softlexicon.cli.code import code
from softlexicon.terms.coding.aliases import own_aliases
from softlexicon.terms.coding.suggester import CodeSuggester

TABLE = [("00.0100", "胆囊切除术"), ("00.0200", "阑尾切除术")]


def write(path, text, encoding="utf-8"):
    path.write_text(text, encoding, newline="")
    return str(path)


def codes_of(suggester, name):
    return [code["code"] for code in suggester.code(name)["codes"]]


def run(*arguments):
    app = typer.Typer()
    app.command()(code)
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    return write(tmp_path / "table.csv", "编码,名称\n00.0100,胆囊切除术\n00.0200,阑尾切除术\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "\ufeff别名,含义,备注\r\n小胆,胆囊切除术,外科\r\n"),
        ("a.csv", "小胆,胆囊切除术\n,\n"),
        ("a.txt", "# ours, all = local\n小胆 = 胆囊切除术\n  \n"),
        ("a.txt", "小胆\t胆囊切除术"),
        ("a.txt", "小胆  胆囊切除术\n"),
    ],
)
def test_alias_files(tmp_path, name, text):
    assert own_aliases(write(tmp_path / name, text)) == [("小胆", "胆囊切除术")]


@pytest.mark.parametrize(
    "text",
    [
        "编码,科室,名称\n00.0100,外科,小胆\n",
        "term,standard_name\n小胆,胆囊切除术\n",
        "小胆,00.0100\n",
        "00.0100 小胆\n",
    ],
)
def test_example_files(tmp_path, text):
    assert codes_of(CodeSuggester(TABLE, write(tmp_path / "e.csv", text)), "小胆") == ["00.0100"]


def test_examples_in_a_workbook_with_several_codes_in_a_cell(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["甲+乙", "00.0100+00.0200"])
    workbook.save(tmp_path / "e.xlsx")
    assert codes_of(CodeSuggester(TABLE, tmp_path / "e.xlsx"), "甲+乙") == ["00.0100", "00.0200"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "table is empty"),
        (([(0.01, "胆囊切除术")],), "Row 1 of the code table.*as text"),
        (([("胆囊切除术", "00.0100")],), "not a code and then a name"),
        ((TABLE, [("小胆", "0.01")]), "Row 1 of the examples: '0.01' is neither.*Excel"),
        ((TABLE, (), [("小胆", " ")]), "Row 1 of the aliases"),
        ((TABLE, (), [("LC", "胆囊切除"), ("lc", "阑尾切除")]), "Row 2.*another meaning"),
    ],
)
def test_bad_rows_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        CodeSuggester(*arguments)


def test_the_command_writes_a_record_for_every_line(tmp_path, table):
    names = write(tmp_path / "names.txt", "小胆+割阑尾\r\n\r\n天气\r\n")
    aliases = write(tmp_path / "aliases.txt", "小胆=胆囊切除术\n")
    examples = write(tmp_path / "examples.csv", "name,code\n割阑尾,00.0200\n")
    result = run(names, "--code-table", table, "--aliases", aliases, "--examples", examples, "--top", "1")
    joined, blank, other = map(json.loads, result.stdout.splitlines())
    assert joined["text"] == "小胆+割阑尾"
    assert [[c["code"] for c in part["candidates"]] for part in joined["parts"]] == [["00.0100"], ["00.0200"]]
    assert blank == {"text": "", "codes": [], "parts": []}
    assert other["parts"] == [{"text": "天气", "start": 0, "end": 2, "candidates": []}]


def test_the_command_keeps_a_table_s_other_columns(tmp_path, table):
    names = write(tmp_path / "names.csv", "住院号,手术\n007,阑尾切除\n")
    run(names, "--code-table", table, "--column", "手术", "-o", str(tmp_path / "out.jsonl"))
    record = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert (record["住院号"], record["parts"][0]["candidates"][0]["code"]) == ("007", "00.0200")


def test_the_command_refuses_bad_input_and_writes_nothing(tmp_path, table):
    names = write(tmp_path / "names.txt", "阑尾切除\n" + "胃" * 2001)
    mangled = write(tmp_path / "mangled.csv", "编码,名称\n0.01,胆囊切除术\n47.09,阑尾切除术\n")
    output = tmp_path / "out.jsonl"
    with pytest.raises(InputError, match="turned into a number"):
        run(names, "--code-table", mangled, "-o", str(output))
    with pytest.raises(InputError, match="name 2: the name has 2,001 characters"):
        run(names, "--code-table", table, "-o", str(output))
    with pytest.raises(InputError, match="also an input"):
        run(names, "--code-table", table, "-o", names)
    assert not output.exists()


def test_a_file_with_no_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv has no rows"):
        own_aliases(write(tmp_path / "a.csv", "别名,含义\n"))
