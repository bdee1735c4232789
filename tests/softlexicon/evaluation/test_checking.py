from datasets_scripts.corpus import read_corpus
from datasets_scripts.starter import parse_inline
from softlexicon.evaluation.checking import check_splits, short_report
from softlexicon.reports.data_check import format_report
from tokenization_lexicon.lexicon import Lexicon


def corpus(*lines):
    return read_corpus([parse_inline(line) for line in lines])


def parts():
    train = corpus("{解剖:胆囊}大", "{疾病:胆囊}大", "行{手术:胆囊切除术 }", "无")
    train.records[2]["entities"].append({"start": 1, "end": 3, "label": "解剖"})
    train.note("empty spans dropped", 2)
    return {"train": train, "dev": corpus("无", "{药物:顺铂}")}


def test_the_report_of_a_worked_example():
    report = check_splits(parts(), Lexicon(["胆囊", "切除", "术"]))
    assert report["parts"]["train"] == {
        "read_as": ["jsonl (text: text, entities: entities)"],
        "samples": ["[胆囊]大 解剖", "[胆囊]大 疾病", "行[胆囊切除术 ] 手术"],
        "records": 4,
        "characters": 14,
        "mentions": 4,
        "labels": {"解剖": 2, "疾病": 1, "手术": 1},
        "text_length": {"shortest": 1, "median": 3, "longest": 7},
        "mention_length": {"shortest": 2, "median": 2, "longest": 6},
        "without_mentions": 1,
        "overlapped": 1,
        "nested": 1,
        "crossing": 0,
        "unreviewed": 0,
        "edged_with_space": 1,
        "repeated_texts": 1,
        "labelled_differently": 1,
        "swapped_texts": 0,
        "notes": {"empty spans dropped": 2},
    }
    assert report["shared_texts"] == [{"parts": ["train", "dev"], "texts": 1}]
    assert report["several_labels"] == {"胆囊": {"解剖": 2, "疾病": 1}}
    assert report["coverage"]["解剖"] == {"mentions": 1, "characters": 1}
    assert report["coverage"]["手术"] == {"mentions": 0, "characters": 4 / 6}
    assert "'胆囊': 解剖 2, 疾病 1" in format_report(report)


def test_the_short_form_gives_every_count_and_quotes_no_text():
    report = short_report(parts())
    assert "train: 4 records, 4 mentions, 3 labels" in report
    assert "train: empty spans dropped: 2" in report
    assert "dev: labels that train lacks: 药物" in report
    assert "train and dev: texts in both, which inflate scores: 1" in report
    assert "胆囊" not in report


def test_only_spans_that_cross_or_repeat_another_are_said_to_be_lost():
    spans = [[0, 6, "A"], [0, 4, "B"], [0, 2, "C"], [3, 6, "D"], [5, 8, "E"], [0, 6, "F"]]
    part = check_splits({"a": read_corpus([{"text": "一二三四五六七八", "label": spans}])})["parts"]["a"]
    assert (part["nested"], part["crossing"]) == (2, 3)


def test_the_swap_is_reported_but_not_a_chance_spelling():
    assert "in train (3) have 上↔下" in short_report({"train": corpus(*["全麻上行腹腔镜上手术"] * 3)})
    assert "↔" not in short_report({"train": corpus(*["腹腔镜下手术"] * 40, *["显微镜上有灰"] * 3)})


def test_labels_stay_text_and_a_corpus_may_have_no_mentions():
    report = format_report(check_splits({"a": corpus("{[bold]\x1b[2J:肝}")}))
    assert "[bold]\\x1b[2J" in report and "\x1b" not in report
    assert "nothing looks wrong" in format_report(check_splits({"a": corpus("无")}, Lexicon(["肝"])))
