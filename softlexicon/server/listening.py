"""The socket, and uvicorn on it."""

import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from datasets_scripts.errors import InputError
from softlexicon.server.connections import PATIENCE, Connection


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the address before the model loads, so that a fault shows at once. Clients wait until then."""
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found)  # IPv4, where a name has both
        if not token and not ip_address(address[0]).is_loopback:
            raise InputError(
                f"Other machines can reach {address[0]}, so it needs a token. "
                "Set SOFTLEXICON_TOKEN to a long random string, or leave out --host."
            )
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, since a careless client may put text into an address."""
    config = uvicorn.Config(
        app,
        http=Connection,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=int(PATIENCE),
    )
    return uvicorn.Server(config)
