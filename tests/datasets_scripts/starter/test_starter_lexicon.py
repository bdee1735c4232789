import re
from collections import Counter
from importlib.resources import files

import pytest

from datasets_scripts.starter import starter_lexicon
from softlexicon.terms.elements import ELEMENT_TYPES
from tokenization_lexicon.folding import fold_text

FOLDER = files("datasets_scripts.starter") / "lexicon"


def words_of(element_type):
    return (FOLDER / f"{element_type}.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("element_type", ELEMENT_TYPES)
def test_a_file_is_a_sorted_list_of_distinct_plain_words(element_type):
    words = words_of(element_type)
    assert len(words) >= 300
    assert words == sorted(words)
    assert len({fold_text(word, digits=False) for word in words}) == len(words)
    assert [word for word in words if not re.fullmatch(r"\w[\w-]*", word)] == []


def test_every_word_is_loaded_with_the_types_of_its_files():
    in_files = {(word, name) for name in ELEMENT_TYPES for word in words_of(name)}
    assert {(term.word, name) for term in starter_lexicon() for name in term.types} == in_files
    assert len(in_files) >= 5000


def test_only_truly_ambiguous_words_have_two_types():
    counts = Counter(word for name in ELEMENT_TYPES for word in words_of(name))
    assert {word for word, count in counts.items() if count > 1} == {"出血", "包块", "肿块", "栓塞", "造口"}


def test_function_words_are_no_elements():
    function_words = {"的", "和", "或", "及", "与", "伴", "不伴", "其他", "术", "性", "经", "下", "行"}
    assert function_words.isdisjoint(term.word for term in starter_lexicon())


def test_no_word_is_a_whole_procedure():
    organs = {word for word in words_of("Ana") if len(word) > 1}
    actions = {word for word in words_of("Lea") if word.endswith("术")}
    words = [term.word for term in starter_lexicon()]
    assert [w for w in words for cut in range(len(w)) if w[:cut] in organs and w[cut:] in actions] == []
