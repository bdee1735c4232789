"""Code suggestions. The table's codes are made up."""

import subprocess
import sys
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from softlexicon.terms.coding.aliases import Conventions
from softlexicon.terms.coding.suggester import CodeSuggester
from softlexicon.terms.coding.wording import Role, bundled_wording, vocabulary_lines

NAMES = """
    根治性胃切除术 直肠根治术 直肠前切除术 腹会阴直肠切除术 胃病损切除术 胃部分切除术
    全胃切除伴食管空肠吻合术 胃部分切除伴食管胃吻合术 部分食管切除术 气管内插管 气管插管去除
    回肠造口术 回肠造口还纳术 胆囊切除术 腹腔镜下胆囊切除术 腹腔镜下阑尾切除术 阑尾切除术
    经腹全子宫切除术 双侧输卵管卵巢切除术 单侧输卵管卵巢切除术 盆腔淋巴结清扫术 肝活组织检查
    肝病损射频消融术 肺病损射频消融术 经导管肝动脉栓塞术 肾动脉支架置入术 股骨内固定术
    股骨内固定装置去除术 单侧甲状腺叶切除术 甲状腺全部切除术 经尿道输尿管/肾盂取石术
    头、面和颈部植皮术 膝关节交叉韧带修补术 胃恶性肿瘤 胃良性肿瘤 胃继发恶性肿瘤 1型糖尿病
    2型糖尿病
""".split()  # noqa: SIM905
TABLE = [(f"00.{number:02}00", name) for number, name in enumerate(NAMES)]
CODE_OF = {name: code for code, name in TABLE}


@pytest.fixture(scope="module")
def suggester():
    return CodeSuggester(TABLE)


def suggested(suggester, name):
    return [[candidate["name"] for candidate in part["candidates"]] for part in suggester.suggest(name)]


def firsts(suggester, name):
    return [names[0] if names else None for names in suggested(suggester, name)]


def test_a_listed_name_is_one_part_with_its_own_code(suggester):
    for code, name in TABLE:
        candidates = [{"code": code, "name": name, "score": 1.0}]
        assert suggester.suggest(name, top=1) == [
            {"text": name, "start": 0, "end": len(name), "candidates": candidates}
        ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("胃癌根治术", "根治性胃切除术"),
        ("胃癌根治", "根治性胃切除术"),
        ("胃窦肿物摘除", "胃病损切除术"),
        ("肝脏活检术", "肝活组织检查"),
        ("气管插管", "气管内插管"),
        ("回肠造瘘", "回肠造口术"),
        ("回肠造瘘回纳", "回肠造口还纳术"),
        ("左股骨钢板取出", "股骨内固定装置去除术"),
        ("右侧附件切除", "单侧输卵管卵巢切除术"),
        ("左甲状腺全切", "单侧甲状腺叶切除术"),
        ("经尿道肾盂取石", "经尿道输尿管/肾盂取石术"),
        ("直肠癌根治术（Ｄｉｘｏｎ's术式）", "直肠前切除术"),
        ("MILES术", "腹会阴直肠切除术"),
        ("tace", "经导管肝动脉栓塞术"),
        ("胃窦腺癌", "胃恶性肿瘤"),
        ("胃转移瘤", "胃继发恶性肿瘤"),
        ("Ⅱ型糖尿病", "2型糖尿病"),
    ],
)
def test_wording_sides_and_aliases_do_not_hide_the_code(suggester, name, expected):
    assert firsts(suggester, name) == [expected]


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("胃癌根治术", "直肠根治术"),
        ("肝肿瘤射频消融", "肺病损射频消融术"),
        ("髂动脉支架置入", "肾动脉支架置入术"),
        ("膝关节半月板修补", "膝关节交叉韧带修补术"),
        ("气管插管", "气管插管去除"),
        ("拔除气管插管", "气管内插管"),
        ("回肠造瘘", "回肠造口还纳术"),
        ("股骨内固定取出", "股骨内固定术"),
        ("双附件切除", "单侧输卵管卵巢切除术"),
        ("全胃切除", "胃部分切除术"),
        ("胃癌", "胃良性肿瘤"),
        ("胃癌根治术", "胃病损切除术"),
    ],
)
def test_another_organ_or_an_opposite_is_never_suggested(suggester, name, wrong):
    assert wrong not in suggested(suggester, name)[0]


