"""The folder beside the output where an unfinished run keeps what `resume` needs."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import explaining_full_disk, open_output, require_free_folder
from datasets_scripts.files.work_folders import claim
from softlexicon.training import processes

STAMP = "run.txt"
# Each stage has a subfolder, with these and the `Trainer`'s checkpoints.
FINISHED_MODEL, TEACHERS_LABELS = "model", "labels"


def work_folder_of(output: PathLike) -> Path:
    target = Path(output).resolve()
    return target.with_name(f"{target.name}.training")


@contextmanager
def working_beside(output: PathLike, resume: bool) -> Iterator[Path]:
    """Give the folder to this run and its owner alone. It stays only if a stopped run has progress in it."""
    folder = work_folder_of(output)
    if not processes.is_first():
        processes.wait_for_all()
        yield folder
        return
    if folder.exists() and not (folder / STAMP).exists() and any(folder.glob("[!.]*")):
        raise InputError(f"Training needs the name {folder} for its work. Move that folder away.")
    lock = claim(folder, output)
    is_finished = False
    try:
        require_free_folder(output)
        if not resume and _has_progress(folder):
            raise InputError(
                f"{folder} holds an unfinished run. Add --resume to go on with it, or delete it."
            )
        processes.wait_for_all()
        with explaining_full_disk(folder):
            yield folder
        is_finished = True
    finally:
        is_spent = is_finished or not _has_progress(folder)
        lock.release()
        if is_spent:
            shutil.rmtree(folder, ignore_errors=True)


def require_same_run(folder: Path, run: object) -> None:
    """`run` holds all that decides the weights. A run that goes on must have it as it was."""
    digest = hashlib.sha256(json.dumps(run, sort_keys=True, default=str).encode()).hexdigest()
    if processes.is_first():
        if _has_progress(folder) and (folder / STAMP).read_text("ascii") != digest:
            raise InputError(f"The run in {folder} had other data or settings. Repeat them, or delete it.")
        with open_output(folder / STAMP) as stamp:
            stamp.write(digest)
    processes.wait_for_all()


def last_checkpoint(stage: Path) -> str | None:
    """The latest that is complete. `Trainer` writes the state file last."""
    complete = []
    for state in stage.glob("checkpoint-*/trainer_state.json"):
        try:
            complete.append((json.loads(state.read_bytes())["global_step"], str(state.parent)))
        except ValueError:
            continue
    return max(complete)[1] if complete else None


def _has_progress(folder: Path) -> bool:
    return any(
        last_checkpoint(stage) or (stage / FINISHED_MODEL).exists() or any(stage.glob(f"{TEACHERS_LABELS}*"))
        for stage in [folder, *filter(Path.is_dir, folder.iterdir())]
    )
