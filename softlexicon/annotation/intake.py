"""Texts in, as lots to annotate: checked row by row, and from a pipe as soon as they arrive."""

import logging
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from queue import Empty, Queue
from threading import Thread

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import STANDARD_INPUT
from datasets_scripts.quoting import brief
from datasets_scripts.texts import Text, read_texts
from softlexicon.annotation.job import Job
from softlexicon.annotation.tagging import Lot, lots_of

PAUSE = 0.002  # seconds of silence on a pipe, after which what has come is answered
LONGEST_WAIT = 0.25  # seconds for which a steady trickle is gathered
READ_AHEAD = 256  # records
MOST_NAMED = 20  # bad rows

logger = logging.getLogger(__name__)


class Intake:
    """A fault ends the lots early, so that the rows before it are not lost. `finish` then raises it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.fault: Exception | None = None
        self.good_rows = self.bad_rows = 0
        given = (Text({"text": text}, "--text") for text in job.texts)
        self._texts = given if job.texts else read_texts(job.files, job.columns, self._on_bad_row)
        self._stand_ins: list[Text] = []
        self._take_stand_in: Callable[[Text], None] = self._stand_ins.append

    def lots(self) -> Iterator[Lot]:
        """Lots that depend on the input alone."""
        return lots_of(self._with_stand_ins())

    def prompt_lots(self) -> Iterator[Lot]:
        """As `lots`, but a pause on a pipe ends one, since its writer may be waiting for the answer."""
        if self.job.texts or not any(map(_can_pause, self.job.files or [Path(STANDARD_INPUT)])):
            yield from self.lots()
            return
        arrivals: Queue[Text | None] = Queue(READ_AHEAD)
        self._take_stand_in = arrivals.put
        Thread(target=self._feed, args=(arrivals, sys.stdin), daemon=True).start()
        while (first := arrivals.get()) is not None:
            yield next(lots_of(_burst(first, arrivals)))

    def finish(self) -> None:
        if self.fault:
            raise self.fault
        if self.bad_rows and not self.good_rows:
            raise InputError("No row could be read.")
        if self.bad_rows:
            logger.warning("Rows that were not tagged: %s.", f"{self.bad_rows:,}")

    def _feed(self, arrivals: "Queue[Text | None]", _stdin: object) -> None:
        """Holding `sys.stdin` keeps Python from closing it at exit, which aborts while a read waits."""
        for record in self._good_rows():
            arrivals.put(record)
        arrivals.put(None)

    def _with_stand_ins(self) -> Iterator[Text]:
        for record in self._good_rows():
            if self._stand_ins:
                yield from self._stand_ins
                self._stand_ins.clear()
            yield record
        yield from self._stand_ins

    def _good_rows(self) -> Iterator[Text]:
        has_fields_to_check = bool(self.job.key_columns)
        try:
            for record in self._texts:
                if has_fields_to_check and (flaw := self._flaw(record)):
                    self._on_bad_row(InputError(f"{record.place}: {flaw}"))
                else:
                    self.good_rows += 1
                    yield record
        except Exception as error:
            self.fault = error

    def _flaw(self, record: Text) -> str | None:
        from softlexicon.context.dates import read_date

        for name in self.job.key_columns:
            if name not in record:
                return f"there is no column {brief(name)}. The row has {_listed(record)}."
        for name in self.job.group_by:
            if record["text"] and (record[name] is None or not str(record[name]).strip()):
                return f"{brief(name)} is empty, so the text belongs to no group. Fill it in."
        try:
            if date_column := self.job.options.date_column:
                read_date(record[date_column], date_column)
        except InputError as error:
            return str(error)
        return None

    def _on_bad_row(self, error: InputError) -> None:
        """A record that says why takes the row's place, so that answers still line up with rows."""
        if not self.job.keep_going:
            raise InputError(f"{error} --keep-going goes on past such rows.") if self.good_rows else error
        self.bad_rows += 1
        if self.bad_rows <= MOST_NAMED:
            logger.warning("Not tagged: %s", error)
        self._take_stand_in(Text({**dict.fromkeys(self.job.key_columns), "text": "", "error": str(error)}))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(brief, list(names)[:40]))


def _can_pause(path: Path) -> bool:
    try:
        mode = (os.fstat(sys.stdin.fileno()) if str(path) == STANDARD_INPUT else path.stat()).st_mode
    except OSError:  # a path with a column named after it, or a stream in memory
        return False
    return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)


def _burst(first: Text, arrivals: "Queue[Text | None]") -> Iterator[Text]:
    yield first
    deadline = time.monotonic() + LONGEST_WAIT
    while time.monotonic() < deadline:
        try:
            record = arrivals.get(timeout=PAUSE)
        except Empty:
            return
        if record is None:
            arrivals.put(None)  # the end, for the caller to find
            return
        yield record
