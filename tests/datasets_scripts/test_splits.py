import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasets_scripts.errors import InputError
from datasets_scripts.splits import Split, deal, split_records


def records_of(texts):
    return [{"text": str(text), "entities": [], "id": number} for number, text in enumerate(texts)]


def texts_of(parts):
    return [{record["text"] for record in part} for part in parts]


def test_sizes_follow_the_ratios_and_the_seed_decides():
    records = records_of(range(3000))
    parts = split_records(records, (8, 1, 1), 1)
    assert list(map(len, parts)) == pytest.approx([2400, 300, 300], abs=50)
    assert parts == split_records(records, (0.8, 0.1, 0.1), 1) != split_records(records, (8, 1, 1), 2)


@given(st.lists(st.integers(0, 40)), st.sampled_from([(8, 1, 1), (9, 0, 1), (1, 99, 0)]), st.integers(0, 99))
def test_a_record_goes_where_it_would_go_alone(texts, ratios, seed):
    records = records_of(texts)
    parts = split_records(records, ratios, seed)
    for record in records:
        assert list(map(bool, split_records([record], ratios, seed))) == [record in part for part in parts]


def test_line_ends_and_the_dev_share_move_no_test_record():
    lf, crlf = (records_of(f"{number}{end}字" for number in range(100)) for end in ("\n", "\r\n"))
    one, other = deal(lf, Split.parse("8:1:1", 0)), deal(crlf, Split.parse("9:0:1", 0).with_dev(0.3))
    assert [record["id"] for record in one["test"]] == [record["id"] for record in other["test"]]


@given(st.integers(2, 6), st.integers(0, 99))
def test_a_tiny_corpus_still_has_train_and_dev(size, seed):
    train, dev = texts_of(deal(records_of([*range(size), 0]), Split.parse("9:1", seed)).values())
    assert train and dev and len(train) + len(dev) == size


def test_parts_that_cannot_be_filled_are_refused():
    with pytest.raises(InputError, match="cannot fill"):
        deal(records_of("aa"), Split.parse("9:1", 0))
    with pytest.raises(InputError, match="falls in the test part"):
        deal(records_of("abc"), Split.parse("99:1:0.01", 0))


def test_ratios_as_typed():
    assert Split.parse("8：1： 1", 0).shares == [0.8, 0.1, 0.1]
    assert str(Split.parse("0.9:0.1", 0)) == "9:1:0"
    for bad in "8", "8:x", "8:-1:1", "0:1:1", "nan:1", "1:1:1:1":
        with pytest.raises(InputError, match="such as 8:1:1"):
            Split.parse(bad, 0)
