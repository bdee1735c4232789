import pytest

from datasets_scripts.errors import InputError
from datasets_scripts.formats.writing import write_records
from datasets_scripts.term_lists.pairs import read_aliases, read_examples
from tests.support.saving import saved


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "编码,科室,名称\n00.0100##00.0200,外科,小 胆\n,外科,未编码\n"),
        ("a.csv", "小 胆,00.0100##00.0200\n"),
        ("a.csv", "00.0100##00.0200,小 胆\n"),
        ("a.tsv", "原始词\t标准词\n小 胆\t00.0100##00.0200\n"),
        ("a.csv", "原始词,标准名称,手术编码\n小 胆,胆囊切除术,00.0100##00.0200\n"),
        ("a.json", '[{"text": "小 胆", "normalized_result": "00.0100##00.0200"}]'),
        ("a.jsonl", '{"name": "小 胆", "codes": ["00.0100", "00.0200"]}'),
        ("a.xlsx", [["小 胆", "00.0100 ## 00.\n0200"]]),
    ],
)
def test_example_files(tmp_path, name, content):
    (example,) = read_examples(saved(tmp_path, name, content))
    assert example[1:] == ("小 胆", ["00.0100", "00.0200"])


@pytest.mark.parametrize("line", ["Miles 手术 48.5x00", "48.5x00  Miles 手术"])
def test_a_name_beside_its_code_may_hold_spaces(tmp_path, line):
    assert read_examples(saved(tmp_path, "a.txt", line))[0][1:] == ("Miles 手术", ["48.5x00"])


def test_a_review_sheet_gives_its_coded_parts_that_were_accepted(tmp_path):
    rows = [
        ["record", "word", "label", "sentence", "part", "code", "code_name", "other_codes", "verdict"],
        [1, "胆囊+阑尾切除", "手术", "句", "胆囊", "00.0100", "甲", "00.0300 丙", "accept"],
        [1, "胆囊+阑尾切除", "手术", "句", "阑尾切除", "00.0300", "丙", "", "reject"],
        [2, "割阑尾", "手术", "句", "", "00.0200|00.0300", "乙", "", "对"],
        [2, "未看", "手术", "句", "", "00.0200", "乙"],
        [2, "头孢", "药物", "句"],
    ]
    examples = read_examples(saved(tmp_path, "a.xlsx", rows))
    assert [example[1:] for example in examples] == [
        ("胆囊", ["00.0100"]),
        ("割阑尾", ["00.0200", "00.0300"]),
    ]
    assert examples[1].place.endswith("row 4")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "诊断名称,诊断编码,手术名称,手术编码\n甲,A00,乙,00.01\n", "several columns"),
        ("a.csv", "甲,外科,00.01\n", "not clear which column"),
        ("a.csv", "name,code,verdict\n甲,00.01,maybe\n", "line 2: the verdict 'maybe'"),
        ("a.csv", "name,code\n甲,|\n", "has no rows"),
        ("a.xlsx", [["甲", 51.23]], "turned into a number"),
    ],
)
def test_doubtful_examples_are_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_examples(saved(tmp_path, name, content))


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv"])
def test_the_rows_of_one_mention_are_one_example(tmp_path, caplog, name):
    codes = [{"code": code, "name": "名", "score": 1.0} for code in ("00.0100", "00.0200")]
    record = {"text": "胆囊阑尾切除", "entities": [{"start": 0, "end": 6, "label": "手术", "codes": codes}]}
    write_records([record, record], tmp_path / name)
    assert [e[1:] for e in read_examples(tmp_path / name)] == [("胆囊阑尾切除", ["00.0100", "00.0200"])] * 2
    assert "lacks the columns" not in caplog.text


def test_one_named_column_brings_its_partner(tmp_path):
    path = saved(tmp_path, "a.csv", "诊断名称,诊断编码,手术名称,手术编码\n甲,A00,乙,00.01\n")
    assert read_examples(f"{path}::code=手术编码")[0][1:] == ("乙", ["00.01"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\ufeff含义,别名,备注\r\n胆囊切除术,小胆,外科\r\n"),
        ("a.csv", "小胆,胆囊切除术\n,\n"),
        ("a.txt", "# ours, all = local\n小胆 = 胆囊切除术\n  \n"),
        ("a.txt", "小胆  胆囊切除术\n"),
        ("a.json", '{"小胆": "胆囊切除术"}'),
    ],
)
def test_alias_files(tmp_path, name, content):
    assert [alias[1:] for alias in read_aliases(saved(tmp_path, name, content))] == [("小胆", "胆囊切除术")]


def test_rows_from_python():
    assert read_examples({"甲": ["1", "2"]}) == [("Row 1 of the examples", "甲", ["1", "2"])]
    with pytest.raises(InputError, match="Row 2 of the aliases"):
        read_aliases([("甲", "乙"), "丙丁"])


def test_real_examples(real_data):
    assert len(read_examples(real_data / "procedure-coding/train.tsv")) == 4000
    diagnoses = read_examples(real_data / "diagnosis-coding/CHIP-CDN_train.json")
    assert (len(diagnoses), len(diagnoses[0].answers)) == (6000, 2)
