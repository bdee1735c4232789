"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import logging
import os
import sys

import typer

from softlexicon.cli.check import check
from softlexicon.cli.code import code
from softlexicon.cli.convert import convert
from softlexicon.cli.discover import discover
from softlexicon.cli.evaluate import evaluate
from softlexicon.cli.export import export
from softlexicon.cli.lexicon import lexicon
from softlexicon.cli.predict import predict
from softlexicon.cli.train import train

app = typer.Typer(
    help="Find entities in Chinese medical text.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print variables, which hold patients' text
)
for command in (train, predict, evaluate, check, convert, code, discover, export):
    app.command()(command)
app.add_typer(lexicon, name="lexicon")


def main() -> None:
    # Walking the objects of torch and transformers, during their import and at exit, takes seconds.
    gc.set_threshold(2000, 10, 1000)
    atexit.register(gc.freeze)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    # oneDNN keeps a kernel for each shape of batch, 200 MB in all. Only training meets its shapes again.
    if sys.argv[1:2] != ["train"]:
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
    progress = logging.getLogger("softlexicon")
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)
    try:
        app(prog_name="softlexicon")
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
