import datetime
import io
import json
import os
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

from datasets_scripts.errors import InputError
from datasets_scripts.texts import place_of, read_texts
from tests.support.common import ROOT
from tests.support.saving import saved

INPUTS = ROOT / "tests" / "inputs"


def texts(*arguments):
    return [record["text"] for record in read_texts(*arguments)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_plain_text_splits_at_line_ends_only(tmp_path, monkeypatch, encoding):
    content = "\n[主诉]腹痛\u2028三天\r\n\r 行阑尾切除术\x85后 \n恢复可".encode(encoding)
    (tmp_path / "a.txt").write_bytes(content)
    expected = ["", "[主诉]腹痛\u2028三天", "", " 行阑尾切除术\x85后 ", "恢复可"]
    assert texts(tmp_path / "a.txt") == expected
    for paths in [], ["-"], [Path("-")]:
        monkeypatch.setattr("sys.stdin", stdin := io.TextIOWrapper(io.BytesIO(content)))
        assert texts(paths) == expected
        assert not stdin.closed


def test_hard_texts_are_unchanged():
    path = INPUTS / "hard_texts.jsonl"
    assert list(read_texts(path)) == [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("name", ["ccks2019_bom_crlf.txt", "cmeee_end_inclusive.json", "label_studio.json"])
def test_labelled_json_gives_its_texts(name):
    assert texts(INPUTS / "labelled" / name) == texts(INPUTS / "labelled" / "expected.jsonl")


def test_other_fields_pass_through_and_a_field_can_be_named(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"id": 1, "age": NaN, "text": "a", "note": "b"}')
    assert list(read_texts(path)) == [{"id": 1, "age": None, "text": "a", "note": "b"}]
    assert list(read_texts(path, ["note"])) == [
        {"id": 1, "age": None, "input_text": "a", "column": "note", "text": "b"}
    ]


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
def test_a_record_a_cell(tmp_path, separator):
    rows = [["出院病历"], [], ["住院号", "主诉", "经过"], ["000123", '"腹痛,\n三天"', ""], ["", "", ""]]
    (path := tmp_path / "a.CSV").write_bytes("\r\n".join(map(separator.join, rows)).encode("gb18030"))
    assert list(read_texts(path, ["经过", "主诉"])) == [
        {"住院号": "000123", "column": "经过", "text": ""},
        {"住院号": "000123", "column": "主诉", "text": "腹痛,\n三天"},
    ]
    for columns in [], ["主诉", "诊断"]:
        with pytest.raises(InputError, match=r"It has '住院号', ' ?主诉', ' ?经过'\. Name .* --column"):
            texts(path, columns)


def test_a_workbook_gives_cells_as_they_are_shown_from_every_sheet(tmp_path, caplog):
    workbook = openpyxl.Workbook()
    workbook.active.append(["说明"])
    for month in 1, 2:
        sheet = workbook.create_sheet()
        sheet.append(["id", "date", "id", "Text"])
        sheet.append([123, datetime.date(2024, month, 2), 5.0, "肝_x000D_\n胃"])
        sheet["A2"].number_format = "000000"
    workbook.save(tmp_path / "a.xlsx")
    assert list(read_texts(tmp_path / "a.xlsx")) == [
        {"id": "000123", "date": f"2024-0{month}-02", "id 3": "5", "column": "Text", "text": "肝\r\n胃"}
        for month in (1, 2)
    ]
    assert "sheet 'Sheet' lacks the columns" in caplog.text


def test_parquet(tmp_path):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"id": [1, 2], "note": ["肝", None]}), tmp_path / "a.parquet")
    records = read_texts(tmp_path / "a.parquet", ["note"])
    assert [(record["id"], record["text"]) for record in records] == [("1", "肝"), ("2", "")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_table_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04 cut off")
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        texts(tmp_path / name)


def test_a_folder_gives_a_record_a_file(tmp_path, caplog):
    for name in "10.txt", "2.TXT", ".hidden.txt", "scan.png":
        (tmp_path / name).write_bytes(b"a\r\nb")
    assert list(read_texts(tmp_path)) == [{"file": name, "text": "a\r\nb"} for name in ("2.TXT", "10.txt")]
    assert "not read: 2" in caplog.text


def test_a_missing_file_is_refused_before_any_is_read(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_texts([INPUTS / "hard_texts.jsonl", tmp_path / "absent.txt"])


def test_the_limit_on_a_text(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"a" * 10**7 + b"\r\n" + b"a" * (10**7 + 1))
    records = read_texts(path)
    assert len(next(records)["text"]) == 10**7
    with pytest.raises(InputError, match="line 2: the text has 10,000,001 characters"):
        next(records)


@pytest.mark.parametrize(("name", "line"), [("a.txt", "%s"), ("a.jsonl", '{"text": "%s"}'), ("a.csv", "%s")])
def test_memory_does_not_grow_with_the_file(tmp_path, name, line):
    (path := tmp_path / name).write_text(f"{line % 'text'}\n" + f"{line % ('肝' * 1000)}\n" * 3000, "utf-8")
    records = read_texts(path)
    next(records)
    tracemalloc.start()
    count, peak = sum(1 for _ in records), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count >= 2999
    assert peak < 500_000


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("big5.txt", ["行腹腔鏡下膽囊切除術，術後恢復良好。"]),
        ("leading_quote.tsv", ['"胃癌"术后复查', "行阑尾切除术"]),
        ("null_text.jsonl", ["行阑尾切除术", "", "予奥沙利铂化疗"]),
        ("merged_id.xlsx::text=住院号,sheet=Sheet", ["A1", "A1", "A2"]),
    ],
)
def test_texts_from_the_field(name, expected):
    assert texts(INPUTS / "from-the-field" / "texts" / name) == expected


