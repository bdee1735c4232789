import csv
import re
import tracemalloc

import openpyxl
import pytest

from datasets_scripts.term_lists.words import read_terms
from softlexicon.terms.discovery import COLUMNS, CONTEXT_REACH, discover_terms, to_row
from softlexicon.terms.elements import ElementSplitter
from tests.support.tables import write_table
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH

AWKWARD_WORDS = ["=1+1切除术", "+胆囊切除术", "-80℃冷冻", "@胃", "'引号", "1-2", "007", 'a,"b";c', "Miles 术"]


def predicted(marked, score=0.9, label="手术"):
    """A record whose entities are the parts of `marked` in square brackets."""
    text, entities = "", []
    for index, part in enumerate(re.split(r"[\[\]]", marked)):
        if index % 2:
            entities.append(
                {"start": len(text), "end": len(text) + len(part), "label": label, "score": score}
            )
        text += part
    return {"text": text, "entities": entities}


def words(terms):
    return [term["word"] for term in terms]


def test_a_term_gets_its_count_mean_score_elements_and_best_sentence():
    records = [
        predicted("曾行[胃切除术]。", 0.5),
        predicted("无不适。今日行[胃切除术]，顺利。术后禁食。", 1.0),
        predicted("[胃切除术]后", 0.75),
    ]
    (term,) = discover_terms(records)
    assert to_row(term) == ["胃切除术", "手术", 3, 0.75, "胃/Ana 切除术/Lea", "今日行胃切除术，顺利。"]
    assert tuple(term) == COLUMNS


def test_terms_are_ordered_by_count_then_score():
    records = [predicted("[甲术]", 0.6), predicted("[乙术]", 0.9), predicted("[丙术][丙术]", 0.3)]
    assert words(discover_terms(records)) == ["丙术", "乙术", "甲术"]


def test_known_terms_match_whatever_their_width_case_and_spacing_but_not_their_digits():
    record = predicted("[ＭＩＬＥＳ术][Dixon 术][胃切除（远端）][1型糖尿病][2型糖尿病]")
    known = ["miles术", ("Dixon术", 0, ()), "胃切除(远端)", "1型糖尿病"]
    assert words(discover_terms([record], known)) == ["2型糖尿病"]


def test_spellings_of_one_term_are_one_row_and_labels_are_separate_rows():
    records = [predicted("[tace]", 0.5), predicted("[ TACE\n]", 0.9), predicted("[TACE]", label="药物")]
    rows = [to_row(term)[:3] for term in discover_terms(records)]
    assert rows == [["TACE", "手术", 2], ["TACE", "药物", 1]]
    assert [term["type"] for term in discover_terms(records, labels=["药物"])] == ["药物"]


def test_mentions_that_no_lexicon_could_hold_are_left_out():
    longest = "术" * MAX_WORD_LENGTH
    assert words(discover_terms([predicted(f"[ ][{longest}][{longest}术]")])) == [longest]


def test_the_context_of_an_endless_sentence_is_bounded():
    (term,) = discover_terms([predicted("前" * 999 + "[胃切除术]" + "后" * 999)])
    assert term["context"] == "前" * CONTEXT_REACH + "胃切除术" + "后" * CONTEXT_REACH


@pytest.mark.parametrize("argument", ["known", "labels"])
def test_a_string_is_not_taken_for_a_list(argument):
    with pytest.raises(TypeError, match=argument):
        discover_terms([], **{argument: "手术"})


def test_memory_does_not_grow_with_the_number_of_records():
    splitter = ElementSplitter()
    records = (predicted("无" * 2000 + "[胃切除术]") for _ in range(2000))  # 8 MB of text
    tracemalloc.start()
    (term,) = discover_terms(records, splitter=splitter)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert term["count"] == 2000
    assert peak < 1_000_000


def write_awkward_terms(path):
    terms = discover_terms(predicted(f"[{word}]") for word in AWKWARD_WORDS)
    write_table(path, COLUMNS, map(to_row, terms))


def assert_reads_as_awkward_terms(path):
    assert {(term.word, term.types) for term in read_terms(path)} == {(w, ("手术",)) for w in AWKWARD_WORDS}


@pytest.mark.parametrize("name", ["new.csv", "new.xlsx"])
def test_the_table_is_a_valid_term_list(tmp_path, name):
    write_awkward_terms(tmp_path / name)
    assert_reads_as_awkward_terms(tmp_path / name)


def test_the_csv_holds_no_formula_and_survives_saving_as_chinese_excel_does(tmp_path):
    path = tmp_path / "new.csv"
    write_awkward_terms(path)
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))] == []
    with path.open("w", encoding="gbk", newline="") as stream:
        csv.writer(stream).writerows([*row, "备注"] for row in rows)
    assert_reads_as_awkward_terms(path)


def test_the_workbook_holds_no_formula_and_survives_review(tmp_path):
    path = tmp_path / "new.xlsx"
    write_table(path, COLUMNS, map(to_row, discover_terms([predicted("[=甲术][=甲术][乙术]")])))
    workbook = openpyxl.load_workbook(path)
    assert {cell.data_type for row in workbook.active for cell in row} == {"s", "n"}
    workbook.active.delete_rows(3)
    workbook.active["B2"] = "Lea"
    workbook.save(path)
    assert [(term.word, term.types) for term in read_terms(path)] == [("=甲术", ("Lea",))]


def test_exported_forms_of_a_known_term_are_not_new():
    words = ["膽囊切除術", "胆囊<b>切除</b>术", "胆囊切\n除术", "阑尾切<br>除术"]
    records = [
        {"text": word, "entities": [{"start": 0, "end": len(word), "label": "手术", "score": 1.0}]}
        for word in words
    ]
    assert [term["word"] for term in discover_terms(records, known=["胆囊切除术"])] == ["阑尾切除术"]
