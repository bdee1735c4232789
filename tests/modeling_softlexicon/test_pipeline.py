import os

import pandas
import pytest
import torch
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import softlexicon
from modeling_softlexicon.backends import Limits, batches_by_length
from modeling_softlexicon.rendering import as_read
from modeling_softlexicon.tagger import MAX_TEXT_LENGTH
from tests.support.common import spans
from tokenization_lexicon.features import Featurizer

SENTENCE, PROCEDURE = "在全麻下行腹腔镜下胆囊切除术", "腹腔镜下胆囊切除术"


@pytest.fixture(scope="module")
def texts(records):
    return [record["text"] for record in records[::10]]


@pytest.fixture(scope="module")
def stock(checkpoint, ner):
    return pipeline("ner", model=str(checkpoint), aggregation_strategy="simple")


def words(entities):
    return [entity["word"] for entity in entities]


def test_an_entity_has_the_stock_keys(ner):
    [entity] = ner(SENTENCE)
    assert 0.5 < entity.pop("score") <= 1
    assert entity == {"entity_group": "手术", "word": PROCEDURE, "start": 5, "end": 14}


def test_every_kind_of_input_keeps_its_order(ner, texts):
    expected, dataset = [spans(ner(text)) for text in texts], Dataset.from_dict({"text": texts})
    for inputs in (texts, tuple(texts), iter(texts), dataset, dataset["text"], KeyDataset(dataset, "text")):
        assert list(map(spans, ner(inputs))) == expected
    assert ner([]) == []


@settings(max_examples=20)
@given(st.data())
def test_batch_mates_change_nothing(ner, texts, hard_texts, data):
    batch = data.draw(st.lists(st.sampled_from(texts + hard_texts), min_size=2, max_size=8))
    for text, together in zip(batch, ner(batch, batch_size=data.draw(st.integers(1, 8))), strict=True):
        assert together == [
            entity | {"score": pytest.approx(entity["score"], abs=1e-4)} for entity in ner(text)
        ]


def test_hard_texts_keep_their_offsets(ner, hard_texts):
    found = ner(hard_texts)
    assert sum(map(len, found)) >= 8
    for text, entities in zip(hard_texts, found, strict=True):
        assert all(entity["word"] == text[entity["start"] : entity["end"]] for entity in entities)


def test_the_stock_pipeline_agrees(ner, stock, texts, hard_texts):
    assert type(stock).__name__ == "TokenClassificationPipeline"
    short = [
        text
        for text in texts + hard_texts
        if len(text) <= 250 and as_read(text).text == text and "\n" not in text
    ]
    for theirs in (stock(short), stock(short, batch_size=4)):
        assert [(spans(found), words(found)) for found in theirs] == [
            (spans(found), words(found)) for found in ner(short)
        ]


def test_the_stock_pipeline_drops_nothing_from_a_long_text(stock):
    assert words(stock(f"{SENTENCE}。" * 200)) == [PROCEDURE] * 200


def test_a_textbook_metric_equals_ours(ner, records):
    dev = [record for record in records[::10] if len(record["text"]) <= ner.model.config.window_length]
    batch = ner.tokenizer([record["text"] for record in dev], padding=True, return_tensors="pt").to(
        ner.device
    )
    best = ner.model(**batch).logits.argmax(2).tolist()
    predicted = [
        [ner.model.config.id2label[index] for index in row[: len(record["text"])]]
        for row, record in zip(best, dev, strict=True)
    ]
    gold = [softlexicon.spans_to_tags(spans(record["entities"]), len(record["text"])) for record in dev]
    ours = softlexicon.score(dev, softlexicon.tag_records(ner, dev))["f1"]
    assert ours == pytest.approx(f1_score(gold, predicted))
    assert ours > 0.5


@pytest.mark.parametrize("filler", ["一般情况可，", "一般情况可。", "一般情况可\n"])
def test_an_entity_on_a_seam_or_at_the_end_is_found_once(ner, filler):
    seam = ner.model.config.window_length
    texts = [
        f"{(filler * 200)[-before:]}{SENTENCE}{after}"
        for before in [*range(seam - 16, seam + 2), *range(2 * seam - 16, 2 * seam + 2)]
        for after in ("", "，" + filler * 50)
    ]
    for text, found in zip(texts, ner(texts), strict=True):
        start = text.index(PROCEDURE)
        assert [span for span in spans(found) if span[1] > start and span[0] < start + 9] == [
            (start, start + 9, "手术")
        ]


def test_a_million_characters_work_and_the_limit_is_stated(ner):
    assert words(ner(f"{SENTENCE}。" * 66_667)) == [PROCEDURE] * 66_667
    with pytest.raises(ValueError, match="limit is 10,000,000"):
        ner("字" * (MAX_TEXT_LENGTH + 1))


def test_the_thread_count_is_left_as_it_was(ner, texts):
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        ner(texts, batch_size=2)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(threads)


def test_the_usual_arguments(ner, checkpoint):
    for strategy in ("simple", "first", "max", "average"):
        assert ner(SENTENCE, aggregation_strategy=strategy, stride=8, batch_size=2, num_workers=0) == ner(
            SENTENCE
        )
    assert [token["entity"] for token in ner(SENTENCE, aggregation_strategy="none")] == [
        "B-手术",
        *["I-手术"] * 8,
    ]
    assert ner(SENTENCE, ignore_labels=["O", "手术"]) == []
    assert words(ner(SENTENCE, ignore_labels=[])) == ["在全麻下行", PROCEDURE]
    assert softlexicon.load(checkpoint, ignore_labels=["O", "手术"])(SENTENCE) == []


