"""The options that `train` and `lexicon build` share."""

import json
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from datasets_scripts.errors import InputError

Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")]
Preset = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="default, fast, bert, ssbc, bichar-ssbc, bert-ssbc, bert-bilstm-crf, mhsa-bilstm-crf or "
        "bilstm-crf.",
    ),
]
DefaultLexicon = Annotated[
    str,
    typer.Option(metavar="KIND", help="general (jieba's dictionary), medical (the starter lexicon) or both."),
]
NoDefaultLexicon = Annotated[bool, typer.Option("--no-default-lexicon", help="Use only your own term lists.")]
SettingsFile = Annotated[
    Path | None,
    typer.Option("--settings", metavar="FILE", help="A TOML file of settings. The command line wins."),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="A recipe, config or TrainingArguments value. Repeatable."
    ),
]


def is_typed(context: typer.Context, name: str) -> bool:
    """Whether the user gave this parameter, and it is not just its default."""
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def settled(
    context: typer.Context, path: Path | None, assignments: list[str] | None, **options: object
) -> dict[str, Any]:
    """Join settings to a command's options, by their parameters' names. The later wins of: an option's
    default, the file, `--set`, and an option as typed. Defaults of None are left out.
    """
    defaults = {name: value for name, value in options.items() if value is not None}
    typed = {name: value for name, value in options.items() if is_typed(context, name)}
    return defaults | read_settings(path, assignments) | typed


def read_settings(path: Path | None, assignments: list[str] | None) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if path:
        try:
            settings = tomllib.loads(path.read_text("utf-8-sig"))
        except ValueError as error:
            raise InputError(
                f"{path} is not TOML in UTF-8 ({error}). Write lines such as: dropout = 0.3"
            ) from error
    for stage in settings.keys() & {"small", "large"}:  # TOML reads `large.epochs` as a table
        if isinstance(settings[stage], dict):
            settings |= {f"{stage}.{name}": value for name, value in settings.pop(stage).items()}
    for assignment in assignments or ():
        name, separator, value = (part.strip() for part in assignment.partition("="))
        if not separator:
            raise InputError(f"--set {assignment} has no value. Write NAME=VALUE, such as dropout=0.3.")
        try:
            settings[name] = json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
        except ValueError:
            settings[name] = value
    return settings
