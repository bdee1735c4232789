"""Lists and code tables as other programs write them."""

import logging

import pytest

from datasets_scripts.errors import InputError
from datasets_scripts.files.sources import with_columns
from datasets_scripts.term_lists.words import Term, read_code_table, read_terms
from tests.support.common import INPUTS
from tests.support.saving import saved

FIELD = INPUTS / "from-the-field"
THREE = ["阑尾切除术", "头孢曲松", "腹腔镜"]
DRUGS = ["阿司匹林", "氯吡格雷"]


def shown(terms):
    return ["/".join([term.word, *term.types]) for term in terms]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hanlp_dict.txt", THREE),
        ("sogou_pinyin_first.txt", THREE),
        ("sogou_rime.txt", THREE),
        ("terms_array.json", THREE),
        ("word_space_type.txt", ["阑尾切除术/手术", "头孢曲松/药物", "胆囊/解剖部位"]),
        ("markers.txt", ["CA 125", "CA 199", "CEA"]),
        ("comma_in_word.csv", ["1,6-二磷酸果糖", "阿司匹林", "1,25-二羟维生素D3"]),
        ("formulary.csv", DRUGS),
        ("two_name_columns.csv", DRUGS),
        ("two_name_columns.csv::word=科室名称", ["心内科"]),
        ("two_name_columns.csv::word=3,type=2", ["阿司匹林/心内科", "氯吡格雷/心内科"]),
        ("word_space_type.txt::word=line", ["阑尾切除术 手术", "头孢曲松 药物", "胆囊 解剖部位"]),
        ("word_space_type.txt::type=", ["阑尾切除术", "头孢曲松", "胆囊"]),
    ],
)
def test_term_lists_from_the_field(name, expected):
    assert shown(read_terms(FIELD / "terms" / name)) == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "阿司匹林 a'si'pi'lin 3\n氯吡格雷 lv'bi'ge'lei 1\n", DRUGS),
        ("a.yaml", "# Rime\n---\nname: x\n...\n阿司匹林\ta si pi lin\t1\n氯吡格雷\tlv bi ge lei\t1\n", DRUGS),
        ("a.txt", "阿司匹林\tnz\t3\n氯吡格雷\tn\t3\tnz\t1\n", DRUGS),
        ("a.txt", "阿司匹林\tn\n氯吡格雷\tnz\n", DRUGS),
        ("a.txt", "```\n药品表\n\n" + "阿司匹林\t3\n氯吡格雷\t4\n" * 3 + "```", DRUGS),
        ("a.txt", "阿司匹林\n氯吡格雷\t4\n", DRUGS),
        ("a.txt", "阿司匹林 a si pi lin\n氯吡格雷 lv bi ge lei\n", DRUGS),
        ("a.txt", "阿司匹林 3 n\n阿司匹林 3 nz\n", DRUGS[:1]),
        ("a.csv", "YP001,阿司匹林\nYP002,氯吡格雷\n", DRUGS),
        ("a.txt", "B12 缺乏\nT12 骨折\n\n术语\n", ["B12 缺乏", "T12 骨折", "术语"]),
        ("a.txt", "1. 阿司匹林\n2、氯吡格雷\n", DRUGS),
        ("a.txt", "阿司匹林，3\n氯吡格雷，4\n", DRUGS),
        ("a.txt", "阿司匹林|3\n氯吡格雷|4\n", DRUGS),
        ("a.txt", "词语 词频\n阿司匹林 3\n氯吡格雷 4\n", DRUGS),
        ("a.txt", "aspirin 3\nheparin 4\n", ["aspirin", "heparin"]),
        ("a.txt", "糖类抗原 125\n糖类抗原 199\n", ["糖类抗原 125", "糖类抗原 199"]),
        ("a.txt", "Miles 手术\nWhipple 手术\n", ["Miles 手术", "Whipple 手术"]),
        ("a.txt", "维生素 C\n维生素 B12\n合计\n", ["维生素 C", "维生素 B12", "合计"]),
        ("a.txt", "药物\t阿司匹林\n药物\t氯吡格雷\n", ["阿司匹林/药物", "氯吡格雷/药物"]),
        ("a.txt", "张三\tname\n李四\tname\n王五\tname\n", ["张三/name", "李四/name", "王五/name"]),
        ("a.csv", "阿司匹林,ASPL\n氯吡格雷,LBGL\n", DRUGS),
        ("a.csv", "阿司匹林,3\n氯吡格雷\n", DRUGS),
        ("a.csv", "药,数\n阿司匹林,3\n氯吡格雷,4\n合计,7\n", DRUGS),
        ("a.csv", "#,药,厂家\n1,阿司匹林,甲厂\n2,氯吡格雷,乙厂\n", DRUGS),
        ("a.csv", '药品通用名\n"阿司匹林"\n氯吡格雷\n合计\n', DRUGS),
        ("a.csv", "通用名,商品名,规格\n阿司匹林,拜阿司匹灵,1g\n氯吡格雷,波立维,2g\n", DRUGS),
        ("a.csv", "1,6-二磷酸果糖\nN,N-二甲基甘氨酸\n", ["1,6-二磷酸果糖", "N,N-二甲基甘氨酸"]),
        ("a.csv", "word,label,verdict\n肝,部位,\n胃,部位,reject\n", ["肝/部位"]),
        ("a.xlsx", [["名称", "次数"], ["阿司匹林", 3], ["氯吡格雷", 4], ["Total", "=SUM(B2:B3)"]], DRUGS),
        ("a.xlsx", [["阿司匹林", 3], ["氯吡格雷", 4], ["总计：", 7]], DRUGS),
        ("a.txt", '["阿司匹林", "氯吡格雷"]', DRUGS),
        ("a.json", '{"words": ["阿司匹林", "氯吡格雷"]}', DRUGS),
        ("a.json", '{"阿司匹林": 3, "氯吡格雷": 4}', DRUGS),
        ("a.json", '{"药物": ["阿司匹林"], "手术": ["阑尾切除术"]}', ["阿司匹林/药物", "阑尾切除术/手术"]),
        ("a.jsonl", '{"term": "肝", "types": ["Ana", "Dis"]}\n{"term": "胃"}', ["肝/Ana/Dis", "胃"]),
    ],
)
def test_other_shapes(tmp_path, name, content, expected):
    assert shown(read_terms(saved(tmp_path, name, content))) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "手术名称,诊断名称\n甲,乙\n", r"1 \('手术名称'\), 2 \('诊断名称'\).*a.csv::word=2"),
        ("a.csv", "序号,药,产地\n1,甲,乙\n", r"no column is named.*2 \('药'\)"),
        ("a.csv", "序号,生产企业名称\n1,甲厂\n", "no column is named"),
        ("a.csv", "A01,阿司匹林,甲厂\nA02,氯吡格雷,乙厂\n", r"2 \('阿司匹林'\), 3 \('甲厂'\)"),
        ("a.csv", "阿司匹林,3\n1,6-二磷酸果糖,4\n肝素,5\n", "line 2: the word is the number '1'"),
        ("a.txt", "肝\tNaN\n胃\t3\n脾\t4\n", "line 1: the count 'NaN'"),
        ("a.txt", "\t37\n\t74\n", "numbers and no words"),
        ("a.txt", "阿司匹林 抗栓药\n头孢曲松 抗生素\n", "one term or several columns.*::word=line"),
        ("a.txt", "阿司匹林、氯吡格雷、肝素\n", "one term or several columns"),
        ("a.xlsx", [["word"], ['=CONCAT("a")']], "row 2: the formula .* has no stored value"),
        ("a.json", '[{"word": "肝"}, "胃"]', "this shape of JSON"),
    ],
)
def test_what_reads_two_ways_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_terms(saved(tmp_path, name, content))


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("word=药", "no column '药'.*2 .'通用名'."),
        ("wrod=1", "wrod= means nothing"),
        ("2", "names no column"),
    ],
)
def test_a_wrong_choice_lists_the_right_ones(choice, message):
    with pytest.raises(InputError, match=message):
        read_terms(f"{FIELD}/terms/formulary.csv::{choice}")


