"""Queues of jobs. Those that wait together are batched, and a job waits only behind others of its size."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import pydantic_core
from starlette.exceptions import HTTPException

from datasets_scripts.formats.writing import to_json
from softlexicon.annotation.annotator import Annotator
from softlexicon.server.jobs import Job, replies_to

SHORT, LONG = 10_000, 1_000_000  # bytes of a request
Answer = asyncio.Future[bytes | Exception]


class Lane:
    """One thread and its queue. Only the event loop touches the queue."""

    def __init__(self, annotator: Annotator, largest: int, batch_size: int, room: int) -> None:
        self.annotator, self.largest, self.batch_size, self.room = annotator, largest, batch_size, room
        self.waiting: dict[Answer, tuple[Job, int]] = {}
        self._thread = ThreadPoolExecutor(1, "lane")
        self._draining: asyncio.Task[None] | None = None

    def warm(self, job: Job) -> None:
        """A thread's first call is slow, and takes torch's number of threads as it stands at that moment."""
        self._thread.submit(replies_to, self.annotator, [job]).result()

    def submit(self, job: Job, size: int) -> Answer:
        if len(self.waiting) >= self.room:
            message = f"The queue is full: {self.room:,} requests of this size are waiting. Try again soon."
            raise HTTPException(503, message, {"Retry-After": "1"})
        answer: Answer = asyncio.get_running_loop().create_future()
        self.waiting[answer] = job, size
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        while batch := self._next_batch():
            work = self._thread.submit(self._outcomes, list(batch.values()))
            for answer, outcome in zip(batch, await asyncio.wrap_future(work), strict=True):
                if not answer.cancelled():
                    answer.set_result(outcome)

    def _next_batch(self) -> dict[Answer, Job]:
        batch, total = {}, 0
        while self.waiting and total < self.batch_size:
            answer = next(iter(self.waiting))
            batch[answer], size = self.waiting.pop(answer)
            total += size
        return batch

    def _outcomes(self, jobs: list[Job]) -> list[bytes | Exception]:
        """A job that fails does not take its batch mates with it."""
        try:
            return [_encoded(reply) for reply in replies_to(self.annotator, jobs)]
        except Exception as error:
            return [error] if len(jobs) == 1 else [self._outcomes([job])[0] for job in jobs]


def _encoded(reply: object) -> bytes:
    """pydantic's writer is five times as fast as ours, but refuses half of a surrogate pair."""
    try:
        return pydantic_core.to_json(reply, inf_nan_mode="null")
    except pydantic_core.PydanticSerializationError:
        return to_json(reply).encode()


def open_lanes(annotator: Annotator) -> list[Lane]:
    return [
        Lane(annotator, largest=SHORT, batch_size=2 * SHORT, room=1024),
        Lane(annotator, largest=LONG, batch_size=LONG // 2, room=128),
        Lane(annotator, largest=sys.maxsize, batch_size=LONG, room=16),
    ]
