"""A real server on a free loopback port, in this process."""

import socket
import time
from contextlib import contextmanager
from threading import Thread

import httpx

from softlexicon.server.app import create_app
from softlexicon.server.listening import listen, server_for, url_of

SENTENCE = "患者因急性胆囊炎入院，全麻下行腹腔镜下胆囊切除术。"
OPERATION = "腹腔镜下胆囊切除术"
MAX_BODY = 4_000_000


@contextmanager
def serving(service, token=None, wrap=lambda app: app):
    """Give a client of the server."""
    with listen("127.0.0.1", 0, token) as listener:
        server, url = server_for(wrap(create_app(service, token, MAX_BODY))), url_of(listener)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.get("/health")
                yield client
        finally:
            server.should_exit = True
            thread.join()


def connect(port, sent=b""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.sendall(sent)
    return connection


def head(length, *headers):
    lines = ["POST / HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers]
    return "".join(f"{line}\r\n" for line in [*lines, ""]).encode()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