def test_a_type_and_columns_go_together():
    source = with_columns(FIELD / "terms/formulary.csv", word="生产企业名称", code=None)
    assert shown(read_terms(f"厂={source}")) == ["甲制药厂/厂", "乙制药厂/厂"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("codes_wrapped_cells.xlsx", ["X11.201+Y08.3* 糖尿病性肾病", "X01.000x005+Y17.0* 伤寒并发肺炎"]),
        ("codes_zhuma.csv", ["X90.801 急性阑尾炎", "X91.101 胆囊结石"]),
        ("codes_main_and_extra.tsv", ["X90.801 急性阑尾炎", "X91.101+Y01* 结核性脑膜炎"]),
        ("codes_space_header.dat", ["X90.801 急性阑尾炎", "X91.101 肺结核(初治,涂阳)"]),
        ("codes_with_levels.csv", ["90.0100 阑尾切除术", "90.0200 胆囊切除术"]),
        ("codes_with_levels.csv::code=类目代码", ["90 腹腔脏器手术"]),
        (
            "crosswalk.csv::code=乙版手术代码,word=甲版手术名称",
            ["91.0100 阑尾切除术", "91.0200x001 胆囊切除术"],
        ),
        ("crosswalk_versioned.csv::word=甲版名称v8.0", ["90.01001 阑尾切除术", "90.02001 胆囊切除术"]),
    ],
)
def test_code_tables_from_the_field(name, expected):
    assert [f"{term.code} {term.word}" for term in read_code_table(FIELD / "codes" / name)][:2] == expected


