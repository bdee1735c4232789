import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import InferenceClient, constants
from huggingface_hub.errors import HfHubHTTPError
from hypothesis import given
from hypothesis import strategies as st

from softlexicon.annotation.options import Options
from softlexicon.server.service import Service
from tests.support.common import approximately
from tests.support.serving import OPERATION, SENTENCE, serving

SECRET = "张三丰"


def post(client, path, **body):
    return client.post(path, content=json.dumps(body))  # httpx's own JSON refuses half of a surrogate pair


def test_eight_clients_at_once_get_the_command_lines_records(
    client, command, checkpoint, code_table, records, hard_texts, tmp_path
):
    texts = [*(record["text"] for record in records[:80]), *hard_texts, SENTENCE * 200, "胃癌\ud83d"]
    sent = [{"id": number, "text": text} for number, text in enumerate(texts)]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, sent)))
    printed = command("predict", checkpoint, tmp_path / "notes.jsonl", "--code-table", code_table)
    expected = [json.loads(line) for line in printed.split("\n")[:-1]]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda record: post(client, "/annotate", records=[record]).json(), sent)
    served = [record for reply in replies for record in reply["records"]]
    assert [record.pop("entities") for record in served] == approximately(
        record.pop("entities") for record in expected
    )
    assert served == expected == sent