@pytest.mark.parametrize(
    "name", ["今天天气很好", "xyz", "白内障摘除术", "支架置入术", "动脉栓塞", "息肉切除"]
)
def test_nothing_close_or_no_organ_gives_no_candidate(suggester, name):
    assert suggested(suggester, name) == [[]]


@pytest.mark.parametrize(
    ("mention", "parts"),
    [
        ("胆囊切除 ＋ 阑尾切除术。", "胆囊切除|阑尾切除术"),
        ("全子宫、双附件及阑尾切除术", "全子宫|双附件|阑尾切除术"),
        ("全子宫双附件切除", "全子宫|双附件切除"),
        ("胆囊切除术\r\n阑尾切除术 回肠造瘘", "胆囊切除术|阑尾切除术|回肠造瘘"),
        ("胆囊切除<br>阑尾切除", "胆囊切除|阑尾切除"),
        ("腹腔镜下胆\n囊切除\n术", "腹腔镜下胆\n囊切除\n术"),
        ("胆囊切除术回肠造口术", "胆囊切除术|回肠造口术"),
        ("减灭术（全子宫+双附件切除）+回肠造瘘", "减灭术|全子宫|双附件切除|回肠造瘘"),
        ("直肠癌根治术（Dixon术）+回肠造瘘", "直肠癌根治术（Dixon术）|回肠造瘘"),
        ("胃癌根治术（D2+R0）", "胃癌根治术（D2+R0）"),
        ("甲状腺及峡部切除", "甲状腺及峡部切除"),
        ("经腹会阴联合直肠切除", "经腹会阴联合直肠切除"),
        ("腹腔镜辅助，胆囊切除", "腹腔镜辅助，胆囊切除"),
    ],
)
def test_parts(suggester, mention, parts):
    assert [part["text"] for part in suggester.suggest(mention)] == parts.split("|")


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("全子宫+双附件切除", "经腹全子宫切除术 双侧输卵管卵巢切除术"),
        ("阑尾+盆腔淋巴结清扫", "阑尾切除术 盆腔淋巴结清扫术"),
        ("肝肿物活检+射频消融", "肝活组织检查 肝病损射频消融术"),
        ("腹腔镜胆囊切除+阑尾切除术", "腹腔镜下胆囊切除术 腹腔镜下阑尾切除术"),
        ("腹腔镜胆囊切除+开腹阑尾切除术", "腹腔镜下胆囊切除术 阑尾切除术"),
        ("全胃切除+食管空肠吻合", "全胃切除伴食管空肠吻合术 全胃切除伴食管空肠吻合术"),
    ],
)
def test_parts_share_verb_site_endoscope_or_code(suggester, mention, expected):
    assert firsts(suggester, mention) == expected.split()


def test_a_combined_code_needs_both_its_halves(suggester):
    assert firsts(suggester, "食管癌切除+食管胃吻合")[0] == "部分食管切除术"


def test_an_example_of_one_part_does_not_break_up_a_combined_code():
    suggester = CodeSuggester(TABLE, [("全胃切除", "根治性胃切除术")])
    assert [code["name"] for code in suggester.code("全胃切除+食管空肠吻合")["codes"]] == [
        "全胃切除伴食管空肠吻合术"
    ]


def test_own_aliases_win_and_match_whole_words():
    suggester = CodeSuggester(TABLE, aliases=[("LC", "阑尾切除术"), ("小胆", "胆囊切除")])
    assert firsts(suggester, "lc术+小胆") == ["阑尾切除术", "胆囊切除术"]
    assert firsts(suggester, "ALCX") == [None]


def test_examples_teach_local_coding_for_either_side():
    examples = [("阑尾切除+左股骨绑扎术", CODE_OF["股骨内固定术"]), ("胆囊切除术", "腹腔镜下胆囊切除术")]
    suggester = CodeSuggester(TABLE, examples)
    assert firsts(suggester, "右股骨绑扎") == ["股骨内固定术"]
    assert suggested(suggester, "胆囊切除术")[0][:2] == ["腹腔镜下胆囊切除术", "胆囊切除术"]
    assert firsts(suggester, "阑尾切除") == ["阑尾切除术"]


