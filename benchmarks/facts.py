"""Measure what `predict` costs beyond the model: kept work, a pipe, context, and a grouped run's memory.

SOFTLEXICON_DATA=DIR python -m benchmarks.facts [speed|memory [EXPORTED_MODEL]]
"""

import json
import subprocess
import sys
import tempfile
from collections import deque
from itertools import cycle, islice
from pathlib import Path

from benchmarks.corpora import notes
from benchmarks.timing import print_header, print_row, run_command, seconds
from softlexicon.annotation.annotator import Annotator
from softlexicon.annotation.options import Options

SPEED_CHARACTERS = 3_000_000
NOTES, STAYS, NOTE_LENGTH = 100_000, 20_000, 1000


def write_notes(path: Path, texts: list[str]) -> Path:
    """A stay's notes lie as far apart as they can."""
    lines = (
        json.dumps({"stay": n % STAYS, "text": text}, ensure_ascii=False) for n, text in enumerate(texts)
    )
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def speed(model: str, folder: Path) -> None:
    """The time of a run on one note is taken off each, so that start-up does not count."""
    whole = notes()
    texts = list(islice(cycle(whole), SPEED_CHARACTERS * len(whole) // sum(map(len, whole))))
    one, many = write_notes(folder / "one.jsonl", texts[:1]), write_notes(folder / "many.jsonl", texts)

    def net_seconds(*options: str | Path, piped: bool = False) -> float:
        def run(notes: Path) -> None:
            command = [sys.executable, "-m", "softlexicon", "predict", model, "--backend=onnx", *options]
            command.append("-" if piped else notes)
            given = notes.read_bytes() if piped else b""
            subprocess.run(
                command, input=given, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
            )

        return seconds(lambda: run(many), 1) - seconds(lambda: run(one), 2)

    tagger = Annotator(model, Options(backend="onnx")).tagger
    output = "-o", folder / "out.jsonl"
    times = {
        "The pipeline alone": seconds(lambda: deque(tagger(texts), maxlen=0), 2),
        "`predict` to a file": net_seconds(*output),
        "`predict` on a pipe": net_seconds(piped=True),
        "`predict --context` to a file": net_seconds(*output, "--context"),
    }
    print_header("Run", "Characters a second", "Share of `predict` to a file")
    for name, time in times.items():
        print_row(name, f"{sum(map(len, texts)) / time:,.0f}", f"{times['`predict` to a file'] / time:.2f}")


def memory(model: str, folder: Path) -> None:
    pieces = [text[at : at + NOTE_LENGTH] for text in notes() for at in range(0, len(text), NOTE_LENGTH)]
    source = write_notes(folder / "short.jsonl", list(islice(cycle(pieces), NOTES)))
    output = folder / "facts.xlsx"
    time, peak = run_command("predict", model, source, "--backend=onnx", "--group-by=stay", "-o", output)
    print_header("Grouped run", "Seconds", "Peak MB")
    print_row(
        f"{NOTES:,} notes of up to {NOTE_LENGTH} characters in {STAYS:,} stays", f"{time:.0f}", f"{peak:.0f}"
    )


if __name__ == "__main__":
    part = sys.argv[1] if sys.argv[1:] else "speed"
    model = sys.argv[2] if sys.argv[2:] else "starter"
    with tempfile.TemporaryDirectory() as folder:
        {"speed": speed, "memory": memory}[part](model, Path(folder))
