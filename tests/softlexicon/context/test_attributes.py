import copy
import time
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datasets_scripts.errors import InputError
from softlexicon.context.attributes import Context, add_context, is_fact
from softlexicon.context.cue_lists import is_matched, read_cues


def record(text, *words, label="疾病", **fields):
    spans = [(text.index(word), text.index(word) + len(word)) for word in words]
    return {"text": text, "entities": [{"start": s, "end": e, "label": label} for s, e in spans], **fields}


def attributes(record, **options):
    return [entity["attributes"] for entity in next(add_context([record], **options))["entities"]]


@pytest.mark.parametrize(
    ("text", "word", "cue"),
    [
        ("否认高血压。", "高血压", "否认"),
        ("否認高血壓。", "高血壓", "否認"),
        ("<p>患者&nbsp;<b>否</b>认<span style='a;b'>高血压</span></p>", "高血压", "否</b>认"),
        (
            "患者平素身体健康，饮食睡眠均可，大小便正常，体重没有下降，否\n认肝炎、高血压。",
            "高血压",
            "否\n认",
        ),
    ],
)
def test_cues_point_into_the_users_own_text(text, word, cue):
    start = text.index(cue)
    cues = [{"attribute": "assertion", "word": cue, "start": start, "end": start + len(cue)}]
    assert attributes(record(text, word)) == [{"assertion": "absent", "subject": "patient", "cues": cues}]


def test_a_value_is_read_through_html():
    [found] = attributes(record("白细胞&lt;3.0&times;10^9/L", "白细胞", label="lab_test"))
    assert (found["value"], found["unit"]) == ("<3.0", "×10^9/L")


def test_an_inner_entity_shares_the_context_of_the_outer():
    nested = record("腹部压痛阴性", "腹部", "腹部压痛", label="症状")
    nested["entities"][0]["label"] = "解剖部位"
    assert [found["assertion"] for found in attributes(nested)] == ["absent", "absent"]


def test_an_unknown_label_gets_every_rule():
    words = ("化疗", "顺铂", "CEA", "胃癌")
    found = attributes(record("建议化疗。顺铂30mg，CEA 5ng/ml，胃癌3期", *words, label="X"))
    assert (found[0]["assertion"], found[1]["dose"], found[2]["value"]) == ("planned", "30", "5")
    assert "value" not in found[3] and "dose" not in found[3]


def test_the_input_is_left_alone_and_a_users_fields_pass_through():
    original = record("否认胃癌", "胃癌", id=7)
    original["entities"][0] |= {"note": "x", "attributes": {"Severity": "high", "date": "1999"}}
    before = copy.deepcopy(original)
    [result] = add_context([original])
    [entity] = result["entities"]
    assert original == before and (result["id"], entity["note"]) == (7, "x")
    assert entity["attributes"]["Severity"] == "high" and "date" not in entity["attributes"]


def test_the_columns_name_gives_the_section():
    [by_field] = attributes(record("胃癌", "胃癌", column="入院记录_家族史"))
    [by_argument] = attributes(record("胃癌", "胃癌"), section="既往史")
    assert (by_field["section"], by_field["subject"]) == ("家族史", "other")
    assert (by_argument["section"], by_argument["time"]) == ("既往史", "past")


@pytest.mark.parametrize(
    "day",
    [
        date(2019, 4, 6),
        datetime(2019, 4, 6, 8),
        "2019/4/6 8:00",
        "2019-04-06T08:00:00",
        "2019年4月6日",
        20190406,
    ],
)
def test_forms_of_the_date_column(day):
    assert attributes(record("昨日发热", "发热", day=day), date_column="day")[0]["date"] == "2019-04-05"


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"day": "4/6/2019"}, "not a day"), ({"day": "2019-04"}, "not a day"), ({}, "no field")],
)
def test_a_bad_date_column_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        attributes(record("发热", "发热", **fields), date_column="day")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_hospital_adds_and_removes_cues(tmp_path, encoding):
    lines = (
        "# 本院\r\n[absent before]\r\n查無、冇  # 方言\r\n[false]\r\n考虑\r\n[section 专病史]\r\n专病史\r\n"
    )
    (tmp_path / "ours.txt").write_bytes(lines.encode(encoding))
    note = record("专病史：冇肝炎，考虑胃癌", "肝炎", "胃癌")
    assert [found["assertion"] for found in attributes(note)] == ["present", "possible"]
    for source in (tmp_path, [tmp_path / "ours.txt"]):
        found = attributes(note, cues=source)
        assert [(f["assertion"], f["section"]) for f in found] == [
            ("absent", "专病史"),
            ("present", "专病史"),
        ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [("", "no cues"), ("冇", "line 1.*Write a role"), ("\n[absnt]", "line 2.*not a role")],
)
def test_a_bad_cue_file_is_refused(tmp_path, lines, message):
    (tmp_path / "ours.txt").write_text(lines, "utf-8")
    with pytest.raises(InputError, match=message):
        add_context([], cues=tmp_path)


def test_facts_are_present_and_the_patients_own():
    note = record("其父患胃癌。否认肝炎。曾患结核。", "胃癌", "肝炎", "结核")
    assert all(map(is_fact, note["entities"]))
    Context()(note)
    assert list(map(is_fact, note["entities"])) == [False, False, True]


WORDS = sorted({word for role, words in read_cues().items() if is_matched(role) for word in words})
pieces = st.sampled_from(WORDS) | st.sampled_from(
    [*"，、（）\n 1年月前", "2019-04-16", "5mg", "<br>", "&lt;", "十十", "胃"]
)


@st.composite
def records(draw):
    text = "".join(draw(st.lists(pieces, min_size=1, max_size=12)))
    starts = draw(st.lists(st.integers(0, len(text) - 1), max_size=5))
    labels = st.sampled_from(["疾病", "症状", "手术", "药物", "检验", "部位", "X"])
    entities = [
        {"start": start, "end": min(len(text), start + draw(st.integers(1, 4))), "label": draw(labels)}
        for start in starts
    ]
    return {"text": text, "entities": entities, "day": draw(st.sampled_from(["", "2020-02-29"]))}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(records(), max_size=4))
def test_any_record_gets_the_same_attributes_alone_as_in_a_batch(batch):
    together = list(add_context(batch, "day"))
    assert together == [next(add_context([each], "day")) for each in batch]
    for result in together:
        for entity in result["entities"]:
            assert all(cue["word"] for cue in entity["attributes"]["cues"])


@pytest.mark.parametrize("unit", ["痛，", "痛、", "无痛", "(痛", "建议痛", "父痛", "1年前痛", "痛11", "痛+"])
def test_time_is_linear_in_a_records_length(unit):
    def seconds(repeats):
        starts = range(unit.index("痛"), repeats * len(unit), len(unit))
        entities = [{"start": start, "end": start + 1, "label": "X"} for start in starts]
        started = time.process_time()
        attributes({"text": unit * repeats, "entities": entities})
        return time.process_time() - started

    assert seconds(3000) < 30 * seconds(300) + 0.1
