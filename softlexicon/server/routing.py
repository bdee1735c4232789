"""The way from a request to its job's reply."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import get_type_hints

from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from softlexicon.server.bodies import parse, read_body
from softlexicon.server.lanes import SHORT, Answer, Lane


class JobRoute(APIRoute):
    """A route whose endpoint takes a `body` and gives a `Job`. The app's state has `lanes` and `max_body`.

    FastAPI describes it from the endpoint's signature, as usual. Its own handler is not used: that takes as
    long as the model does on a sentence, and its errors repeat the input.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[object, object, Response]]:
        shape = get_type_hints(self.endpoint)["body"]

        async def handle(request: Request) -> Response:
            state = request.app.state
            body = await read_body(request, state.max_body)
            job = self.endpoint(parse(body, request.headers.get("content-type", ""), shape))
            size = len(body) * job.effort
            lane = next(lane for lane in state.lanes if size <= lane.largest)
            answer = lane.submit(job, size)
            if size > SHORT:  # a short job costs less than the watch
                await _watch_client(request, lane, answer)
            outcome = await answer
            if isinstance(outcome, Exception):
                raise outcome
            return Response(outcome, media_type="application/json")

        return handle


async def _watch_client(request: Request, lane: Lane, answer: Answer) -> None:
    """Wait for the answer. If the client hangs up first, give its place in the queue to another."""
    hang_up = asyncio.ensure_future(request.receive())
    either: list[asyncio.Future] = [answer, hang_up]
    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    hang_up.cancel()
    if not answer.done():
        lane.waiting.pop(answer, None)
        raise ClientDisconnect
