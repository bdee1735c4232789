import json
import pickle

import numpy as np
import pytest
import torch
from datasets import Dataset
from datasets.fingerprint import Hasher
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, DataCollatorForTokenClassification, DataCollatorWithPadding

from softlexicon import LexiconTokenizer
from tests.tokenization_lexicon.test_lexicon import ALPHABET, occurrences, word_lists
from tokenization_lexicon import vocabulary

TEXTS = ["行胆囊切除术。", "胆囊切除术后，胆囊缺如。", "胆囊炎", "2型糖尿病"]


@pytest.fixture(scope="module", autouse=True, params=["compiled", "plain"])
def route(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "HAS_KERNELS", request.param == "compiled")
        yield


@pytest.fixture
def tokenizer():
    lexicon = [("胆囊", 0, ("Ana",)), "切除", "切除术", "术", "1型糖尿病"]
    return LexiconTokenizer.from_corpus(TEXTS, lexicon, word_types=["手术"], count_exponent=1)


def entries(tokenizer, text):
    """Each entry as (position, set, the name of its row, weight)."""
    encoded, names = tokenizer(text), tokenizer.vocabulary.row_names()["words"]
    columns = zip(encoded["set_slots"], encoded["set_word_ids"], encoded["set_weights"], strict=True)
    return [(slot // 4, "BMES"[slot % 4], names[row], weight) for slot, row, weight in columns]


@given(word_lists, st.text(ALPHABET, max_size=15))
def test_word_sets_agree_with_brute_force(words, text):
    expected = sorted(
        (at, "S" if len(word) == 1 else "B" if at == start else "E" if at == end - 1 else "M", word)
        for start, end, word in occurrences(words, text)
        for at in range(start, end)
    )
    tokenizer = LexiconTokenizer.from_corpus([text, text], words)
    shown = tokenizer.word_sets(text)
    assert (
        sorted((at, name, word) for at, sets in enumerate(shown) for name in sets for word in sets[name])
        == expected
    )
    emitted = entries(tokenizer, text)
    assert sorted(entry[:3] for entry in emitted if entry[2] != "NONE") == expected
    empty = [(at, name) for at, sets in enumerate(shown) for name in "BMES" if not sets[name]]
    assert [entry[:2] for entry in emitted if entry[2] == "NONE"] == empty


def test_weights_match_a_worked_example(tokenizer):
    # 切除术 occurs twice, so its z is 3. It covers every 切除 and 术, so theirs is 1, as is NONE's.
    expected = [
        (0, "B", "切除", 4 / 7), (0, "B", "切除术", 12 / 7),
        (0, "M", "NONE", 4 / 7), (0, "E", "NONE", 4 / 7), (0, "S", "NONE", 4 / 7),
        (1, "B", "NONE", 4 / 6), (1, "M", "切除术", 12 / 6), (1, "E", "切除", 4 / 6), (1, "S", "NONE", 4 / 6),
        (2, "B", "NONE", 4 / 6), (2, "M", "NONE", 4 / 6), (2, "E", "切除术", 12 / 6), (2, "S", "术", 4 / 6),
    ]  # fmt: skip
    assert entries(tokenizer, "切除术") == [(*entry[:3], pytest.approx(entry[3])) for entry in expected]


def test_the_kernels_equal_the_plain_path(ner, records, hard_texts, monkeypatch):
    texts = [*hard_texts, "".join(record["text"] for record in records[:100])]

    def encoded(has_kernels):
        monkeypatch.setattr(vocabulary, "HAS_KERNELS", has_kernels)
        return ner.tokenizer(texts)["bigram_ids"], [sorted(entries(ner.tokenizer, text)) for text in texts]

    assert encoded(True) == encoded(False)


def test_a_typed_word_adds_its_type(tokenizer):
    typed = [entry for entry in entries(tokenizer, "胆囊") if entry[2].startswith("TYPE")]
    assert typed == [(0, "B", "TYPE Ana", 1), (1, "E", "TYPE Ana", 1)]


def test_folding_serves_matching_only(tokenizer):
    assert tokenizer.word_sets("２型糖尿病")[0]["B"] == ["２型糖尿病"]
    assert tokenizer.decode(tokenizer("２型糖尿病")["input_ids"]) == "２型糖尿病"


def test_every_character_is_one_token(tokenizer, hard_texts):
    for text in [*hard_texts, "\0a\ud800", "a , b ."]:
        encoded = tokenizer(text, return_offsets_mapping=True)
        assert tokenizer.decode(encoded["input_ids"]) == text
        assert tokenizer.tokenize(text) == encoded.tokens() == list(text)
        assert encoded["offset_mapping"] == [(at, at + 1) for at in range(len(text))]


def test_a_batch_equals_its_texts_alone(tokenizer, hard_texts):
    batch = tokenizer(hard_texts)
    for row, text in enumerate(hard_texts):
        assert {name: values[row] for name, values in batch.items()} == dict(tokenizer(text))
    padded = tokenizer(hard_texts, padding=True, return_tensors="np")
    assert all(np.array_equal(padded[name], values) for name, values in tokenizer.batch(hard_texts).items())


def test_truncation_and_overflow(tokenizer):
    assert tokenizer("胆囊切除术", truncation=True, max_length=4) == tokenizer("胆囊切除")
    windows = tokenizer("胆囊切除术", max_length=3, truncation=True, stride=1, return_overflowing_tokens=True)
    assert [tokenizer.decode(ids) for ids in windows["input_ids"]] == ["胆囊切", "切除术"]
    assert windows["overflow_to_sample_mapping"] == [0, 0]


def test_padding_options(tokenizer):
    assert tokenizer("胆囊", padding="max_length", max_length=4)["attention_mask"] == [1, 1, 0, 0]
    assert tokenizer(TEXTS, padding=True, pad_to_multiple_of=8, return_tensors="pt")["bigram_ids"].shape == (
        4,
        16,
    )
    assert tokenizer(["胆囊", "术后"], return_tensors="pt")["set_slots"].shape == (2, 10)
    with pytest.raises(ValueError, match="padding=True"):
        tokenizer(TEXTS, return_tensors="pt")
    with pytest.raises(ValueError, match="right"):
        tokenizer(TEXTS, padding=True, padding_side="left")


def test_split_words(tokenizer):
    batch = tokenizer([["行", "胆囊", "切除术"], ["术"], []], is_split_into_words=True, padding=True)
    assert batch.word_ids(0) == [0, 1, 1, 2, 2, 2]
    assert batch.word_ids(1) == [0, *[None] * 5]
    assert (batch.char_to_word(0, 4), tuple(batch.word_to_chars(0, 2))) == (2, (0, 3))
    assert (batch[1].ids, batch[1].attention_mask) == (batch["input_ids"][1], batch["attention_mask"][1])
    assert tuple(batch.word_to_tokens(0, 2)) == (3, 6)
    assert batch["set_word_ids"][0] == tokenizer("行胆囊切除术")["set_word_ids"]


@pytest.mark.parametrize("collator", [DataCollatorForTokenClassification, DataCollatorWithPadding])
def test_the_stock_collators(tokenizer, collator):
    batch = collator(tokenizer)(
        [{**tokenizer(text), "labels": [0] * len(text)} for text in ("胆囊", "行切除术")]
    )
    assert batch["labels"].tolist() == [[0, 0, -100, -100], [0, 0, 0, 0]]
    for name, expected in tokenizer(["胆囊", "行切除术"], padding=True, return_tensors="pt").items():
        assert torch.equal(batch[name], expected)


def test_labels_that_skip_characters_are_refused(tokenizer):
    with pytest.raises(ValueError, match="one label a character"):
        tokenizer.pad([{**tokenizer("胆囊"), "labels": [0]}])


def test_datasets_map_in_two_processes(tokenizer):
    texts = ["", "无", *TEXTS]
    fingerprint = Hasher.hash(tokenizer)
    mapped = Dataset.from_dict({"text": texts}).map(
        lambda rows: tokenizer(rows["text"]), batched=True, batch_size=2, num_proc=2
    )
    assert mapped.remove_columns("text")[:] == dict(tokenizer(texts))
    assert Hasher.hash(tokenizer) == fingerprint


def test_save_load_and_pickle(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path)
    for twin in (LexiconTokenizer.from_pretrained(tmp_path), pickle.loads(pickle.dumps(tokenizer))):
        assert twin(TEXTS) == tokenizer(TEXTS)
    (tmp_path / "vocabulary.json").unlink()
    with pytest.raises(ValueError, match="is missing"):
        LexiconTokenizer.from_pretrained(tmp_path)


def test_the_auto_class_needs_no_remote_code_beside_the_package(checkpoint):
    assert type(AutoTokenizer.from_pretrained(checkpoint)) is LexiconTokenizer


def test_no_bigram_is_stored_because_texts_held_it(tmp_path):
    texts = [f"欧阳翀翯{word}" for word in ("胆囊", "胆囊炎", "左胆囊")]
    LexiconTokenizer.from_corpus(texts, ["胆囊", "肝脏"]).save_pretrained(tmp_path)
    stored = json.loads((tmp_path / "vocabulary.json").read_bytes())
    assert stored["bigrams"] == ["胆囊"]
    assert stored["characters"] == sorted(stored["characters"])


def test_added_words_match_and_leave_the_rows_alone(tokenizer):
    layout = tokenizer.vocabulary.layout()
    assert tokenizer.add_words(["胆囊切除术", "切除"], type="手术") == 1
    assert (0, "B", "TYPE 手术", 1) in entries(tokenizer, "胆囊切除术")
    assert tokenizer.vocabulary.layout() == layout
    with pytest.raises(ValueError, match=r"never learned.*手术, Ana"):
        tokenizer.add_words(["肝"], type="器官")
