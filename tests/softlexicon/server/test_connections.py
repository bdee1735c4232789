import json
import os
import re
import shutil
import signal
import subprocess
import sys
from http.client import HTTPResponse

import pytest

from softlexicon.server import connections, lanes
from tests.support.common import INPUTS, ROOT
from tests.support.serving import MAX_BODY, OPERATION, SENTENCE, connect, head, wait_until

BODY = json.dumps({"inputs": SENTENCE}).encode()


def reply_on(connection):
    reply = HTTPResponse(connection)
    reply.begin()
    return reply.status, json.loads(reply.read())


def test_too_large_a_body_is_refused_before_it_has_come(client):
    size = MAX_BODY + 1
    chunked = b"POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    for sent in (head(size), chunked + b"%x\r\n" % size + b" " * size):
        with connect(client.base_url.port, sent) as connection:
            status, reply = reply_on(connection)
        assert status == 413 and "4,000,000 bytes" in reply["error"]
    assert client.post("/", content=b" " * size).status_code == 413
    assert client.post("/", content=BODY.ljust(MAX_BODY)).status_code == 200


def test_javas_offer_of_http_2_keeps_its_body(client):
    offer = "Connection: Upgrade, HTTP2-Settings", "HTTP2-Settings: AAEAAEAAAAIAAAAB", "Upgrade: h2c"
    with connect(client.base_url.port) as connection:
        for _ in range(2):
            connection.sendall(head(len(BODY), *offer) + BODY)
            assert reply_on(connection)[1][-1]["word"] == OPERATION


@pytest.mark.parametrize("sent", [b"", head(99)[:20], head(99) + b"{"], ids=["nothing", "head", "body"])
def test_a_client_that_never_finishes_harms_no_other_and_is_dropped(client, monkeypatch, caplog, sent):
    with connect(client.base_url.port, sent):
        assert client.post("/", content=BODY).status_code == 200
    monkeypatch.setattr(connections, "PATIENCE", 0.1)
    with connect(client.base_url.port, sent) as stalled:
        assert stalled.recv(1) == b""
    assert not caplog.text


def test_a_client_that_never_reads_its_reply_is_dropped(client, monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE", 0.5)
    monkeypatch.setattr(lanes, "_encoded", lambda reply: b" " * 50_000_000)  # more than the sockets hold
    lost, lose = [], connections.Connection.connection_lost
    monkeypatch.setattr(
        connections.Connection,
        "connection_lost",
        lambda self, why: (lost.append(self.client), lose(self, why)),
    )
    with connect(client.base_url.port, head(len(BODY)) + BODY) as deaf:
        assert deaf.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: deaf.getsockname() in lost)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to handle")
def test_sigterm_finishes_the_requests_in_hand(tmp_path, tmp_path_factory):
    shutil.unpack_archive(INPUTS / "format-1.zip", stored := tmp_path_factory.mktemp("stored"))
    command = [sys.executable, "-m", "softlexicon", "serve", stored / "model", "--backend=onnx", "--port=0"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "SOFTLEXICON_TOKEN": "made-up"}
    server = subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    try:
        port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
        body = json.dumps({"inputs": SENTENCE * 4000}).encode()
        start = head(len(body), "Authorization: Bearer made-up", "Expect: 100-continue")
        with connect(port, start) as stalled, connect(port, start) as in_hand:
            assert stalled.recv(99) == in_hand.recv(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
            in_hand.sendall(body)
            server.send_signal(signal.SIGTERM)
            status, entities = reply_on(in_hand)
            assert status == 200 and entities[-1]["start"] >= 3999 * len(SENTENCE)
            assert server.wait(25) == 0
        assert server.stderr.read() == "" and not list(tmp_path.iterdir())
    finally:
        server.kill()
        server.communicate()
