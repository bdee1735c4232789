"""A folder beside an output, in which an unfinished run keeps its work."""

from pathlib import Path

from filelock import FileLock, Timeout

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike


def claim(folder: Path, output: PathLike) -> FileLock:
    """Make the folder, for its owner alone, and give its lock, held. A killed run's lock is free."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing {output}. Wait for it, or choose another output.") from None
    return lock
