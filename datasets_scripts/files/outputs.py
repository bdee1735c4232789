"""Outputs that appear whole or not at all."""

import io
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike


def _unfinished_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.unfinished")


@contextmanager
def open_output(
    path: PathLike | None, inputs: Iterable[PathLike] = (), binary: bool = False
) -> Iterator[IO[Any]]:
    """Open standard output, or a file that takes its name only once it is complete. Text is UTF-8."""
    with _open_bytes(path, inputs) as stream:
        if binary:
            yield stream
            return
        # A lone surrogate has no UTF-8 form; its backslash escape is also its JSON escape.
        text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
        try:
            yield text
        finally:
            text.detach().flush()


@contextmanager
def _open_bytes(path: PathLike | None, inputs: Iterable[PathLike]) -> Iterator[Any]:
    if path is None or str(path) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if target.exists() and not target.is_file():  # a device or a pipe must not be renamed over
        with target.open("wb") as stream:
            yield stream
        return
    target = target.resolve()
    for source in map(Path, inputs):
        holds_target = source.resolve() in target.parents
        if target.exists() and source.exists() and (holds_target or target.samefile(source)):
            raise InputError(f"{path} is also an input. Write to another file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = _unfinished_name(target)
    try:
        with unfinished.open("wb") as stream:
            if target.exists():
                shutil.copymode(target, unfinished)
            yield stream
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def require_free_folder(path: PathLike) -> None:
    """Refuse an output folder that holds anything."""
    folder = Path(path)
    if (folder / "config.json").exists():
        raise InputError(f"{path} already holds a model. Choose another output folder, or delete this one.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{path} exists and is not an empty folder. Choose another output folder.")
    if folder.resolve() == Path.cwd() or os.path.ismount(folder.resolve()):
        raise InputError(f"{path} is the working folder or a mount point. Name a new folder inside it.")


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Give a folder to fill, which becomes `path` by one rename."""
    require_free_folder(path)
    target = Path(path).resolve()
    unfinished = _unfinished_name(target)
    unfinished.mkdir(parents=True)
    try:
        yield unfinished
        for file in filter(Path.is_file, unfinished.iterdir()):  # safetensors writes for the owner alone
            file.chmod(unfinished.stat().st_mode & 0o666)
        if target.exists():
            target.rmdir()
        unfinished.rename(target)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
