"""Diagnoses with no examples. The table has ICD-10's categories, and made-up details."""

import pytest

from benchmarks.coding import judge_everyday_diagnoses
from softlexicon.terms.coding.suggester import CodeSuggester

ROWS = """
    N39.000 泌尿道感染  O86.200 产褥期泌尿系感染  Q60.500 先天性肾萎缩  Q21.100 房间隔缺损
    Z80.000 大肠癌家族史
    C18.900 结肠恶性肿瘤  C20.x00 直肠恶性肿瘤  C16.900 胃恶性肿瘤  D13.100 胃良性肿瘤  C10.900 口咽恶性肿瘤
    C22.900 肝恶性肿瘤  C78.700 肝和肝内胆管继发性恶性肿瘤  D37.600 肝肿瘤  C78.000 肺继发性恶性肿瘤
    D25.900 子宫平滑肌瘤  D26.900 子宫良性肿瘤  C73.x00 甲状腺恶性肿瘤  C50.000 乳头恶性肿瘤  C80.900 恶性肿瘤
    Z98.801 胃术后  I48.900 心房颤动  I10.x00 高血压  I11.900 高血压性心脏病  E14.900 糖尿病
    E14.200 糖尿病性肾病  K25.900 胃溃疡  K25.400 胃溃疡伴出血  K85.900 急性胰腺炎
    K85.200 酒精性胰腺炎  K85.300 药物性胰腺炎  T81.800 操作后胰腺炎  J00.x00 急性鼻咽炎[感冒]
""".split()  # noqa: SIM905
TABLE = list(zip(ROWS[::2], ROWS[1::2], strict=True))
MORPHOLOGIES = [
    ("M800000/3", "恶性瘤"),
    ("M801000/3", "癌"),
    ("M814000/3", "腺癌"),
    ("M826000/3", "乳头状腺癌"),
]


@pytest.fixture(scope="module")
def suggester():
    return CodeSuggester(TABLE)


def codes_of(suggester, name, before=""):
    return " ".join(code["code"][:5] for code in suggester.code(name, before=before)["codes"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("泌尿系感染", "N39.0"),
        ("产后尿路感染", "O86.2"),
        ("左肾萎缩", ""),
        ("房间隔缺损（继发孔）", "Q21.1"),
        ("大肠癌", "C18.9"),
        ("口咽病变", ""),
        ("肝转移癌", "C78.7"),
        ("转移性肝癌", "C78.7"),
        ("胃窦管状腺瘤", "D13.1"),
        ("子宫肌瘤", "D25.9"),
        ("甲状腺乳头状癌", "C73.x"),
        ("中分化腺癌", ""),
        ("胃癌术后", "C16.9 Z98.8"),
        ("房颤高血压", "I48.9 I10.x"),
        ("1.高血压病3级 2.糖尿病", "I10.x E14.9"),
        ("结肠癌肝肺转移", "C18.9 C78.7 C78.0"),
        ("肝癌伴肝内转移", "C22.9 C78.7"),
        ("甲状腺癌转移", "C73.x"),
        ("胃癌，未见肝转移", "C16.9"),
        ("高血压心脏病", "I11.9"),
        ("糖尿病肾病", "E14.2"),
        ("胃窦溃疡并出血", "K25.4"),
        ("胰腺炎", "K85.9"),
        ("感冒", "J00.x"),
    ],
)
def test_a_code_says_what_was_written_and_no_more(suggester, name, expected):
    assert codes_of(suggester, name) == expected


@pytest.mark.parametrize(
    ("before", "name", "expected"),
    [
        ("病理示：（直肠）", "中分化腺癌", "C20.x"),
        ("病理示：（直肠）溃疡型", "腺癌", "C20.x"),
        ("病理示胃窦部", "低分化腺癌", "C16.9"),
        ("（直肠）息肉。另见", "中分化腺癌", ""),
        ("根治术（直肠切除术），病理：", "腺癌", ""),
        ("（直肠）", "胃癌", "C16.9"),
        ("（胃窦）", "高血压", "I10.x"),
    ],
)
def test_a_site_just_before_the_mention_counts(suggester, before, name, expected):
    assert codes_of(suggester, name, before) == expected


def test_an_example_of_one_site_does_not_code_another():
    suggester = CodeSuggester(TABLE, [("中分化腺癌", "C20.x00")])
    assert codes_of(suggester, "中分化腺癌") == "C20.x"
    assert codes_of(suggester, "中分化腺癌", "（胃窦）") == "C16.9"


def test_a_tumour_has_a_morphology_only_where_one_is_written():
    suggester = CodeSuggester(TABLE + MORPHOLOGIES)
    found = [codes_of(suggester, name) for name in ("胃Ca", "直肠腺癌", "左侧结肠恶性肿瘤")]
    assert found == ["C16.9 M8010", "C20.x M8140", "C18.9"]


def test_everyday_diagnoses_against_the_national_table(real_data):
    verdicts = judge_everyday_diagnoses(CodeSuggester(real_data / "terms" / "ZD_INFO.dat"))
    assert verdicts["right"] >= 0.98 * verdicts.total()