@pytest.mark.parametrize("name", ["crosswalk.csv", "crosswalk_versioned.csv"])
def test_a_crosswalk_needs_a_choice(name):
    with pytest.raises(InputError, match=r"several columns.*甲版.*乙版"):
        read_code_table(FIELD / "codes" / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Miles 手术 48.5x00\n胃切除术,其他 43.8900\n"),
        ("a.dat", "编码 名称 拼音码\n48.5x00 Miles 手术 MSS\n43.8900 胃切除术,其他 WQCS\n"),
        ("a.json", '{"48.5x00": "Miles 手术", "43.8900": "胃切除术,其他"}'),
        ("a.csv", '序号,ICD-9-CM-3,中文名称,英文名称\n1,48.5x00,Miles 手术,a\n2,43.8900,"胃切除术,其他",b\n'),
    ],
)
def test_other_code_tables(tmp_path, name, content):
    expected = [Term("Miles 手术", code="48.5x00"), Term("胃切除术,其他", code="43.8900")]
    assert read_code_table(saved(tmp_path, name, content)) == expected


@pytest.mark.parametrize("mark", [" ", ","])
def test_a_hospital_s_own_codes(tmp_path, mark):
    path = saved(tmp_path, "a.txt", f"YP001{mark}阿司匹林\nYP002{mark}肝素\n")
    assert read_code_table(path) == [Term("阿司匹林", code="YP001"), Term("肝素", code="YP002")]


@pytest.mark.parametrize("terminal", [False, True])
def test_a_reader_says_what_it_understood(caplog, monkeypatch, terminal):
    caplog.set_level(logging.INFO, "datasets_scripts")
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    read_terms(FIELD / "terms/markers.txt", quiet=True)
    assert not caplog.text
    read_code_table(FIELD / "codes/codes_wrapped_cells.xlsx")
    assert "3 codes (word from '诊断名称', code from '诊断代码')" in caplog.text
    assert "split them: 2" in caplog.text and "across a line break: 1" in caplog.text
    assert ("伤寒并发肺炎" in caplog.text) == terminal
