from importlib.metadata import distribution

import pytest

from datasets_scripts.errors import InputError
from datasets_scripts.term_lists.words import Term, read_code_table, read_terms
from tests.support.common import ROOT
from tests.support.saving import saved
from tests.support.tables import write_table

LEXICONS = ROOT / "tests" / "inputs" / "lexicons"
WORDS = (LEXICONS / "expected.txt").read_text("utf-8").splitlines()
COUNTS = [37, 74, 111, 148, 185, 222]
CODES = ["54.2100", "51.2300", "01.5900", "22.4200x005", "90.5900", "50.0000"]
TYPES = [(name,) for name in ("App", "Ana", "Lea", "Lea", "Sym", "Ana")]


@pytest.mark.parametrize("path", sorted(LEXICONS.iterdir()), ids=lambda path: path.name)
def test_every_list_gives_its_words_counts_types_and_codes(path):
    counts = COUNTS if "count" in path.name or "typed" in path.name else [0] * 6
    types = TYPES if "typed" in path.name else [()] * 6
    codes = CODES if "code" in path.name else [None] * 6
    assert read_terms(path) == list(map(Term, WORDS, counts, types, codes))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "肝\n名称\nCA 199\nB12 缺乏\n1,25-二羟", ["肝", "名称", "CA 199", "B12 缺乏", "1,25-二羟"]),
        ("a.txt", "肝 3\n胃 n\n脾\n", [Term("肝", 3), "胃", "脾"]),
        ("a.txt", '"肝"\t3.7E+01\r胃\t5.0\r', [Term("肝", 37), Term("胃", 5)]),
        ("a.txt", "肝\tAna\n胃\tAna|Dis\n", [Term("肝", 0, ("Ana",)), Term("胃", 0, ("Ana", "Dis"))]),
        ("a.csv", "肝;3\n胃;4\n", [Term("肝", 3), Term("胃", 4)]),
        ("a.csv", "1,肝\n2,胃\n", ["肝", "胃"]),
        ("a.csv", "ICD,操作\n50.0,肝\n43.0,胃\n", [Term("肝", code="50.0"), Term("胃", code="43.0")]),
        ("a.csv", '药品名称,药品编码\n顺铂\0,="007"\n', [Term("顺铂", code="007")]),
        ("a.csv", "主要编码,附加编码,名称\n,00.9100,移植\n", [Term("移植", code="00.9100")]),
        ("a=b.xlsx", [["肝", 3], ["胃", 4]], [Term("肝", 3), Term("胃", 4)]),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, content, expected):
    assert read_terms(saved(tmp_path, name, content)) == [
        Term(t) if isinstance(t, str) else t for t in expected
    ]


def test_a_type_before_the_path_types_every_word():
    assert {term.types for term in read_terms(f"手术={LEXICONS / 'typed_bom.csv'}")} == {("手术",)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("肝\n" + "长" * 257, "line 2: a word of 257 characters"),
        ("word,count\n肝,many\n", "line 2: the count 'many'"),
        ("\n\n", "holds no terms"),
    ],
    ids=["long", "count", "empty"],
)
def test_bad_lists_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_terms(saved(tmp_path, "a.txt", content))


@pytest.mark.parametrize("name", ["found.csv", "found.xlsx"])
def test_a_reviewed_table_of_new_terms_reads_back(tmp_path, name):
    rows = [["阑尾切除术", "手术", 3, 0.9, "阑尾/Ana", "行阑尾切除术,好"], ["-OH", "药物", 1, 0.5, "", "=1"]]
    write_table(tmp_path / name, ["word", "type", "count", "score", "elements", "context"], rows)
    assert read_terms(tmp_path / name) == [Term("阑尾切除术", 3, ("手术",)), Term("-OH", 1, ("药物",))]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "code,name\n51.2300x001,甲\n51.23,乙\n", "line 3: the code '51.23' has been turned"),
        ("a.csv", "0.01,甲\n51.23,乙\n", "line 1: the code '0.01' has been turned .* set to Text"),
        ("a.csv", "code,name\n00.0100,甲\n1.59,乙\n", "line 3: the code '1.59'"),
        ("a.csv", "code,name\n3.31E+11,甲\n", "has been turned"),
        ("a.xlsx", [["编码", "名称"], ["00.0100", "甲"], [51.2301, "乙"]], "row 3: the code '51.2301'"),
        ("a.csv", "code,name\n00.0100,甲\n,乙\n", "line 3: '乙' has no code"),
        ("a.txt", "甲\n乙\n", "has no codes"),
    ],
)
def test_a_code_table_needs_codes_that_are_text(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_code_table(saved(tmp_path, name, content))


def test_short_category_codes_among_whole_ones_are_sound(tmp_path):
    codes = ["51", "51.2", "51.23", "51.2300", "51.2300x001"]
    path = saved(tmp_path, "a.tsv", "".join(f"{code}\t胆囊\n" for code in codes))
    assert [term.code for term in read_code_table(path)] == codes


def test_jiebas_dictionary():
    terms = read_terms(str(distribution("jieba").locate_file("jieba/dict.txt")))
    assert len(terms) > 349_000
    assert all(term.frequency and not term.types and " " not in term.word for term in terms)


def test_real_lists(real_data):
    assert len(read_terms(real_data / "terms/THUOCL_medical.txt")) == 18_749
    assert len(read_code_table(real_data / "terms/ZD_INFO.dat")) == 33_304
    assert len(read_code_table(real_data / "procedure-coding/codes.tsv")) == 9_867
    procedures = read_code_table(real_data / "terms/SS_INFO.dat")
    assert (len(procedures), sum(" " in term.word for term in procedures)) == (13_686, 6)
