import json

import pytest
from transformers import AutoModelForTokenClassification, AutoTokenizer

import softlexicon
from datasets_scripts.starter import starter_mentions
from tests.support.common import approximately, tag_alone

NOTE = "因腹痛入院，诊断为乙状结肠癌，行腹腔镜下乙状结肠癌根治术，术后予FOLFOX方案化疗。查体：腱反射（++）。"


@pytest.fixture(scope="module")
def starter():
    return softlexicon.load("starter")


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_it_tags_straight_after_installing(command, backend):
    found = json.loads(command("predict", "starter", "--backend", backend, "--text", NOTE))["entities"]
    assert [(entity["word"], entity["label"]) for entity in found] == [
        ("腹痛", "症状"),
        ("腹", "解剖部位"),
        ("乙状结肠癌", "疾病和诊断"),
        ("腹腔镜下乙状结肠癌根治术", "手术"),
        ("FOLFOX", "药物"),
    ]


def test_it_is_small_and_stores_only_our_own_words(starter):
    assert sum(path.stat().st_size for path in softlexicon.starter_path().rglob("*")) < 10_000_000
    own = {term.word for term in softlexicon.starter_lexicon()}.union(*starter_mentions().values())
    assert {word for word, _, _ in starter.tokenizer.lexicon} <= own


def test_its_folder_has_the_code_that_a_saved_copy_has_and_both_stand_alone(starter, python, tmp_path):
    folder = softlexicon.starter_path()
    for auto in (AutoModelForTokenClassification, AutoTokenizer):
        auto.from_pretrained(folder).save_pretrained(tmp_path)
    ours, saved = (
        {path.name: path.read_bytes() for path in each.glob("*.py")} for each in (folder, tmp_path)
    )
    assert ours == saved
    assert tag_alone(python, [tmp_path], [NOTE])[0][0] == approximately(starter([NOTE]))
