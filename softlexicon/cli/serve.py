"""`softlexicon serve`: the annotator behind HTTP."""

import gc
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from datasets_scripts.errors import InputError
from softlexicon.annotation.options import Options
from softlexicon.cli.annotating import with_annotator_options

MEGABYTE = 1_000_000
OPEN_FILES = 65_536


@with_annotator_options
def serve(
    model: Annotated[str, typer.Argument(help="A model's folder or Hub id, or `starter`.")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="SOFTLEXICON_TOKEN", help="The secret that clients must send.")
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, metavar="MB", help="The largest request.")] = 16,
    *,
    options: Options,
) -> None:
    """Serve a model over HTTP: to programs, to Label Studio and to a browser."""
    try:
        from softlexicon.server.app import create_app
        from softlexicon.server.listening import listen, server_for, url_of
        from softlexicon.server.service import Service
    except ModuleNotFoundError as error:
        raise InputError(
            f'The server needs {error.name}. In the checkout, run: pip install ".[serve]"'
        ) from error

    token = (token or "").strip()
    with listen(host, port, token) as listener:
        app = create_app(Service(model, options), token, max_body * MEGABYTE)
        suit_process_to_serving()
        typer.echo(f"Serving {model} at {url_of(listener)}. Press Ctrl+C to stop.", err=True)
        with suppress(KeyboardInterrupt):
            server_for(app).run([listener])


def suit_process_to_serving() -> None:
    gc.freeze()
    # A short request gives up the interpreter at each step of the network, and a long one keeps it so long.
    sys.setswitchinterval(0.0005)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn passes it on after the last reply
    with suppress(ImportError, ValueError):  # Windows has no such limits, and macOS has a lower one
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash would write patients' text to the disk
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, OPEN_FILES)), hard))
