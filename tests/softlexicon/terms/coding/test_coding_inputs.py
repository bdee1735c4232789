"""The files and rows that code suggestions read, and the `code` command."""

import csv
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


def run(*arguments, stdin=None):
    app = typer.Typer()
    app.command()(code)
    return CliRunner().invoke(app, list(arguments), stdin, catch_exceptions=False)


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


def test_old_codes_are_counted_and_skipped_unless_most_are(caplog):
    examples = [("小胆", "00.0100+99.9900"), ("割阑尾", "00.0200"), ("旧名", "旧的标准名称")]
    with pytest.raises(InputError, match="lacks 3 of the examples' 5 codes"):
        CodeSuggester(TABLE, [*examples, ("另一个", "98.0000")])
    suggester = CodeSuggester(TABLE, examples)
    assert "Skipped 2 of the examples' 4 codes" in caplog.text
    assert codes_of(suggester, "小胆") == ["00.0100"]


def test_the_command_reads_standard_input(table):
    result = run("--code-table", table, stdin="阑尾切除术\n")
    assert json.loads(result.stdout)["codes"] == [{"code": "00.0200", "name": "阑尾切除术", "score": 1.0}]


def test_a_written_table_once_corrected_serves_as_examples(tmp_path, table):
    names = write(tmp_path / "names.csv", "住院号,手术\n007,胆囊切除+阑尾切除\n008,小胆\n009,天气\n")
    output = tmp_path / "coded.csv"
    run(names, "--code-table", table, "--column", "手术", "-o", str(output))
    rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
    assert [row["code_name"] for row in rows] == ["胆囊切除术", "阑尾切除术", "", ""]
    rows[2]["code"] = "00.0100"
    with output.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    suggester = CodeSuggester(table, output)
    assert codes_of(suggester, "小胆") == ["00.0100"]
    assert codes_of(suggester, "胆囊切除+阑尾切除") == ["00.0100", "00.0200"]


def test_the_command_scores_itself(tmp_path, table):
    known = write(
        tmp_path / "known.csv", "名称,编码\n胆囊切除术,00.0100\n阑尾摘除,00.0100+00.0200\n天气,00.0200\n"
    )
    report = run(known, "--code-table", table, "--score").stdout
    assert "Accuracy: 50.0%" in report
    assert "Precision: 100.0%, recall: 50.0%, F1: 66.7%" in report
    assert "50.0% of the codes, and 100.0% of those are right" in report
    held_out = run("--code-table", table, "--examples", known, "--score").stdout
    assert "Names: 1, of which 0 are among the examples" in held_out


def test_a_saved_ranker_serves_as_the_table(tmp_path, table):
    examples, saved = write(tmp_path / "e.csv", "小胆,00.0100\n"), str(tmp_path / "ranker.safetensors")
    assert run("--code-table", table, "--examples", examples, "--save", saved).stdout == ""
    assert json.loads(run("--code-table", saved, stdin="小胆").stdout)["codes"][0]["code"] == "00.0100"
    with pytest.raises(InputError, match="has learned already"):
        CodeSuggester(saved, examples)
    with pytest.raises(InputError, match="not a whole saved ranker"):
        CodeSuggester(write(tmp_path / "cut.safetensors", "{"))


def test_options_pick_the_table_s_columns(tmp_path):
    crosswalk = write(
        tmp_path / "x.csv", "甲版编码,甲版名称,乙版编码,乙版名称\nA01.1,阑尾切除,B02.2,阑尾切除术\n"
    )
    result = run(
        "--code-table", crosswalk, "--code-column", "乙版编码", "--name-column", "乙版名称", stdin="阑尾切除"
    )
    assert json.loads(result.stdout)["codes"][0]["code"] == "B02.2"
