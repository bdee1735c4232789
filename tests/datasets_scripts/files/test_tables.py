import csv
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from datasets_scripts.errors import InputError
from datasets_scripts.files import table_writing as tables
from datasets_scripts.files.table_writing import Sheet, write_workbook
from datasets_scripts.files.tables import read_table, sheet_titles
from datasets_scripts.texts import read_texts
from tests.support.tables import write_table

CONVERTED = ["000123", "00.0100", "=1+1", "+1", "-A1", "@SUM(1)", "＝1", "1-2", "1E5", "MAR1", "TRUE", "#N/A"]
CONVERTED += ["110101199001011234", "2024年1月2日", "12:30", "50%"]
PLAIN = ["阑尾切除术", "CA199", "123", "22.4200x005", "2型糖尿病", "a;=1+1"]


def test_csv_has_a_mark_and_guards_only_what_excel_would_convert(tmp_path):
    write_table(path := tmp_path / "a.csv", ["=名"], [[cell] for cell in [*CONVERTED, *PLAIN, -0.5, 10**17]])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["\t=名", *(f"\t{cell}" for cell in CONVERTED), *PLAIN, "-0.5", f"\t{10**17}"]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(tmp_path / "a.xlsx", ["名"], [[cell] for cell in [*CONVERTED, *PLAIN, 0.5, 3]])
    cells = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]]
    assert cells == [*((cell, "s") for cell in ["名", *CONVERTED, *PLAIN]), (0.5, "n"), (3, "n")]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@given(st.lists(st.text(' \t\r\n\x00\x04",;=_x01.肝𠮷\uffff', max_size=8), max_size=5))
@example([*CONVERTED, "_x0041_", "_x005F_x0041_", '="1"', " "])
def test_any_text_reads_back(tmp_path_factory, name, texts):
    path = tmp_path_factory.getbasetemp() / name
    write_table(path, ["id", "text"], enumerate(texts))
    assert [record["text"] for record in read_texts(path)] == texts


def test_rows_beyond_a_sheet_go_on_to_the_next(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(tables, "EXCEL_ROWS", 3)
    for name in "a.xlsx", "a.csv":
        write_table(tmp_path / name, ["text"], "abcde")
        assert [record["text"] for record in read_texts(tmp_path / name)] == list("abcde")
    assert [sheet.max_row for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")] == [3, 3, 2]
    assert "more rows than Excel shows" in caplog.text


def test_a_cell_too_long_for_excel_is_never_cut(tmp_path, caplog):
    rows = [["肝" * 32_767], ["𠮷" * 16_384]]
    with pytest.raises(InputError, match=r"'𠮷.* Write \.csv"):
        write_table(tmp_path / "a.xlsx", ["text"], rows)
    assert not list(tmp_path.iterdir())
    write_table(tmp_path / "a.csv", ["text"], rows)
    assert [[record["text"]] for record in read_texts(tmp_path / "a.csv")] == rows
    assert "Excel will cut" in caplog.text


def test_named_sheets_have_filters_widths_and_drop_downs(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "EXCEL_ROWS", 3)
    review = Sheet("review", ["word", "verdict"], [["肝"], ["腹腔镜下胆囊切除术"]], {"verdict": ["a", "b"]})
    with (path := tmp_path / "a.xlsx").open("wb") as stream:
        write_workbook(stream, [review, Sheet("texts", ["text"], "abc")])
    sheet = openpyxl.load_workbook(path)["review"]
    assert (sheet.auto_filter.ref, sheet.column_dimensions["A"].width) == ("A1:B3", 20)
    assert [(str(v.sqref), v.formula1) for v in sheet.data_validations.dataValidation] == [("B2:B3", '"a,b"')]
    assert sheet_titles(path) == ["review", "texts", "texts 2"]
    rows = read_table(path, lambda cells: int("text" in cells), sheet="texts")
    assert [row["text"] for _, row in rows] == list("abc")


def test_a_failed_workbook_leaves_no_scratch_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(InputError):
        write_table(tmp_path / "a.xlsx", ["text"], [["肝"], ["肝" * 40_000]])
    assert not list(tmp_path.iterdir())


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    write_table(path := tmp_path / "a.xlsx", ["text"], [["肝"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/padding", bytes(30_000_000))
    with pytest.raises(InputError, match=r"unpacks to 30 MB, and the limit .* is 20 MB"):
        list(read_texts(path))
