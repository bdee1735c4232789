"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import signal
import sys

import typer

from datasets_scripts.files.outputs import explaining_full_disk
from softlexicon.cli.check import check
from softlexicon.cli.code import code
from softlexicon.cli.convert import convert
from softlexicon.cli.discover import discover
from softlexicon.cli.evaluate import evaluate
from softlexicon.cli.export import export
from softlexicon.cli.lexicon import lexicon
from softlexicon.cli.predict import predict
from softlexicon.cli.serve import serve
from softlexicon.cli.train import train

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h

app = typer.Typer(
    help="Find entities in Chinese medical text.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print variables, which hold patients' text
)
for command in (train, predict, serve, evaluate, check, convert, code, discover, export):
    app.command()(command)
app.add_typer(lexicon, name="lexicon")


def keep_freed_memory() -> None:
    """Have glibc reuse large buffers. Otherwise each training step maps and faults them anew."""
    if platform.libc_ver()[0] == "glibc":
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**29)


def unwind_when_stopped() -> None:
    """Exit as from an error, which deletes unfinished files. A signal that `nohup` ignores stays ignored."""
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))


def show_messages() -> None:
    """A file that is read several times, as unlabelled text is in training, is described once."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        is_repeat = message in said
        said.add(message)
        return not is_repeat

    progress, readers = logging.StreamHandler(), logging.StreamHandler()
    readers.addFilter(is_new)
    for name, handler in ("softlexicon", progress), ("datasets_scripts", readers):
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).setLevel(logging.INFO)


def main() -> None:
    # Walking the objects of torch and transformers, during their import and at exit, takes seconds.
    gc.set_threshold(2000, 10, 1000)
    atexit.register(gc.freeze)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    unwind_when_stopped()
    if sys.argv[1:2] == ["train"]:
        keep_freed_memory()
    else:  # oneDNN keeps a kernel for each shape of batch, 200 MB in all. Only training meets them again.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
    show_messages()
    try:
        with explaining_full_disk():
            app(prog_name="softlexicon")
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
