"""Finished lots, kept beside the output until it is complete, so that a stopped run can go on.

A lot's file is named by a digest of its texts, the model and the options. So work is reused exactly where it
would be done the same way again, and nothing has to be compared or refused.
"""

import hashlib
import json
import logging
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from datasets_scripts.errors import InputError
from datasets_scripts.files.outputs import explaining_full_disk
from datasets_scripts.files.work_folders import claim
from datasets_scripts.formats.writing import to_json
from datasets_scripts.records import Record
from datasets_scripts.texts import Text, place_of
from softlexicon.annotation import distributed
from softlexicon.annotation.tagging import Lot

PLACES, SCRATCH, READY = ".places", ".scratch", ".ready"
LOTS = "[0-9]*-*.jsonl"

AnnotateAll = Callable[[Iterable[Lot]], Iterator[list[Record]]]

logger = logging.getLogger(__name__)


def as_json_lines(records: Iterable[Record]) -> bytes:
    return "".join([f"{to_json(record)}\n" for record in records]).encode(errors="backslashreplace")


class Journal:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.folder = output.with_name(f"{output.name}.predicting")
        self.lots: list[Path] = []  # this run's, in order

    @contextmanager
    def held(self) -> Iterator[None]:
        """Give the folder to this run and its owner alone. It stays only if a stopped run has work in it."""
        if self.folder.is_symlink() or self.folder.is_file() or self._holds_other_files():
            raise InputError(f"`predict` needs the name {self.folder} for its work. Move that away.")
        lock = claim(self.folder, self.output)
        is_finished = False
        try:
            with explaining_full_disk(self.output):
                yield
            is_finished = True
        finally:
            lock.release()
            if is_finished or not any(self.folder.glob(LOTS)):
                shutil.rmtree(self.folder, ignore_errors=True)
            else:
                logger.warning("Finished texts are kept in %s. Run the command again to go on.", self.folder)

    def fill(self, lots: Iterable[Lot], annotate_all: AnnotateAll, stamp: str, resume: bool) -> None:
        """Annotate and keep the lots that are not here yet. `stamp` stands for the model and the options."""
        earlier = {_number(path): path for path in self.folder.glob(LOTS)}
        stamp, kept = distributed.from_first((stamp, {path.name for path in earlier.values() if resume}))
        waiting: deque[Path] = deque()

        def new_lots() -> Iterator[Lot]:
            for number, lot in enumerate(lots):
                digest = hashlib.sha256(json.dumps([stamp, lot]).encode()).hexdigest()
                self.lots.append(path := self.folder / f"{number:07}-{digest[:32]}.jsonl")
                if distributed.is_first_process():
                    self._note_places(lot, is_first=not number)
                if path.name not in kept:
                    waiting.append(path)
                    yield lot
                elif not number and distributed.is_first_process():
                    logger.info("Going on with the work in %s.", self.folder)

        for records in annotate_all(new_lots()):
            path = waiting.popleft()
            if outdated := earlier.get(_number(path)):
                outdated.unlink()
            self._keep(records, path)

    def records(self) -> Iterator[list[Record]]:
        """Read this run's lots back, each record with its place in the input."""
        if not self.lots:
            return
        with (self.folder / PLACES).open("rb") as places:
            for path, line in zip(self.lots, places, strict=True):
                pairs = zip(path.read_bytes().splitlines(), json.loads(line), strict=True)
                yield [cast(Record, Text(json.loads(record), place or "")) for record, place in pairs]

    def copy_to(self, stream: IO[bytes]) -> None:
        for path in self.lots:
            stream.write(path.read_bytes())

    @contextmanager
    def delivering(self) -> Iterator[Path]:
        """Give a path to write the output at. It is in here, so that SIGKILL leaves nothing elsewhere."""
        ready = self.folder / READY
        shutil.rmtree(ready, ignore_errors=True)
        ready.mkdir()
        yield ready / self.output.name
        for path in sorted(ready.iterdir(), key=lambda path: path.name == self.output.name):
            target = self.output.with_name(path.name)
            if target.exists():
                shutil.copymode(target, path)
            path.replace(target)

    def _holds_other_files(self) -> bool:
        return any(not path.match(LOTS) for path in self.folder.glob("[!.]*"))

    def _note_places(self, lot: Lot, is_first: bool) -> None:
        """They are no part of the digest, since mending a file may rename it or move its rows."""
        with (self.folder / PLACES).open("w" if is_first else "a", encoding="ascii") as places:
            print(json.dumps(list(map(place_of, lot))), file=places)

    def _keep(self, records: list[Record], path: Path) -> None:
        with (self.folder / SCRATCH).open("wb") as scratch:
            scratch.write(as_json_lines(records))
            scratch.flush()
            os.fsync(scratch.fileno())  # or a power cut could leave the name on an empty file
        (self.folder / SCRATCH).replace(path)


def _number(lot: Path) -> str:
    return lot.name.partition("-")[0]
