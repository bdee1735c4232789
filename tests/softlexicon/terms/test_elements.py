from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasets_scripts.errors import InputError
from datasets_scripts.term_lists.words import read_terms
from softlexicon.terms.elements import ElementSplitter, format_elements, split_elements

SPLITTER = ElementSplitter()
FRAGMENTS = ["腹腔镜下", "胆囊", "切除", "术", "造口", "+", " ", "\n", "\0", "ＥＳＤ", "a", "1", "𠮷", "℃"]
names = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=12).map("".join)


def shown(name, splitter=SPLITTER):
    return format_elements(splitter.split(name))


def test_elements_carry_offsets_text_and_type():
    assert split_elements("腹腔镜下胆囊切除术") == [
        {"start": 0, "end": 4, "text": "腹腔镜下", "type": "App"},
        {"start": 4, "end": 6, "text": "胆囊", "type": "Ana"},
        {"start": 6, "end": 9, "text": "切除术", "type": "Lea"},
    ]


@pytest.mark.parametrize(
    "expected",
    [
        "胸腔镜下/App 右肺中叶/Ana 楔形切除术/Lea",
        "经尿道/App 前列腺/Ana 电切术/Lea",
        "冠状动脉/Ana 药物洗脱支架/Equ 置入术/Lea",
        "全子宫/Ana + 双附件/Ana 切除/Lea + 盆腔淋巴结/Ana 清扫术/Lea",
        "右/Ana 肾盂/Ana 切开/Lea 取石术/Lea",
        "经皮/App 肝动脉/Ana 化疗栓塞术/Lea",
        "直肠癌/Dis Dixon术/Lea",
        "膀胱/Ana 吡柔比星/Drug 灌注/Lea",
        "鼻出血/Sym 电凝术/Lea",
    ],
)
def test_procedures_split_into_their_elements(expected):
    name = "".join(part.split("/")[0] for part in expected.split())
    assert shown(name) == expected


def test_an_unknown_stretch_is_one_untyped_element():
    assert SPLITTER.split("𠮷氏改良胃切除术")[0] == {"start": 0, "end": 4, "text": "𠮷氏改良", "type": None}


def test_a_word_with_two_types_leads_only_at_the_end_of_a_phrase():
    assert shown("回肠造口") == "回肠/Ana 造口/Lea"
    assert shown("回肠造口还纳术") == "回肠/Ana 造口/Ana 还纳术/Lea"
    assert shown("肝动脉栓塞+活检") == "肝动脉/Ana 栓塞/Lea + 活检/Lea"
    assert shown("股动脉栓塞取出术") == "股动脉/Ana 栓塞/Dis 取出术/Lea"


def test_width_and_case_are_ignored_but_digits_are_not():
    assert shown("ｄｉｘｏｎ术") == "ｄｉｘｏｎ术/Lea"
    assert shown("2型糖尿病") == "2型糖尿病/Dis"
    assert shown("7型糖尿病") == "7型 糖尿病/Dis"


def test_no_element_cuts_a_latin_word_or_a_number():
    assert shown("EPI灌注") == "EPI/Drug 灌注/Lea"
    assert shown("Epidural阻滞") == "Epidural 阻滞/Lea"
    assert shown("维生素B15") == "维生素B15"


def test_a_users_type_replaces_the_starter_type():
    splitter = ElementSplitter([("皮瓣", 0, ("Equ",)), ("esd", 0, "App")])
    assert shown("ESD皮瓣移植术", splitter) == "ESD/App 皮瓣/Equ 移植术/Lea"


def test_a_type_added_beside_the_starter_type_wins():
    assert shown("皮瓣移植术", ElementSplitter([("皮瓣", 0, ("Ana", "Equ"))])) == "皮瓣/Equ 移植术/Lea"


@pytest.mark.parametrize("frequency", [0, 1, 10**9])
def test_a_users_word_wins_an_overlap_whatever_its_count(frequency):
    assert shown("胆囊管壁") == "胆囊管/Ana 壁"
    assert shown("胆囊管壁", ElementSplitter([("管壁", frequency, "Ana")])) == "胆囊/Ana 管壁/Ana"
    assert shown("右肾动脉", ElementSplitter([("肾动脉", frequency, "Ana")])) == "右/Ana 肾动脉/Ana"
    assert shown("右肾动脉", ElementSplitter([("右肾", frequency, "Ana")])) == "右肾/Ana 动脉/Ana"


def test_words_without_an_element_type_do_not_hide_elements():
    splitter = ElementSplitter(["胆囊切除", ("胆囊切除术", 9, ("手术",)), ("胆囊", 9, ("解剖部位",))])
    assert shown("胆囊切除术", splitter) == "胆囊/Ana 切除术/Lea"


def test_split_elements_takes_files_and_tuples(tmp_path):
    typed, plain = tmp_path / "typed.csv", tmp_path / "plain.txt"
    typed.write_text("word,type\n海扶刀,Equ\n", "utf-8")
    plain.write_text("海扶刀\n", "utf-8")
    for lexicon in (typed, str(typed), [typed], f"Equ={plain}", [("海扶刀", 0, "Equ")]):
        assert format_elements(split_elements("海扶刀消融术", lexicon)) == "海扶刀/Equ 消融术/Lea"
    assert format_elements(split_elements("海扶刀消融术")) == "海扶刀 消融术/Lea"
    with pytest.raises(InputError, match="Ana=FILE"):
        split_elements("海扶刀消融术", plain)


def test_a_string_is_not_taken_for_a_list():
    with pytest.raises(TypeError, match="read_terms"):
        ElementSplitter("words.txt")
    with pytest.raises(TypeError, match="list of names"):
        SPLITTER.split_all("胃切除术")


@given(st.lists(names, max_size=4))
def test_elements_tile_the_name_alone_and_in_a_batch(batch):
    for name, elements in zip(batch, SPLITTER.split_all(iter(batch)), strict=True):
        assert elements == SPLITTER.split(name)
        assert "".join(part["text"] for part in elements) == name
        assert all(part["text"] == name[part["start"] : part["end"]] != "" for part in elements)
        assert all(a["end"] == b["start"] and (a["type"] or b["type"]) for a, b in pairwise(elements))


def test_elements_cover_four_fifths_of_the_national_procedure_table(real_data):
    table = [term.word for term in read_terms(real_data / "terms" / "SS_INFO.dat")]
    covered = sum(len(part["text"]) for parts in SPLITTER.split_all(table) for part in parts if part["type"])
    assert len(table) > 13_000
    assert covered / sum(map(len, table)) >= 0.8


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("腹腔鏡下膽囊切除術", "腹腔鏡下/App 膽囊/Ana 切除術/Lea"),
        ("股⻣切除术", "股⻣/Ana 切除术/Lea"),
        ("<b>胆囊</b>切&#38500;术", "<b> 胆囊/Ana </b> 切&#38500;术/Lea"),
        ("胆囊切\n除术", "胆囊/Ana 切\n除术/Lea"),
    ],
)
def test_exported_text_splits_as_clean_text_and_keeps_its_words(name, expected):
    assert format_elements(split_elements(name)) == expected
