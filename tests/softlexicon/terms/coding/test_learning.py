"""Learning from a made-up hospital, which codes every 摘除 of a lesion as endoscopic."""

import pickle
from itertools import product

import pytest

from softlexicon.terms.coding.suggester import CodeSuggester

SITES = "胃 食管 结肠 直肠 小肠 膀胱 声带 会厌 鼻腔 气管 宫颈 阴道".split()  # noqa: SIM905
KINDS = ["{}病损切除术", "内镜下{}病损切除术", "{}活组织检查"]
NAMES = [kind.format(site) for site, kind in product(SITES, KINDS)]
TABLE = [(f"4{number // 3:02}.{number % 3}", name) for number, name in enumerate(NAMES)]
TABLE += [("81.5100", "全髋关节置换"), ("81.5400", "全膝关节置换")]
HABITS = dict(zip(["切除", "摘除", "活检"], KINDS, strict=True))


def cases(sites, lesions):
    return [
        (f"{site}{lesion}{action}", kind.format(site))
        for site, lesion, (action, kind) in product(sites, lesions, HABITS.items())
    ]


EXAMPLES = cases(SITES, ["肿物", "息肉", "囊肿", "肿块", "结节", "白斑"])
UNSEEN = cases(SITES, ["赘生物", "多发腺瘤"])


@pytest.fixture(scope="module")
def learned():
    return CodeSuggester(TABLE, [*EXAMPLES, ("胃间质瘤摘除", "全髋关节置换")])


def assigned(suggester, names):
    return [[code["name"] for code in coding["codes"]] for coding in suggester.code_all(names)]


def test_a_hospital_s_habit_holds_for_new_names(learned):
    names, answers = [name for name, _ in UNSEEN], [[answer] for _, answer in UNSEEN]
    assert assigned(learned, names) == answers
    assert assigned(CodeSuggester(TABLE), names) != answers


def test_even_an_odd_example_is_followed(learned):
    assert learned.code("胃間質瘤摘除術")["codes"] == [
        {"code": "81.5100", "name": "全髋关节置换", "score": 1.0}
    ]


def test_a_chapter_without_examples_is_coded_by_its_wording(learned):
    assert assigned(learned, ["左膝关节置换术"]) == [["全膝关节置换"]]


def test_a_name_has_several_codes_or_none(learned):
    names = ["胃赘生物活检+直肠赘生物切除", "", "今天天晴", "+"]
    assert assigned(learned, names) == [["胃活组织检查", "直肠病损切除术"], [], [], []]


def test_a_name_of_many_parts_and_its_batch_mates_change_nothing(learned):
    many = "+".join(f"{site}赘生物活检" for site in SITES * 15)
    together = list(learned.code_all([many, "胃赘生物摘除"]))
    assert len(together[0]["parts"]) == 180
    assert together[1]["codes"] == learned.code("胃赘生物摘除")["codes"]


def test_a_saved_or_pickled_ranker_codes_alike_and_spells_out_no_example(learned, tmp_path):
    path, names = tmp_path / "ranker.safetensors", [name for name, _ in UNSEEN + EXAMPLES[:5]]
    learned.save(path)
    expected = list(learned.code_all(names))
    assert list(CodeSuggester(path).code_all(names)) == expected
    assert list(pickle.loads(pickle.dumps(learned)).code_all(names)) == expected
    for encoding in ("utf-8", "unicode_escape"):
        assert "间质瘤".encode(encoding) not in path.read_bytes()


def test_a_few_examples_leave_other_names_alone():
    names = [name for name, _ in UNSEEN]
    assert assigned(CodeSuggester(TABLE, EXAMPLES[:9]), names) == assigned(CodeSuggester(TABLE), names)


def test_a_name_coded_in_two_ways_gets_the_usual_code_and_its_share():
    suggester = CodeSuggester(TABLE, [("小手术", "400.0")] * 3 + [("小手术", "400.1")])
    assert suggester.code("小手术")["codes"] == [{"code": "400.0", "name": "胃病损切除术", "score": 0.75}]
