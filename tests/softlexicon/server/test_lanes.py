"""The model is held up by a gate, so that nothing here depends on the clock."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from softlexicon.server.lanes import LONG, SHORT
from tests.support.serving import OPERATION, SENTENCE, connect, head, wait_until


class Gate:
    """Holds up a text that starts with `wait`, and fails on the text `fail`."""

    def __init__(self, tag):
        self.tag, self.reached, self.open, self.batches = tag, Event(), Event(), []

    def __call__(self, records):
        self.batches.append(texts := [record["text"] for record in records])
        if texts[0].startswith("wait"):
            self.reached.set()
            assert self.open.wait(60)
            return self.tag([{"text": ""}])
        assert "fail" not in texts
        return self.tag(records)


@pytest.fixture
def gate(service, monkeypatch):
    monkeypatch.setattr(service.annotator, "tag", gate := Gate(service.annotator.tag))
    yield gate
    gate.open.set()


@pytest.fixture
def send(client):
    with ThreadPoolExecutor(8) as pool:
        yield lambda text: pool.submit(client.post, "/", json={"inputs": text})


def hold_up(send, gate, size=0):
    held = send("wait".ljust(size))
    assert gate.reached.wait(60)
    return held


def test_those_that_wait_together_are_one_batch_and_fail_alone(client, service, send, gate):
    hold_up(send, gate)
    replies = [send(text) for text in (SENTENCE, "fail", "好", "好" + SENTENCE)]
    wait_until(lambda: len(service.lanes[0].waiting) == 4)
    gate.open.set()
    assert replies.pop(1).result().status_code == 500
    assert [[entity["start"] for entity in reply.result().json()] for reply in replies] == [
        [3, 15],
        [],
        [4, 16],
    ]
    assert len(gate.batches[1]) == 4


@pytest.mark.parametrize(("long", "shorter"), [(SHORT, 0), (LONG, SHORT)])
def test_a_long_text_holds_up_no_shorter_one(send, gate, long, shorter):
    held = hold_up(send, gate, long)
    assert send(SENTENCE.ljust(shorter)).result().json()[1]["word"] == OPERATION
    assert not held.done()


def test_a_full_queue_gets_503(client, service, send, gate, monkeypatch):
    monkeypatch.setattr(service.lanes[0], "room", 1)
    hold_up(send, gate)
    waiting = send(SENTENCE)
    wait_until(lambda: service.lanes[0].waiting)
    refused = send(SENTENCE).result()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert client.get("/health").status_code == 200
    gate.open.set()
    assert waiting.result().status_code == 200


def test_a_client_that_hangs_up_gives_up_its_place(client, service, send, gate, caplog):
    held = hold_up(send, gate, LONG)
    body = json.dumps({"inputs": " " * LONG}).encode()
    with connect(client.base_url.port, head(len(body)) + body):
        wait_until(lambda: service.lanes[2].waiting)
    wait_until(lambda: not service.lanes[2].waiting)
    gate.open.set()
    assert held.result().status_code == 200
    assert len(gate.batches) == 1 and not caplog.text
