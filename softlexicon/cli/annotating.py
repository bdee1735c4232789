"""The options that decide what a record gets, for every command that has an annotator."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated

from typer import Option

from softlexicon.annotation.options import CHOICES, Options


def _only(attribute: str) -> object:
    return Option(metavar="VALUE", help=f"Keep only these: {', '.join(CHOICES[attribute])}. Repeatable.")


def _declared(
    labels: Annotated[
        list[str] | None, Option("--label", metavar="TYPE", help="Keep only this type. Repeatable.")
    ] = None,
    min_score: Annotated[
        float, Option(min=0, max=1, metavar="SCORE", help="Keep only entities that score this or more.")
    ] = 0.0,
    outermost: Annotated[bool, Option("--outermost", help="Leave out entities inside others.")] = False,
    force: Annotated[
        list[str] | None, Option(metavar="[TYPE=]FILE", help="Terms that are always entities. Repeatable.")
    ] = None,
    block: Annotated[
        list[str] | None, Option(metavar="FILE", help="Terms that never are. Repeatable.")
    ] = None,
    context: Annotated[
        bool, Option("--context", help="Tell if each is denied or suspected, whose, when and how much.")
    ] = False,
    date_column: Annotated[
        str | None, Option(metavar="NAME", help="The column with the day of admission. Turns --context on.")
    ] = None,
    cues: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A file or folder of your own cues. Turns --context on. Repeatable."),
    ] = None,
    assertion: Annotated[list[str] | None, _only("assertion")] = None,
    subject: Annotated[list[str] | None, _only("subject")] = None,
    time: Annotated[list[str] | None, _only("time")] = None,
    elements: Annotated[bool, Option("--elements", help="Split each entity into typed elements.")] = False,
    lexicon: Annotated[
        list[str] | None, Option(metavar="[TYPE=]FILE", help="More typed words for --elements. Repeatable.")
    ] = None,
    code_table: Annotated[
        list[str] | None,
        Option(metavar="TYPE=FILE", help="Code the entities of a type. Turns --context on. Repeatable."),
    ] = None,
    examples: Annotated[
        list[str] | None, Option(metavar="TYPE=FILE", help="Names coded before, for --code-table.")
    ] = None,
    aliases: Annotated[
        Path | None, Option(metavar="FILE", help="Your abbreviations, for --code-table.")
    ] = None,
    top: Annotated[int, Option(min=1, help="The most codes to suggest for one part.")] = 5,
    backend: Annotated[
        str, Option(metavar="NAME", help="torch, or onnx after `softlexicon export`.")
    ] = "torch",
) -> None:
    """Only the signature is used. It has a parameter for each field of `Options`."""


def with_annotator_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer these options in place of the command's keyword `options`, which gets them as one."""
    shared = inspect.signature(_declared).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "options"]

    @wraps(command)
    def run(**arguments):  # type: ignore[no-untyped-def]
        given = {name: value for name in shared if (value := arguments.pop(name)) is not None}
        command(**arguments, options=Options(**given))

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
