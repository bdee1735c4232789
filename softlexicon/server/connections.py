"""uvicorn's HTTP connection, with a limit on stalled clients and a mend for Java's."""

import asyncio
import re

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE, LAST_PATIENCE = 30.0, 2.0  # seconds between looks at a client, and the same once we are stopping
_UPGRADE = re.compile(rb"\r\nupgrade:[^\r]*", re.IGNORECASE)


class Connection(HttpToolsProtocol):
    """uvicorn alone would wait for ever on a client that stops sending its request, or reading its reply."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look(PATIENCE)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        super().shutdown()
        self._next_look.cancel()
        self._look(LAST_PATIENCE)

    def data_received(self, data: bytes | memoryview) -> None:
        """Java's HttpClient offers an upgrade to HTTP/2, and httptools drops the body of any such request."""
        if self.cycle is None or self.cycle.response_complete:
            head, blank_line, body = bytes(data).partition(b"\r\n\r\n")
            data = _UPGRADE.sub(b"", head) + blank_line + body
        super().data_received(data)

    def _look(self, patience: float, last_seen: object = None) -> None:
        """Hang up on a client that stands where it stood at the last look."""
        cycle, unread = self.cycle, self.transport.get_write_buffer_size()
        is_our_turn = cycle is not None and not cycle.more_body and not cycle.response_started
        seen = None if is_our_turn and not unread else (cycle, unread)
        if seen and seen == last_seen:
            self.transport.abort()
        else:
            self._next_look = self.loop.call_later(patience, self._look, patience, seen)
