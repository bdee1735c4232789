import json
from pathlib import Path

import pytest

from datasets_scripts.corpus import read_corpus

TEXTS = ["胃癌", "", "高血压甲", "高血压乙", "行胆囊摘除术", "好", "行胆囊摘除术"]


@pytest.fixture(autouse=True)
def notes(tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(TEXTS * 30), "utf-8")


def test_doubt_about_a_term_counts_once(predict):
    chosen = [json.loads(line)["text"] for line in predict("in.txt", "--review", 9).splitlines()]
    assert chosen == ["高血压甲", "行胆囊摘除术", "胃癌", "高血压乙", "好"]


@pytest.mark.parametrize("output", ["a.xlsx", "a.jsonl", "a.jsonl --to doccano", "a.json --to label-studio"])
def test_the_chosen_texts_go_to_any_tool(predict, output):
    predict("in.txt", "--review", 2, "-o", *output.split())
    assert [record["text"] for record in read_corpus(Path(output.split()[0])).records] == [
        "高血压甲",
        "行胆囊摘除术",
    ]


def test_a_review_hides_no_doubtful_entity(predict):
    assert "Leave out" in predict("in.txt", "--review", 2, "--min-score", 0.9, fails=True)


def test_a_sheet_reads_a_dropped_mention_back_as_unknown(predict):
    predict("--text", "高血压甲", "--min-score", 1, "-o", "sheet.xlsx")
    assert read_corpus("sheet.xlsx").records == [{"text": "高血压甲", "entities": [], "unreviewed": [[0, 3]]}]
