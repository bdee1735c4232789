import socket

import pytest

from datasets_scripts.errors import InputError
from softlexicon.server.listening import listen
from tests.support.serving import SENTENCE, serving

BODY = {"inputs": SENTENCE}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_our_own_name_and_origin_are_served(client, headers, status):
    reply = client.post("/", json=BODY, headers=headers)
    assert reply.status_code == status
    assert reply.headers["cache-control"] == "no-store"
    assert "access-control-allow-origin" not in reply.headers


def test_a_token_guards_all_but_health(service):
    with serving(service, "made:up") as client:

        def status(authorization, **headers):
            return client.post(
                "/", json=BODY, headers={"Authorization": authorization, **headers}
            ).status_code

        assert client.get("/health").status_code == 200
        assert {client.get(path).status_code for path in ("/", "/info", "/docs", "/openapi.json")} == {401}
        assert set(map(status, ["Bearer", "Bearer made", "Basic made:up", "Other made:up"])) == {401}
        assert status("Bearer made:up", Host="ner.hospital.example") == 200
        assert status("Bearer made:up", Origin="http://other.example") == 403
        spec = client.get("/openapi.json", auth=("anyone", "made:up")).json()
        assert spec["paths"]["/"]["post"]["security"] == [{"HTTPBearer": []}]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1"])
def test_any_other_address_needs_a_token(host, monkeypatch):
    monkeypatch.delattr(socket, "create_server")
    with pytest.raises(InputError, match="needs a token"):
        listen(host, 0, "")


def test_a_taken_port_is_refused_before_the_model_is_sought(client, command):
    message = command("serve", "no-such-model", "--port", client.base_url.port, fails=True)
    assert "Choose another --host or --port" in message


def test_a_failure_quotes_no_text(client, service, monkeypatch, caplog):
    def fail(records):
        raise KeyError(records[0]["text"])

    monkeypatch.setattr(service.annotator, "tag", fail)
    reply = client.post("/", json=BODY)
    assert (reply.status_code, reply.json()["error"]) == (
        500,
        "The server failed with KeyError. Its log shows where.",
    )
    assert "in fail" in caplog.text and SENTENCE not in caplog.text
