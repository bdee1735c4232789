import json

import pytest

from datasets_scripts.corpus import read_corpus
from datasets_scripts.formats.reading import Reading
from softlexicon.context.attributes import Context
from softlexicon.server.labelling_setup import read_targets
from tests.support.common import INPUTS
from tests.support.serving import OPERATION, SENTENCE

RECORDED = INPUTS / "label-studio"
LABELS = ["手术", "疾病和诊断", "症状", "药物", "实验室检验", "影像检查", "解剖部位"]


def setup_with(*labels, text='value="$text"'):
    choices = "".join(f"<Label {label}/>" for label in labels or ['value="手术"'])
    return f'<View><Labels name="l" toName="t">{choices}</Labels><Text name="t" {text}/></View>'


def regions(prediction):
    return [
        (each["from_name"], each["to_name"], *each["value"]["labels"], each["value"]["text"])
        for each in prediction["result"]
    ]


def test_the_requests_that_label_studio_sent(client, service):
    predictions = {}
    for sent in map(json.loads, (RECORDED / "requests.jsonl").read_bytes().splitlines()):
        reply = client.request(sent["method"], sent["path"], headers=sent["headers"], content=sent["body"])
        assert reply.status_code == 200
        if sent["path"] == "/setup":
            assert reply.json() == {"model_version": service.version}
        if sent["path"] == "/predict":
            tasks = json.loads(sent["body"])["tasks"]
            for task, prediction in zip(tasks, reply.json()["results"], strict=True):
                predictions[next(iter(task["data"].values()))] = prediction
    assert regions(predictions[SENTENCE]) == [
        ("ner", "note", "疾病和诊断", "急性胆囊炎"),
        ("ner", "note", "手术", OPERATION),
    ]
    assert predictions["无不适。"] == {"model_version": service.version, "result": [], "score": None}
    in_english = regions(predictions["因胃癌行胃癌根治术，予奥沙利铂化疗。"])
    assert {("label", "text", "Procedure", "胃癌根治术"), ("other", "text", "rx", "奥沙利铂")} <= set(
        in_english
    )


def test_its_export_holds_the_pre_annotations_and_the_correction():
    corrected = read_corpus(RECORDED / "export.json", reading=Reading(fields={"text": "history"})).records[-1]
    words = [corrected["text"][entity["start"] : entity["end"]] for entity in corrected["entities"]]
    assert words == ["龋坏", "阑尾切除术", "头孢呋辛"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (['value="手术"', 'value="手术名称"', 'value="PER"'], {"手术": "手术"}),
        (['value="手术" alias="op"', 'value="Disease"'], {"手术": "op", "疾病和诊断": "Disease"}),
        (['value="主要诊断"', 'value="其他诊断"', 'value="药品"'], {"药物": "药品"}),
        (['value="问题" predicted_values="症状, 疾病和诊断"'], {"症状": "问题", "疾病和诊断": "问题"}),
        (['value="Lab test"', 'value="检查"'], {"实验室检验": "Lab test", "影像检查": "检查"}),
    ],
)
def test_where_each_label_goes(labels, expected):
    [target] = read_targets(setup_with(*labels), LABELS, Context().kind_of)
    assert {label: choice.value for label, choice in target.choices.items()} == expected


def test_several_texts_and_unusual_data(client):
    more = (
        '<Labels name="m" toName="u"><Label value="手术"/></Labels><Text name="u" value="$note.body"/></View>'
    )
    tasks = [{"data": {"text": text, "note": {"body": SENTENCE}}} for text in (SENTENCE, None)]
    body = {"tasks": tasks, "label_config": setup_with().replace("</View>", more)}
    both, one = client.post("/predict", json=body).json()["results"]
    assert regions(both) == [("l", "t", "手术", OPERATION), *regions(one)]
    assert regions(one) == [("m", "u", "手术", OPERATION)]
    assert len({region["id"] for region in both["result"]}) == 2


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("<View></View>", "needs a <Text"),
        ("<View>\n<张三", "not XML, at line 2"),
        ('<!DOCTYPE a [<!ENTITY b "张三">]><View/>', "declares XML entities"),
        (setup_with('value="张三"'), "predicted_values"),
        (setup_with(text='value="$text" valueType="url"'), "fetches no URL"),
    ],
)
def test_an_unusable_setup_connects_and_is_explained(client, caplog, setup, cause):
    assert client.post("/setup", json={"schema": setup}).status_code == 200
    reply = client.post("/predict", json={"tasks": [{"data": {"text": "张三"}}], "label_config": setup})
    assert reply.status_code == 422
    assert cause in reply.json()["error"] and cause in caplog.text
    assert "张三" not in reply.text + caplog.text


def test_a_task_without_the_text_is_refused(client):
    reply = client.post("/predict", json={"tasks": [{"data": {}}], "label_config": setup_with()})
    assert reply.json()["error"].startswith("tasks[0]: The data lacks the field")
