import pytest

import softlexicon
from softlexicon.training.list_labels import label_by_lists, with_terms_swapped
from softlexicon.training.lookalikes import open_stretches
from tests.support.common import spans
from tests.support.training import QUICK_OPTIONS

TYPES = {"手": "部位", "胃": "部位", "阑尾切除术": "手术", "脾切除术": "手术"}
TERMS = [softlexicon.Term(word, types=(name,)) for word, name in TYPES.items()]
TEXTS = ["患者手术顺利，手有伤。", "昨日行阑尾切除术。", "昨日行胆囊切除术。"]


def words(record, stretches):
    return [record["text"][start:end] for start, end, *_ in stretches]


def test_whole_words_are_taught_and_their_lookalikes_stay_unknown():
    hand, listed, unlisted, *_ = records = label_by_lists([*TEXTS, "患者昨日行走。" * 20], TERMS, None)
    assert spans(hand["entities"]) == [(7, 8, "部位")]
    assert words(listed, spans(listed["entities"])) == ["阑尾切除术"]
    assert not unlisted["entities"] and "切除术" in "".join(words(unlisted, unlisted["unreviewed"]))
    assert not records[-1]["unreviewed"]


def test_a_frequent_term_gives_way_to_the_rest_of_its_list():
    record = {
        "text": "行阑尾切除术及活检",
        "entities": [{"start": 1, "end": 6, "label": "手术"}],
        "unreviewed": [[7, 9]],
    }
    swapped = list(with_terms_swapped([record] * 100, TERMS, 0))
    assert {tuple(words(each, [*spans(each["entities"]), *each["unreviewed"]])) for each in swapped} == {
        ("阑尾切除术", "活检"),
        ("脾切除术", "活检"),
    }


def test_text_that_is_all_unreviewed_still_shows_plain_text(records):
    sparse = [each | {"unreviewed": [[0, len(each["text"])]]} for each in records[:200]]
    opened = sum(end - start for stretches in open_stretches(sparse) for start, end in stretches)
    assert 0.2 < opened / sum(len(each["text"]) for each in sparse) < 0.8
    assert open_stretches(records[:50] + sparse[:5])[-1] == sparse[4]["unreviewed"]


def test_lists_and_raw_text_give_a_model_that_finds_unlisted_terms(command, records, tmp_path):
    mentions = sorted(
        {(each["text"][s:e], label) for each in records for s, e, label in spans(each["entities"])}
    )
    listed = {word for word, label in mentions[::2] if label == "手术"}
    (tmp_path / "terms.txt").write_text("\n".join(sorted(listed)), "utf-8")
    (tmp_path / "raw.txt").write_text("\n".join(each["text"] for each in records), "utf-8")
    options = "--unlabeled", tmp_path / "raw.txt", "-o", tmp_path / "model", *QUICK_OPTIONS
    assert "TYPE=FILE" in command("train", "--lexicon", tmp_path / "terms.txt", *options, fails=True)
    command(
        "train",
        "--lexicon",
        f"手术={tmp_path / 'terms.txt'}",
        *options,
        "--epochs=5",
        "--set=learning_rate=0.02",
    )
    ner = softlexicon.load(tmp_path / "model")
    found = {entity["word"] for entities in ner([each["text"] for each in records]) for entity in entities}
    unlisted = {word for word, label in mentions if label == "手术"} - listed
    assert len(found & unlisted) > 0.4 * len(unlisted)
    assert len(ner.tokenizer.lexicon) == pytest.approx(len(listed), abs=2)
    assert "no true labels" in (tmp_path / "model" / "README.md").read_text("utf-8")
