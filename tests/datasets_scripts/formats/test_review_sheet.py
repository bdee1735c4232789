import csv
import json

import openpyxl
import pytest

from datasets_scripts.corpus import load_corpus, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.formats.writing import write_records
from datasets_scripts.starter import parse_inline
from datasets_scripts.texts import read_texts
from tests.support.common import INPUTS

LONG = json.loads((INPUTS / "from-the-field" / "labelled" / "long_sentence.jsonl").read_bytes())
NOTES = [parse_inline("{解剖:肝}大，{解剖:脾}大。无殊。行{手术:肝切除}术。"), parse_inline("{解剖:胃}痛。")]


def code(code, name, score=0.9):
    return {"code": code, "name": name, "score": score}


def coded():
    record = parse_inline("否认{疾病:卵巢癌}。")
    codes = [code("C56.x00", "卵巢恶性肿瘤"), code("M80000/3", "恶性肿瘤")]
    cues = [{"attribute": "assertion", "word": "否认", "start": 0, "end": 2}]
    record["entities"][0] |= {"score": 0.5, "attributes": {"assertion": "absent", "cues": cues}}
    record["entities"][0] |= {"codes": codes, "negated": True}
    return {"date": "2020-01-02", **record}


@pytest.fixture
def reviewed(tmp_path):
    """Write records, change cells by row number, and read them back. None deletes a row."""

    def reviewed(changes=(), records=NOTES, ending="xlsx", added=()):
        path = tmp_path / f"review.{ending}"
        write_records(records, path)
        if ending == "xlsx":
            workbook = openpyxl.load_workbook(path)
            header, *values = workbook["entities"].values
        else:
            header, *values = csv.reader(path.read_text("utf-8-sig").splitlines())
        rows = [dict(zip(header, row, strict=True)) for row in values]
        changes = dict(changes)
        kept = [row | changes.get(n, {}) for n, row in enumerate(rows, 1) if changes.get(n, {}) is not None]
        kept += [(rows[each.pop("copy") - 1] if "copy" in each else {}) | each for each in map(dict, added)]
        table = [header, *([row.get(name) for name in header] for row in reversed(kept))]  # as if sorted
        if ending == "xlsx":
            workbook["entities"].delete_rows(1, len(rows) + 1)
            for number, row in enumerate(table, 1):
                for column, value in enumerate(row, 1):
                    workbook["entities"].cell(number, column, value)
            workbook.save(path)
        else:
            with path.open("w", encoding="gb18030", newline="") as file:
                csv.writer(file).writerows(table)
        return read_corpus(path)

    return reviewed


def shown(corpus):
    """Write each record with its entities in place, and then the text that is unknown."""
    lines = []
    for record in corpus.records:
        text = marked = record["text"]
        for each in reversed(record["entities"]):
            start, end = each["start"], each["end"]
            marked = f"{marked[:start]}{{{each['label']}:{text[start:end]}}}{marked[end:]}"
        lines.append(" ?".join([marked, *(text[start:end] for start, end in record.get("unreviewed", ()))]))
    return lines


def test_a_workbook_reads_back_as_the_same_whole_records(tmp_path):
    texts = [record["text"] for record in read_texts(INPUTS / "hard_texts.jsonl")]
    texts += ["_x000D_\r\n =1", "合计", "\x01" * 40_000, "同文", "同文"]
    hard = [{"text": text, "entities": [[0, min(2, len(text)), "X"]]} for text in texts]
    partial = NOTES[0] | {"unreviewed": [[6, 9]], "id": 7, "tags": [{"a": None}]}
    records = read_corpus([LONG, coded(), partial, parse_inline("无"), *hard]).detailed
    write_records(records, tmp_path / "a.xlsx")
    assert read_corpus(tmp_path / "a.xlsx").detailed == records
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["entities"]
    assert sheet.auto_filter.ref and sheet.data_validations.dataValidation[0].formula1 == '"accept,reject"'


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"label": "疾病"}, "{解剖:肝}大，{解剖:脾}大。无殊。行{疾病:肝切除}术。"),
        ({"word": "肝切除术"}, "{解剖:肝}大，{解剖:脾}大。无殊。行{手术:肝切除术}。"),
        ({"word": "行肝"}, "{解剖:肝}大，{解剖:脾}大。无殊。{手术:行肝}切除术。"),
        ({"record": "１", "end": "14.0"}, "{解剖:肝}大，{解剖:脾}大。无殊。行{手术:肝切除术}。"),
        ({"verdict": "reject"}, "{解剖:肝}大，{解剖:脾}大。无殊。行肝切除术。"),
        ({"word": None}, "{解剖:肝}大，{解剖:脾}大。无殊。行肝切除术。"),
        ({"verdict": "错", "word": "肝"}, "{解剖:肝}大，{解剖:脾}大。无殊。行{手术:肝}切除术。"),
        (None, "{解剖:肝}大，{解剖:脾}大。无殊。行肝切除术。 ?肝切除"),
    ],
    ids=ascii,
)
def test_a_correction_changes_only_its_own_mention(reviewed, change, expected):
    assert shown(reviewed({3: change})) == [expected, "{解剖:胃}痛。"]


