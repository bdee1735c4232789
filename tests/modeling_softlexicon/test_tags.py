from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_softlexicon.tags import SCHEMES, continue_words, keep_longest, spans_to_tags, tags_to_spans
from modeling_softlexicon.windows import cut

any_spans = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 5), st.sampled_from("XY"))).map(
    lambda spans: [(start, start + length, label) for start, length, label in spans]
)


@given(any_spans, st.sampled_from(list(SCHEMES)))
def test_spans_survive_every_scheme(spans, scheme):
    kept = keep_longest(spans)
    assert tags_to_spans(spans_to_tags(kept, 25, scheme)) == (kept, 0)


def test_the_longest_of_overlapping_spans_stays():
    assert keep_longest([(0, 2, "X"), (1, 5, "Y"), (5, 6, "X"), (2, 3, "X")]) == [(1, 5, "Y"), (5, 6, "X")]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("O I-X I-X", ([(1, 3, "X")], 1)),
        ("B-X I-Y", ([(0, 1, "X"), (1, 2, "Y")], 1)),
        ("B-X M-X O S-X", ([(0, 2, "X"), (3, 4, "X")], 1)),
        ("B-X E-X E-X", ([(0, 2, "X"), (2, 3, "X")], 1)),
    ],
)
def test_ill_formed_tags_are_repaired_and_counted(tags, expected):
    assert tags_to_spans(tags.split()) == expected


def test_minus_100_continues_the_word():
    names = ["O", "B-X", "E-X", "S-X"]
    tags = continue_words([-100, 3, -100, -100, 0, -100, 1, -100, 2, -100], names)
    assert tags_to_spans(tags)[0] == [(1, 4, "X"), (6, 10, "X")]


@given(st.integers(0, 200), st.integers(1, 30), st.sets(st.integers(1, 200)), st.integers(0, 10))
def test_window_cores_tile_the_text(length, core_length, clean_cuts, margin):
    windows = cut(length, core_length, sorted(clean_cuts), margin)
    assert [place for window in windows for place in range(*window[2:])] == list(range(length))
    assert all(window.end - window.start <= core_length + 2 * margin for window in windows)
    for left, right in pairwise(windows):
        assert left.core_end in clean_cuts or left.end == min(left.core_end + margin, length)
        assert right.start <= right.core_start


def test_nested_spans_give_the_tags_of_the_outermost():
    assert spans_to_tags([(0, 3, "X"), (1, 2, "Y")], 4) == ["B-X", "I-X", "I-X", "O"]
