import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasets_scripts.errors import InputError
from datasets_scripts.splits import parse_ratios, split_records


def records_of(texts):
    return [{"text": str(text), "entities": [], "id": number} for number, text in enumerate(texts)]


def texts_of(parts):
    return [{record["text"] for record in part} for part in parts]


def test_sizes_follow_the_ratios_and_the_seed_decides():
    records = records_of(range(100))
    parts = split_records(records, (8, 1, 1), 1)
    assert list(map(len, parts)) == [80, 10, 10]
    assert parts == split_records(records, (0.8, 0.1, 0.1), 1) != split_records(records, (8, 1, 1), 2)


@given(st.lists(st.integers(0, 12)), st.sampled_from([(8, 1, 1), (9, 0, 1), (1, 99, 0)]), st.integers(0, 99))
def test_every_record_goes_to_one_part_with_its_copies(texts, ratios, seed):
    records = records_of([*texts, 0, 1, 2])
    parts = split_records(records, ratios, seed)
    assert sorted(record["id"] for part in parts for record in part) == list(range(len(records)))
    assert sum(map(len, texts_of(parts))) == len({*texts, 0, 1, 2})
    assert list(map(bool, parts)) == list(map(bool, ratios))
    assert texts_of(split_records(records[::-1], ratios, seed)) == texts_of(parts)


def test_too_few_texts_are_refused():
    with pytest.raises(InputError, match="2 different texts cannot fill 3 parts"):
        split_records(records_of("aab"), (8, 1, 1), 0)


def test_ratios_as_typed():
    assert parse_ratios("8：1： 1") == (8, 1, 1)
    assert parse_ratios("0.9:0.1") == (0.9, 0.1, 0)
    for bad in "8", "8:x", "8:-1:1", "0:1:1", "nan:1", "1:1:1:1":
        with pytest.raises(InputError, match="such as 8:1:1"):
            parse_ratios(bad)
