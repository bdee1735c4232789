from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenization_lexicon.folding import fold_text, join_codes
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH, UNLISTED_FREQUENCY, Lexicon

ALPHABET = "胃癌术a𠮷"
word_lists = st.lists(st.text(ALPHABET, min_size=1, max_size=4), unique=True, max_size=12)


def occurrences(words, text):
    return [
        (at, at + len(word), word) for word in words for at in range(len(text)) if text.startswith(word, at)
    ]


@given(word_lists, st.lists(st.text(ALPHABET, max_size=12), max_size=3))
def test_counts_leave_out_covered_occurrences(words, texts):
    expected = Counter()
    for text in texts:
        found = occurrences(words, text)
        expected.update(
            word
            for start, end, word in found
            if not any(left <= start and end <= right and other != word for left, right, other in found)
        )
    assert Lexicon(words).count(join_codes(texts)[0])[1].tolist() == [expected[word] for word in words]


@given(word_lists, st.text(ALPHABET, max_size=9), st.randoms(use_true_random=False))
def test_the_best_path_is_the_cheapest_of_all(words, text, chance):
    frequency = {word: chance.randint(1, 1000) for word in words}
    total = np.log(sum(frequency.values()) + UNLISTED_FREQUENCY * (len(words) + 1))

    def cost(piece):
        return (
            total - np.log1p(frequency[piece]) if piece in frequency else total if len(piece) == 1 else np.inf
        )

    def cheapest(rest):
        return min((cost(rest[:end]) + cheapest(rest[end:]) for end in range(1, len(rest) + 1)), default=0)

    pieces = [text[start:end] for start, end, _ in Lexicon(frequency.items()).segment(text)]
    assert "".join(pieces) == text
    assert sum(map(cost, pieces)) == pytest.approx(cheapest(text), abs=0.01)


@given(st.text())
def test_folding_keeps_the_length(text):
    assert len(fold_text(text)) == len(text)
    assert fold_text(fold_text(text)) == fold_text(text)


def test_terms_that_fold_alike_merge_and_keep_their_spellings():
    lexicon = Lexicon([("1型", 5, ("Dis",)), "CT", ("2型", 9, ("Sym",))])
    assert lexicon.indices_of(["３型", "ｃｔ", "型"]).tolist() == [0, 1, -1]
    assert list(lexicon) == [("1型", 9, ("Dis", "Sym")), ("CT", 0, ()), ("2型", 9, ("Dis", "Sym"))]


def test_digits_can_stay_apart():
    assert Lexicon(["1型"], fold_digits=False).indices_of(["１型", "2型"]).tolist() == [0, -1]


@pytest.mark.parametrize("word", ["", "长" * (MAX_WORD_LENGTH + 1)])
def test_words_outside_the_limits_are_refused(word):
    with pytest.raises(ValueError, match=f"1 to {MAX_WORD_LENGTH}"):
        Lexicon([word])