def test_a_heading_gives_way_to_its_code_of_the_same_name():
    table = [("47.0", "阑尾切除术"), ("47.0900", "阑尾切除术")]
    (part,) = CodeSuggester(table, [("割阑尾", "47.0")]).suggest("割阑尾")
    assert [candidate["code"] for candidate in part["candidates"]] == ["47.0900"]


@given(
    st.lists(
        st.sampled_from([*"+（）()、 及术镜下经ⅡＡ㎝\n𠀀\ud800", "胃", "切除", "子宫", "Dixon", "腰4椎"])
    )
)
def test_any_text_gives_ordered_parts_and_scores(suggester, pieces):
    name = "".join(pieces)
    parts = suggester.suggest(name, top=3)
    assert all(left["end"] <= right["start"] for left, right in pairwise(parts))
    for part in parts:
        assert part["text"] == name[part["start"] : part["end"]] != ""
        scores = [candidate["score"] for candidate in part["candidates"]]
        assert scores == sorted(scores, reverse=True)[:3]
        assert all(0 < score <= 1 for score in scores)


@pytest.mark.parametrize(
    "exported", ["腹腔鏡下膽囊摘除術", "腹腔镜下<b>胆囊</b>&#25688;除术", "腹腔镜下胆囊 摘除术"]
)
def test_exported_text_is_coded_as_clean_text(suggester, exported):
    coding = suggester.code(exported)
    assert coding["codes"] == suggester.code("腹腔镜下胆囊摘除术")["codes"] != []
    assert [part["text"] for part in coding["parts"]] == [exported]


def test_the_batch_form_agrees(suggester):
    names = ["胃癌根治术", "", "全子宫+双附件切除"]
    assert list(suggester.suggest_all(names, top=2)) == [suggester.suggest(name, top=2) for name in names]


def test_the_vocabulary_is_consistent():
    wording, spellings, broader = bundled_wording(), Counter(), set()
    for role in set(Role) - {Role.UNKNOWN}:
        owners = {}
        for parents, entries in vocabulary_lines(role.value, ":"):
            broader.update(parents.split())
            owners |= {
                (variant, entry.split("/")[0]): 1 for entry in entries.split() for variant in entry.split("/")
            }
        spellings.update(variant for variant, _ in owners)
    assert [word for word, count in spellings.items() if count > 1] == []
    in_rules = {
        word.lstrip("*")
        for file in ("conventions", "diagnosis_conventions")
        for rule in Conventions(wording, file).rules
        for side in rule
        for word in side
    }
    opposed = {
        word
        for file in ("opposites", "claims")
        for line in vocabulary_lines(file, "|")
        for word in " ".join(line).split()
    }
    assert {
        word for word in broader | in_rules | opposed if len(word) > 1 and not word.isascii()
    } - wording.roles.keys() == set()


def test_no_heavy_library_is_imported():
    check = "import sys, softlexicon.terms.coding.suggester; assert not {'torch', 'sklearn'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_the_national_tables(real_data):
    procedures = CodeSuggester(real_data / "terms" / "SS_INFO.dat")
    assert firsts(procedures, "胃癌根治术+气管插管+Dixon") == ["根治性胃切除术", "气管内插管", "直肠前切除术"]
    categories = {
        "膀胱表面病灶切除": ["57.59"],
        "肝活检": ["50.11"],
        "肝移植术": ["50.59"],
        "左腋窝淋巴结清扫术": ["40.51"],
        "肿物切除术": [],
        "纤维支气管镜检": ["33.22"],
        "腹腔镜中转开腹胆囊切除术": ["51.22"],
        "左大腿肿物切除术": ["83.39"],
        "宫颈癌子宫切除术": ["68.49"],
        "胆囊切除术 阑尾切除术": ["51.22", "47.09"],
        "腹腔鏡下膽囊切除術": ["51.23"],
    }
    found = {name: [code["code"][:5] for code in procedures.code(name)["codes"]] for name in categories}
    assert found == categories


def test_the_best_code_s_category_is_among_the_first_five():
    details = [
        (f"81.660{number}", f"经皮{site}成形术")
        for number, site in enumerate(["椎体", "颈椎", "胸椎", "腰椎", "骶椎"], 1)
    ]
    (names,) = suggested(CodeSuggester([("81.6600", "脊柱增强"), *details]), "经皮脊柱成形")
    assert names[4] == "脊柱增强"