def test_split_words_have_the_stock_offsets(ner, stock):
    split = ["在", "全麻下", "行", "腹腔镜下", "胆囊", "切除术"]
    assert (
        spans(ner(split, is_split_into_words=True))
        == spans(stock(split, is_split_into_words=True)[0])
        == [(8, 19, "手术")]
    )


@pytest.mark.parametrize("inputs", [None, 3, pandas.DataFrame({"病史": ["好"]}), ["好", None], [["好"]]])
def test_what_is_not_text_is_refused(ner, inputs):
    with pytest.raises(TypeError, match="not"):
        ner(inputs)


def test_a_forced_term_is_tagged_and_its_neighbours_still_are(ner):
    found = ner(f"1型甲乙，2型甲乙，{SENTENCE}", force=[("1型甲乙", 0, ("药物",)), ("全麻", 0, ("药物",))])
    assert [
        (entity["word"], entity["entity_group"]) for entity in found if entity["start"] not in range(4, 10)
    ] == [
        ("1型甲乙", "药物"),
        ("全麻", "药物"),
        (PROCEDURE, "手术"),
    ]
    assert not any(entity["word"] == "2型甲乙" and entity["score"] > 0.999 for entity in found)


def test_a_blocked_term_is_never_an_entity_but_a_longer_one_may_hold_it(ner):
    assert ner(SENTENCE, block=[PROCEDURE]) == []
    assert words(ner(SENTENCE, block=["胆囊"])) == [PROCEDURE]


def test_impossible_constraints_are_refused(ner):
    with pytest.raises(ValueError, match="exactly one label"):
        ner(SENTENCE, force=["全麻"])
    with pytest.raises(ValueError, match="both forced and blocked"):
        ner(SENTENCE, force=[("全麻", "药物")], block=["全麻"])


@given(st.lists(st.integers(1, 30)), st.integers(1, 100), st.integers(0, 20), st.integers(1, 9))
def test_batches_hold_each_piece_once_and_keep_their_limits(lengths, characters, padding, rows):
    batches = list(
        batches_by_length(["胃" * length for length in lengths], Limits(characters, padding), rows)
    )
    assert sorted(number for batch in batches for number in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[number] for number in batch]
        assert len(batch) <= rows
        assert len(batch) == 1 or len(batch) * max(sizes) <= characters
        assert len(batch) * max(sizes) - sum(sizes) <= padding


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("在全麻下行腹腔鏡下膽囊切除術", ["腹腔鏡下膽囊切除術"]),
        ("在全麻下行全⼦宫切除术", ["全⼦宫切除术"]),
        ("在全麻下行&ldquo;胆囊<b>切除</b>术&rdquo;", ["胆囊<b>切除</b>术"]),
        ("行胆囊切除术\r\n阑尾切除术<br>脾切除术", ["胆囊切除术", "阑尾切除术", "脾切除术"]),
        (f"{'一般情况可，' * 5}{SENTENCE[:10]}\n{SENTENCE[10:]}。", ["腹腔镜下胆\n囊切除术"]),
    ],
)
def test_exported_text_gives_the_entities_of_clean_text_in_its_own_words(ner, text, expected):
    found = ner(text)
    assert words(found) == [text[start:end] for start, end, _ in spans(found)] == expected


def test_a_forced_term_may_have_a_new_label_and_any_script(ner):
    found = ner("患者有吸煙史", force=[("吸烟史", "个人史")])
    assert found == [{"entity_group": "个人史", "word": "吸煙史", "start": 3, "end": 6, "score": 1}]


@pytest.mark.parametrize("term", ["甲乙。丙丁", "甲" + "乙" * 250])
def test_a_forced_term_survives_a_seam(ner, term):
    texts = [f"{'可' * before}{term}{'可' * 300}" for before in range(240, 252)]
    assert list(map(words, ner(texts, force=[(term, "药物")]))) == [[term]] * len(texts)


def test_long_lists_of_terms_are_indexed_once(ner, monkeypatch):
    force = [("全麻", "药物")]
    expected = ner(SENTENCE, force=force)
    monkeypatch.setattr(Featurizer, "exact_lexicon", None)
    assert ner(SENTENCE, force=force) == expected


def test_words_that_overlap_without_end_are_refused(ner):
    echoes = ["啊" * length for length in range(1, 257)]
    assert ner("啊" * 500, block=echoes[:32]) == []
    with pytest.raises(ValueError, match="too densely"):
        ner("啊" * 20_000, block=echoes)
    with pytest.raises(ValueError, match="too densely"):
        softlexicon.LexiconTokenizer.from_corpus(["啊"], echoes)("啊" * 20_000)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
def test_a_forked_worker_tags_after_its_parent_has(python, checkpoint):
    script = f"""
import multiprocessing, sys, torch, softlexicon
torch.set_num_threads(2)
ner = softlexicon.load(sys.argv[1], "cpu")
def tag(text): return ner(text)
text = {SENTENCE!r} * 15
torch.ones(10**6).sum(), tag(text)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(tag, [text] * 2).get(30) == [tag(text)] * 2
"""
    python("-c", script, checkpoint, OMP_NUM_THREADS="2")