def test_the_inference_client_works_unchanged(client, ner, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    hosted = InferenceClient(str(client.base_url), token="made-up")
    found = hosted.token_classification(SENTENCE, aggregation_strategy="simple", stride=8)
    assert [[{key: entity[key] for key in ner(SENTENCE)[0]} for entity in found]] == approximately(
        [ner(SENTENCE)]
    )
    kept = hosted.token_classification(SENTENCE, ignore_labels=["O", "疾病和诊断"])
    assert [entity.word for entity in kept] == [OPERATION]
    with pytest.raises(HfHubHTTPError, match="aggregation_strategy: Input should be 'simple'"):
        hosted.token_classification(SENTENCE, aggregation_strategy="none")


def test_a_list_gives_lists(client):
    assert list(map(len, post(client, "/", inputs=[SENTENCE, ""]).json())) == [2, 0]
    assert post(client, "/", inputs=[]).json() == []


@pytest.mark.parametrize(
    ("stages", "added"),
    [
        ({}, {"attributes", "codes", "parts"}),
        ({"codes": False, "elements": None}, {"attributes"}),
        ({"codes": False, "context": False, "elements": True}, {"elements"}),
    ],
)
def test_a_request_chooses_its_stages(client, stages, added):
    [record] = post(client, "/annotate", records=[{"text": SENTENCE}], **stages).json()["records"]
    assert set(record["entities"][-1]) == {"start", "end", "label", "word", "score", *added}


def test_the_clients_own_entities_are_described(client):
    sent = {"text": "未行阑尾切除术", "entities": [{"start": 2, "end": 6, "label": "手术", "by": "me"}]}
    [entity] = post(client, "/describe", records=[sent]).json()["records"][0]["entities"]
    assert (entity["end"], entity["by"], entity["attributes"]["assertion"]) == (6, "me", "absent")
    assert entity["codes"][0]["code"] == "47.0900"


def test_names_are_coded(client, service):
    names = [OPERATION, "", "阑尾切除"]
    expected = service.annotator.code(names, top=1)
    coded = post(client, "/code", names=names, top=1).json()["names"]
    assert [each.pop("name") for each in coded] == names
    assert coded == expected and coded[0]["codes"][0]["code"] == "51.2300"


def test_predicts_options_apply(checkpoint, service):
    other = Service(checkpoint, Options(labels=["手术"], date_column="入院日期"))
    assert other.version != service.version
    with serving(other) as client:
        record = {"text": f"3年前行{OPERATION}。", "入院日期": "2020-05-01"}
        [entity] = post(client, "/annotate", records=[record]).json()["records"][0]["entities"]
        assert entity["attributes"]["date"] == "2017"
        for bad in (record | {"入院日期": SECRET}, {"text": "", SECRET: 1}):
            error = post(client, "/annotate", records=[record, bad]).json()["error"]
            assert error == "records[1].入院日期: Input should be a day, as in 2019-04-16, or null."
        assert [entity["word"] for entity in post(client, "/", inputs=SENTENCE).json()] == [OPERATION]
        assert OPERATION in post(client, "/view", text=SENTENCE, language="en").json()["html"]
        assert "--code-table" in post(client, "/code", names=[OPERATION]).json()["error"]
        info = client.get("/info").json()
        assert (info["labels"], info["stages"], info["coded_labels"]) == (
            ["手术"],
            ["context", "elements"],
            [],
        )


@pytest.mark.parametrize(
    ("encoding", "content_type"),
    [
        ("utf-8-sig", "application/json"),
        ("utf-16", "application/json; charset=utf-16"),
        ("gbk", "application/json;charset=GBK"),
        ("utf-8", "application/x-www-form-urlencoded"),
        ("utf-8", "text/plain; charset=ISO-8859-1"),
    ],
)
def test_bodies_as_clients_send_them(client, encoding, content_type):
    body = f'{{"inputs": "{SENTENCE}"}}'.encode(encoding)
    reply = client.post("/", content=body, headers={"Content-Type": content_type})
    assert reply.json()[-1]["word"] == OPERATION


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/", "", 400, "is empty"),
        ("/", "张三丰", 400, "not JSON (Expecting value: line 1 column 1"),
        ("/", '{"inputs": "张三丰\n"}', 400, "Invalid control character"),
        ("/", '{"inputs": "张三丰"}'.encode("gbk"), 400, "charset=GBK"),
        ("/", '["张三丰"]', 400, "not a JSON object"),
        ("/", '{"inputs": NaN}', 400, "NaN"),
        pytest.param("/", "[" * 100_000, 400, "too deep", id="deep"),
        ("/", '{"text": "张三丰"}', 422, "inputs: Field required"),
        ("/", '{"inputs": ["张三丰", 7]}', 422, "inputs[1]: Input should be a valid string"),
        ("/annotate", '{"records": ["张三丰"]}', 422, "records[0]: Input should be an object"),
        ("/annotate", '{"records": [{"张三丰": 1}]}', 422, "records[0].text: Field required"),
        ("/annotate", '{"records": [], "张三丰": 1}', 422, "It takes context, elements, codes, records"),
        ("/annotate", '{"records": [], "codes": "张三丰"}', 422, "codes: Input should be a valid boolean"),
        (
            "/describe",
            '{"records": [{"text": "张三丰", "entities": [{"start": 0, "end": 4, "label": "张三丰"}]}]}',
            422,
            "records[0]: Entity 0 should lie within the text",
        ),
        ("/code", '{"names": [], "label": "张三丰"}', 422, "one of 手术"),
        pytest.param("/code", f'{{"names": ["{SECRET * 700}"]}}', 422, "at most 2,000", id="long"),
        ("/张三丰", "{}", 404, "Not Found"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_nothing(client, caplog, path, body, status, cause):
    caplog.set_level("DEBUG", "uvicorn")
    reply = client.post(path, content=body)
    assert reply.status_code == status
    assert cause in reply.json()["error"]
    assert SECRET not in reply.json()["error"]
    assert not [record for record in caplog.records if record.name.startswith(("uvicorn", "softlexicon"))]


def test_the_examples_in_the_description_work(client):
    spec = client.get("/openapi.json").json()
    posts = {
        path: item["post"] for path, item in spec["paths"].items() if "requestBody" in item.get("post", ())
    }
    assert list(posts) == ["/", "/annotate", "/describe", "/code", "/setup", "/predict"]
    for path, operation in posts.items():
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        fields = spec["components"]["schemas"][name]["properties"]
        body = {name: field["examples"][0] for name, field in fields.items()}
        assert client.post(path, json=body).status_code == 200, path


PIECES = st.sampled_from(
    [OPERATION, "未", "+", "（", "\r\n", "<br>", "&lt;", " ", "\x00", "\ud83d", "2019年"]
)
TEXTS = st.lists(PIECES | st.characters(), min_size=1, max_size=8).map("".join)


@given(TEXTS, st.data())
def test_any_text_is_answered(client, text, data):
    text = json.loads(json.dumps(text))  # joins halves of a pair, as the server will
    start = data.draw(st.integers(0, len(text) - 1))
    entity = {"start": start, "end": data.draw(st.integers(start + 1, len(text))), "label": "手术"}
    record = {"text": text, "entities": [entity], "column": text}
    for path in ("/annotate", "/describe"):
        assert post(client, path, records=[record], elements=True).json()["records"][0]["text"] == text
    assert post(client, "/code", names=[text]).json()["names"][0]["name"] == text
    assert post(client, "/view", text=text, language="zh").status_code == 200
