"""Who may ask, and what is said when something fails."""

import logging
import re
import secrets
import traceback
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_HOST = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
_POLICY = b"default-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", _POLICY),
]

logger = logging.getLogger(__name__)


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """An error as Hugging Face's clients read it."""
    return JSONResponse({"error": message}, status, headers)


class Guard:
    """Plain ASGI middleware.

    Without a token, only a loopback `Host` is served, so that no site can reach us by rebinding its name.
    With one, the server may go by any name, since such a site lacks the token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, (token or "").encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await (self._objection(scope) or self.app)(scope, receive, send_privately)
        except ClientDisconnect:
            pass
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__))
            kind = type(error).__name__
            logger.error("A request failed with %s, whose message may quote the text, at:\n%s", kind, frames)
            failure = refusal(500, f"The server failed with {kind}. Its log shows where.")
            await failure(scope, receive, send_privately)

    def _objection(self, scope: Scope) -> Response | None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
        if origin is not None and origin.lower() not in (b"http://" + host, b"https://" + host):
            return refusal(403, "The Origin is another site, whose pages may not call this server.")
        if not self.token and not _LOOPBACK_HOST.fullmatch(host):
            return refusal(403, "The Host is not localhost. To serve another name, start with a token.")
        needs_token = self.token and scope["path"] != "/health"
        if needs_token and not secrets.compare_digest(_token_in(headers.get(b"authorization")), self.token):
            message = "Send the server's token: `Authorization: Bearer TOKEN`, or as a Basic password."
            return refusal(401, message, {"WWW-Authenticate": 'Basic realm="softlexicon"'})
        return None


def _token_in(authorization: bytes | None) -> bytes:
    """Browsers and Label Studio can send only a name and a password. The name is ignored."""
    scheme, _, credentials = (authorization or b"").partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return credentials.strip() if scheme.lower() == b"bearer" else b""