def test_once_a_row_is_accepted_blank_rows_are_unknown(reviewed, tmp_path):
    assert shown(reviewed({1: {"verdict": "accept"}})) == [
        "{解剖:肝}大，脾大。无殊。行肝切除术。 ?脾 ?无殊。行肝切除术。",
        "胃痛。 ?胃痛。",
    ]
    assert list(load_corpus(tmp_path / "review.xlsx")["unreviewed"]) == [[[3, 4], [6, 15]], [[0, 3]]]
    judged = {1: {"verdict": "对"}, 2: {"verdict": "reject"}, 3: {"label": "X"}, 4: {"verdict": "ok"}}
    assert shown(reviewed(judged)) == ["{解剖:肝}大，脾大。无殊。行{X:肝切除}术。", "{解剖:胃}痛。"]


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
@pytest.mark.parametrize("row", [{"record": 2}, {"sentence": "胃痛。"}, {"copy": 4}])
def test_a_missed_mention_is_added_as_a_row(reviewed, ending, row):
    added = [row | {"word": "痛", "label": "症状"}]
    assert "{解剖:胃}{症状:痛}。" in shown(reviewed(ending=ending, added=added))


def test_an_added_word_is_not_marked_inside_a_longer_mention_if_it_stands_elsewhere(reviewed):
    corpus = reviewed({1: {"verdict": "reject"}}, added=[{"record": 1, "word": "肝", "label": "X"}])
    assert shown(corpus)[0] == "{X:肝}大，{解剖:脾}大。无殊。行{手术:肝切除}术。"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"word": "肾"}, "row 5: the word '肾' is not in its text"),
        ({"verdict": "也许"}, "not understood"),
        ({"record": 9}, "not on the sheet 'texts'"),
        ({"label": None}, "has no label"),
        ({"record": 2}, "sentence is not in"),
    ],
    ids=ascii,
)
def test_a_row_that_cannot_be_followed_is_refused(reviewed, change, message):
    with pytest.raises(InputError, match=message):
        reviewed({1: change})


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_attributes_codes_and_own_fields_read_back(reviewed, ending):
    [record] = reviewed(records=[coded()], ending=ending).detailed
    record["entities"][0]["codes"].sort(key=lambda each: each["code"])
    assert record == coded()


@pytest.mark.parametrize(
    ("changes", "codes"),
    [
        (
            {1: {"code": "C57.0 | C79"}},
            [code("M80000/3", "恶性肿瘤"), code("C57.0", "", 1), code("C79", "", 1)],
        ),
        ({2: {"verdict": "reject"}}, [code("C56.x00", "卵巢恶性肿瘤")]),
        ({1: {"code": None}, 2: None}, []),
    ],
)
def test_codes_are_corrected(reviewed, changes, codes):
    assert reviewed(changes, [coded()]).detailed[0]["entities"][0]["codes"] == codes


def test_a_part_with_no_code_has_a_row_in_which_to_give_it_one(reviewed):
    record = parse_inline("{手术:肝切除+引流}")
    liver, drain = code("50.22", "肝切除术"), code("54.91", "引流术", 0.3)
    parts = [{"text": "肝切除", "candidates": [liver]}, {"text": "引流", "candidates": [drain]}]
    record["entities"][0] |= {"codes": [liver], "parts": parts}
    [entity] = reviewed({1: {"code": None}, 2: {"code": "54.91"}}, [record]).detailed[0]["entities"]
    assert entity["codes"] == [code("54.91", "引流术", 1)]
    assert reviewed({1: {"code": None}}, [record]).detailed[0]["entities"][0]["codes"] == []


def test_an_edit_on_one_of_a_mentions_rows_holds_for_all(reviewed):
    [entity] = reviewed({2: {"assertion": "present", "label": "X"}}, [coded()]).detailed[0]["entities"]
    assert (entity["label"], entity["attributes"]["assertion"], len(entity["codes"])) == ("X", "present", 2)


def test_a_csv_joins_its_sentences_and_never_makes_an_unlisted_mention_o(reviewed):
    assert reviewed(records=[LONG], ending="csv").records == [LONG]
    assert shown(reviewed({2: None, 4: None}, ending="csv")) == [
        "{解剖:肝}大，脾大。 ?肝大，脾大。",
        "行{手术:肝切除}术。 ?行肝切除术。",
    ]


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_a_sheet_of_the_first_release_opens_with_every_mention(ending):
    corpus = read_corpus(INPUTS / "stored" / f"review_sheet_format_1.{ending}")
    assert corpus.detailed[0] == {"date": "2020-01-02", **LONG}
    assert shown(corpus)[1:] == ["今日无不适。", "{解剖:肝}大。", "{解剖:胃}痛。"]


def test_a_filtered_sheet_of_the_first_release_leaves_unmarked_text_unknown(tmp_path):
    header, *rows = (INPUTS / "stored" / "review_sheet_format_1.csv").read_text("utf-8").splitlines(True)
    (tmp_path / "a.csv").write_text(header + rows[-1], "utf-8")
    assert shown(read_corpus(tmp_path / "a.csv")) == ["{解剖:胃}痛。 ?胃痛。"]


def test_real_notes_come_back_whole(real_data, tmp_path):
    records = read_corpus(real_data / "ccks2019" / "subtask1_test_set_with_answer.json").records[:60]
    write_records(records, tmp_path / "a.xlsx")
    assert read_corpus(tmp_path / "a.xlsx").records == records
