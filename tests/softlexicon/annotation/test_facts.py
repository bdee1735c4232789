import csv
import json
from pathlib import Path

import openpyxl
import pytest

NOTES = """住院号,入院日期,现病史,既往史
007,2024-03-04,胃癌入院。2024-03-09查CEA 4.1ng/ml。2024-03-06行胆囊切除术。,否认高血压。2023年确诊胃癌。
B,2024-03-05,其父患胃癌。,
C,2024-03-05,一般情况可。,
007,2024-03-04,2024-03-05查CEA 12.5ng/ml。2024-03-07行胆囊摘除术。2024-03-08确诊胃癌。,2010年行胆囊切除术。
"""
ARGUMENTS = "notes.csv", "--column", "现病史", "--column", "既往史", "--date-column", "入院日期"


@pytest.fixture(autouse=True)
def notes(tmp_path):
    (tmp_path / "notes.csv").write_text(NOTES, "utf-8")
    (tmp_path / "codes.csv").write_text("code,name\n51.22,胆囊切除术\n47.09,阑尾切除术\n", "utf-8")


def picked(rows, names):
    return [tuple(row[name] for name in names.split()) for row in rows]


def test_each_stay_gets_one_row_a_fact_wherever_its_notes_lie(predict):
    predict(*ARGUMENTS, "--group-by", "住院号", "--code-table", "手术=codes.csv", "-o", "facts.xlsx")
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook("facts.xlsx")}
    facts, other = ([dict(zip(head, row, strict=True)) for row in rows] for head, *rows in sheets.values())
    assert list(sheets) == ["facts", "other"]
    assert picked(facts, "住院号 term code time first_date mentions other_terms") == [
        ("007", "胃癌", None, "current", "2023", 3, None),
        ("007", "CEA", None, "current", "2024-03-05", 2, None),
        ("007", "胆囊切除术", "51.22", "current", "2024-03-06", 2, "胆囊摘除术"),
        ("007", "胆囊切除术", "51.22", "past", "2010", 1, None),
    ]
    assert facts[1]["values"] == "12.5 ng/ml (2024-03-05); 4.1 ng/ml (2024-03-09)"
    assert picked(facts, "evidence source")[3] == ("2010年行胆囊切除术。", "notes.csv, line 5, 既往史")
    assert picked(other, "住院号 term assertion subject mentions") == [
        ("007", "胃", "present", "patient", 1),
        ("007", "胃", "present", "patient", 2),
        ("007", "高血压", "absent", "patient", 1),
        ("B", "胃癌", "present", "other", 1),
        ("B", "胃", "present", "other", 1),
        ("C", None, None, None, 0),
    ]


def test_other_forms_keep_the_rest_apart_too(predict):
    arguments = *ARGUMENTS, "--group-by", "住院号", "--label", "疾病和诊断"
    rows = map(json.loads, predict(*arguments).splitlines())
    assert picked(rows, "term is_fact") == [("胃癌", True), ("高血压", False), ("胃癌", False), (None, False)]
    predict(*arguments, "-o", "facts.csv")
    facts, other = (
        Path(name).read_text("utf-8-sig").splitlines() for name in ("facts.csv", "facts.other.csv")
    )
    assert [row["term"] for row in csv.DictReader(facts)] == ["胃癌"]
    assert [row["term"] for row in csv.DictReader(other)] == ["高血压", "胃癌", ""]
    assert "also an input" in predict("facts.other.csv", "--group-by", "term", "-o", "facts.csv", fails=True)
    assert "--group-by writes" in predict(*arguments, "--to", "doccano", fails=True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--label 手术 --label 解剖部位", "胃 胆囊切除术"),
        ("--min-score 0.98", "胃癌 胆囊切除术"),
        ("--assertion absent", "高血压"),
        ("--assertion present --subject patient", "胆囊切除术"),
        ("--time past --label 手术", "胆囊切除术"),
    ],
)
def test_filters_apply_to_each_entity(predict, options, words):
    record = json.loads(
        predict("--text", "否认高血压。其父患胃癌。患者10年前行胆囊切除术。", *options.split())
    )
    assert [entity["word"] for entity in record["entities"]] == words.split()


def test_a_mistyped_filter_is_refused(predict):
    assert "one of 疾病和诊断" in predict("--text", "好", "--label", "疾病", fails=True)
    assert "one of present" in predict("--text", "好", "--assertion", "negated", fails=True)


def test_a_code_comes_with_context_and_a_hospitals_cues_count(predict):
    Path("ours.txt").write_text("[absent before]\n查毋\n", "utf-8")
    arguments = "--text", "查毋胆囊切除术", "--code-table", "手术=codes.csv"
    for cues, assertion in ((), "present"), (("--cues", "ours.txt"), "absent"):
        [entity] = json.loads(predict(*arguments, *cues))["entities"]
        assert (entity["codes"][0]["code"], entity["attributes"]["assertion"]) == ("51.22", assertion)
