"""The server under load, beside the same model in one process. Linux only.

python -m benchmarks.serving [MODEL] [--backend NAME] [--requests N]
"""

import argparse
import json
import re
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice, takewhile
from statistics import quantiles
from typing import NamedTuple

import psutil

from modeling_softlexicon.sentences import SENTENCE_OR_LINE_END
from softlexicon.checkpoints.opening import open_tagger

from . import corpora
from .timing import print_header, print_row, seconds

REQUESTS = {"torch": 100_000, "onnx": 10_000}
CLIENTS, NOTE_CLIENTS, NOTES_A_REQUEST = 16, 4, 100
WARM_UP = 5000  # requests before the first reading of memory


class Run(NamedTuple):
    seconds: float
    waits: list[float]


def request(path: str, **body: object) -> bytes:
    content = json.dumps(body, ensure_ascii=False).encode()
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(content)}\r\n\r\n".encode()
        + content
    )


def is_whole(reply: bytearray) -> bool:
    head_end = reply.find(b"\r\n\r\n")
    if head_end < 0:
        return False
    if not reply.startswith(b"HTTP/1.1 200"):
        raise SystemExit(reply.decode())
    return len(reply) == head_end + 4 + int(re.search(rb"content-length: (\d+)", reply)[1])


def send_all(port: int, requests: Iterable[bytes], clients: int) -> Run:
    """Each client sends again when it has its reply. A library's client would outweigh the server."""
    requests, waits, started = iter(requests), [], time.perf_counter()
    with selectors.DefaultSelector() as selector:

        def send_next(connection: socket.socket) -> None:
            if message := next(requests, None):
                selector.modify(connection, selectors.EVENT_READ, (time.perf_counter(), bytearray()))
                connection.sendall(message)
            else:
                selector.unregister(connection)
                connection.close()

        for _ in range(clients):
            connection = socket.create_connection(("127.0.0.1", port))
            selector.register(connection, selectors.EVENT_READ)
            send_next(connection)
        while selector.get_map():
            for (connection, _, _, (sent_at, reply)), _ in selector.select():
                if not (received := connection.recv(1 << 16)):
                    raise SystemExit("The server hung up.")
                reply += received
                if is_whole(reply):
                    waits.append(time.perf_counter() - sent_at)
                    send_next(connection)
    return Run(time.perf_counter() - started, waits)


@contextmanager
def server(model: str, backend: str) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "softlexicon", "serve", model, "--backend", backend, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr.readline()
            if not (address := re.search(r"http://[\d.]+:(\d+)", said)):
                raise SystemExit(said + process.stderr.read())
            yield int(address[1]), psutil.Process(process.pid)
        finally:
            process.terminate()


def short_requests(port: int, process: psutil.Process, asked: list[bytes], count: int) -> tuple[Run, str]:
    """Give the run, and the server's memory along it."""
    requests = cycle(asked)
    send_all(port, islice(requests, WARM_UP), CLIENTS)
    memory, runs = [process.memory_info().rss], []
    for _ in range(4):
        runs.append(send_all(port, islice(requests, count // 4), CLIENTS))
        memory.append(process.memory_info().rss)
    whole = Run(sum(run.seconds for run in runs), [wait for run in runs for wait in run.waits])
    return whole, ", ".join(f"{size / 2**20:.0f}" for size in memory)


def beside_a_long_text(port: int, asked: list[bytes], text: str) -> tuple[float, float]:
    """Give the long text's seconds, with context, and the longest wait of a sentence meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(send_all, port, [request("/annotate", records=[{"text": text}], context=True)], 1)
        short = send_all(port, takewhile(lambda _: not long.done(), cycle(asked)), 1)
    return long.result().seconds, max(short.waits)


def measure(model: str, backend: str, count: int, notes: list[str]) -> dict[str, str]:
    pieces = (piece.strip() for note in notes for piece in SENTENCE_OR_LINE_END.split(note))
    sentences = [f"{piece}。" for piece in pieces if 10 <= len(piece) <= 100]
    asked = [request("/", inputs=sentence) for sentence in sentences]
    lots = [notes[first : first + NOTES_A_REQUEST] for first in range(0, len(notes), NOTES_A_REQUEST)]
    batches = [request("/", inputs=lot) for lot in lots]
    characters = sum(map(len, notes))
    with server(model, backend) as (port, process):
        tagger = open_tagger(model, "cpu", backend)
        list(tagger(lots[0]))
        loop_rate = 2000 / seconds(lambda: [list(tagger([each])) for each in sentences[:2000]], 1)
        short, memory = short_requests(port, process, asked, count)
        send_all(port, batches[:2], 1)
        pipeline_rate = characters / seconds(lambda: list(tagger(notes)), 1)
        batch_rate = characters / send_all(port, batches, NOTE_CLIENTS).seconds
        long_seconds, longest_wait = beside_a_long_text(port, asked, "".join(notes)[:1_000_000])
    rate = len(short.waits) / short.seconds
    return {
        "Sentences a second, a loop in one process": f"{loop_rate:,.0f}",
        f"Sentences a second, {CLIENTS} clients": f"{rate:,.0f} ({rate / loop_rate:.0%})",
        "99% of them answered in": f"{1000 * quantiles(short.waits, n=100)[-1]:.1f} ms",
        "Memory in MB, at the start and after each quarter": f"{memory} ({count:,} requests)",
        "Notes' characters a second, the pipeline": f"{pipeline_rate:,.0f}",
        f"The same, {NOTE_CLIENTS} clients, {NOTES_A_REQUEST} notes a request": (
            f"{batch_rate:,.0f} ({batch_rate / pipeline_rate:.0%})"
        ),
        "A text of a million characters, with context": f"{long_seconds:.1f} s",
        "A sentence's longest wait meanwhile": f"{longest_wait:.2f} s",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="starter")
    parser.add_argument("--backend", choices=REQUESTS, help="Default: both.")
    parser.add_argument("--requests", type=int, help=f"Default: {REQUESTS}.")
    given = parser.parse_args()
    notes, characters = [], 0
    for note in corpora.notes():
        if characters < 1_000_000:
            notes.append(note)
            characters += len(note)
    backends = [given.backend] if given.backend else list(REQUESTS)
    columns = [measure(given.model, name, given.requests or REQUESTS[name], notes) for name in backends]
    print_header("Serving", *backends)
    for title in columns[0]:
        print_row(title, *(column[title] for column in columns))


if __name__ == "__main__":
    main()
