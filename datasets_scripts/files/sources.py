"""A path with what the user says of it: `Type=path::word=COLUMN,code=COLUMN`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.quoting import brief

MARK = "::"

_CHOICE = re.compile(r"([a-z]+)=(.*?)(?:[,，](?=[a-z]+=)|$)")  # a column's name may hold a comma


class Source(NamedTuple):
    path: PathLike
    columns: dict[str, str]  # for each role, a column's name or number; "" for none


def split_columns(source: PathLike) -> Source:
    """Part a file from the columns named after it."""
    path, mark, choices = os.fspath(source).partition(MARK)
    if not mark or os.path.exists(source):  # noqa: PTH110 (Path.exists raises on a long name)
        return Source(source, {})
    if not _CHOICE.match(choices):
        raise InputError(f"{path}: {brief(choices)} names no column. Write it as {path}{MARK}word=COLUMN.")
    return Source(path, dict(_CHOICE.findall(choices)))


def require_roles(source: Source, roles: Iterable[str]) -> None:
    roles = [*roles, "sheet"]
    for role in source.columns:
        if role not in roles:
            raise InputError(
                f"{source.path}: {role}= means nothing here. Write {'=, '.join(roles)}= after {MARK}."
            )


def with_columns(source: PathLike, **columns: str | None) -> PathLike:
    """Name columns after a path. Those that are None are left to be found."""
    path, earlier = split_columns(source)
    chosen = earlier | {role: column for role, column in columns.items() if column is not None}
    choices = ",".join(f"{role}={column}" for role, column in chosen.items())
    return f"{path}{MARK}{choices}" if chosen else path


def split_source(source: PathLike) -> tuple[str | None, PathLike]:
    """Part `Type=` from the rest. A plain path has no type."""
    head = os.fspath(source).partition(MARK)[0]
    if "=" not in head or os.path.exists(head):  # noqa: PTH110
        return None, source
    word_type, _, rest = os.fspath(source).partition("=")
    return word_type, Path(rest).expanduser()