def test_a_table_is_known_by_its_header_under_any_name(tmp_path):
    assert texts(saved(tmp_path, "a.txt", "id\ttext\n1\t肝\n")) == ["肝"]


def test_the_encoding_is_judged_where_it_first_shows(tmp_path):
    content = ("ascii\n" * 50_000 + "行阑尾切除术\n").encode("gb18030")
    assert texts(saved(tmp_path, "a.txt", content))[-1] == "行阑尾切除术"


def test_a_formula_needs_its_value_and_a_total_is_no_text(tmp_path, caplog):
    rows = [["text", "cost"], ["肝", 1], ["合计", "=SUM(B2)"]]
    assert texts(saved(tmp_path, "a.xlsx", rows)) == ["肝"]
    assert "row 3 is a row of totals" in caplog.text
    with pytest.raises(InputError, match="row 2: the formula '=B2' has no stored value"):
        texts(saved(tmp_path, "a.xlsx", [["text"], ["=B2"]]))


GOOD = "行阑尾切除术".encode()


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.txt", [GOOD, GOOD, b"\xff\xfe", GOOD]),
        ("a.jsonl", [b'{"text": "%s"}' % GOOD, b"", b'{"text": ', b'{"text": "%s"}' % GOOD]),
        ("a.jsonl", [b'"%s"' % GOOD, b"", b'{"text": 3}', b'"%s"' % GOOD]),
        ("a.jsonl", [b'"%s"' % GOOD, b"", b'"\xff"', b'"%s"' % GOOD]),
        ("a.csv", [b"text", GOOD, b"a,b", GOOD]),
        ("a.csv", [b"text", GOOD, b'"open', GOOD]),
        ("a.csv", [b"text", GOOD, b"\xff", GOOD]),
    ],
)
def test_reading_can_go_on_past_a_bad_row(tmp_path, name, lines):
    path, errors = saved(tmp_path, name, b"\n".join(lines)), []
    *_, last = read_texts(path, on_error=errors.append)
    assert (last["text"], place_of(last)) == (GOOD.decode(), f"{path}, line 4")
    assert [str(error).split(":")[0] for error in errors] == [f"{path}, line 3"]
    assert place_of(pickle.loads(pickle.dumps(last))) == last.place
    with pytest.raises(InputError, match="line 3"):
        texts(path)


@pytest.mark.parametrize(
    ("header", "line"), [("", "%s\n"), ("", '{"text": "%s"}\n'), ("id,text\n", "1,%s\n")]
)
def test_each_line_of_a_pipe_comes_as_it_arrives(monkeypatch, header, line):
    reading, writing = os.pipe()
    with ThreadPoolExecutor(1) as pool, os.fdopen(reading) as stdin, os.fdopen(writing, "wb", 0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        records = read_texts("-")
        pipe.write(header.encode())
        for text in "ok", "行阑尾切除术", "肝":
            pipe.write((line % text).encode("gb18030"))
            assert pool.submit(next, records).result(timeout=30)["text"] == text
