"""Outputs that appear whole or not at all."""

import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.sources import split_columns

_FULL_DISK = re.compile(
    "No space left|not enough space|quota exceeded|File too large|ENOSPC"
    "|PytorchStreamWriter failed|unexpected pos",  # all that torch.save says of a failed write
    re.IGNORECASE,
)


class FullDiskError(OSError):
    """A write found no room."""


@contextmanager
def explaining_full_disk(writing: PathLike | None = None) -> Iterator[None]:
    """safetensors, torch and onnx each report a full disk with an error of their own."""
    try:
        yield
    except Exception as error:
        if isinstance(error, FullDiskError | InputError) or not _FULL_DISK.search(str(error)):
            raise
        raise FullDiskError(
            f"The disk is full, so {writing or 'the output'} was not written. "
            "Free some space there and in the temporary folder (TMPDIR), or write to another disk."
        ) from error


@contextmanager
def _unfinished(target: Path) -> Iterator[Path]:
    """Give a path to write at, in a folder beside `target` that only its owner can open."""
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{target.name[:40]}."
    with explaining_full_disk(target), TemporaryDirectory(".unfinished", prefix, target.parent) as private:
        yield Path(private, "new")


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
def _open_bytes(path: PathLike | None, inputs: Iterable[PathLike]) -> Iterator[IO[bytes]]:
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
    require_not_input(path, inputs)
    with _unfinished(target) as unfinished:
        with unfinished.open("wb") as stream:
            if target.exists():
                shutil.copymode(target, unfinished)
            yield stream
        unfinished.replace(target)


def require_not_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse an output that would replace an input, or a file in an input folder."""
    target = Path(path).resolve()
    for source in (Path(split_columns(each).path) for each in inputs):
        holds_target = source.resolve() in target.parents
        if target.exists() and source.exists() and (holds_target or target.samefile(source)):
            raise InputError(f"{path} is also an input. Write to another file.")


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
def new_folder(path: PathLike, replace: bool = False) -> Iterator[Path]:
    """Give a folder to fill, which then becomes `path`. With `replace`, an old one stays until then."""
    if not replace:
        require_free_folder(path)
    target = Path(path).resolve()
    with _unfinished(target) as unfinished:
        unfinished.mkdir()
        yield unfinished
        for file in filter(Path.is_file, unfinished.iterdir()):  # safetensors writes for the owner alone
            file.chmod(unfinished.stat().st_mode & 0o666)
        old = unfinished.with_name("old")
        try:
            if replace and target.exists():
                target.rename(old)
            elif target.exists():
                target.rmdir()
            unfinished.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
