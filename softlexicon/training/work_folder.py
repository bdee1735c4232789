"""The folder beside the output where an unfinished run keeps what `resume` needs."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import open_output


class WorkFolder:
    def __init__(self, output: PathLike, resume: bool) -> None:
        target = Path(output).resolve()
        self.path = target.with_name(f"{target.name}.training")
        self._stamp = self.path / "run.txt"
        if self.path.exists() and not self._stamp.exists() and any(self.path.glob("[!.]*")):
            raise InputError(f"Training needs the name {self.path} for its work. Move that folder away.")
        if not resume and self._checkpoints():
            raise InputError(
                f"{self.path} holds an unfinished run. Add --resume to go on with it, or delete it."
            )

    def _checkpoints(self) -> list[Path]:
        """The complete ones, oldest first. `Trainer` writes the state file last."""
        complete = []
        for state in self.path.glob("checkpoint-*/trainer_state.json"):
            try:
                complete.append((json.loads(state.read_bytes())["global_step"], state.parent))
            except ValueError:
                continue
        return [folder for _, folder in sorted(complete)]

    def last_checkpoint(self, run: Any) -> str | None:
        """Where to go on from. `run` holds all that decides the weights, and must be as it was."""
        self._digest = hashlib.sha256(json.dumps(run, sort_keys=True, default=str).encode()).hexdigest()
        checkpoints = self._checkpoints()
        if checkpoints and self._stamp.read_text("ascii") != self._digest:
            raise InputError(f"The run in {self.path} had other data or settings. Repeat them, or delete it.")
        return str(checkpoints[-1]) if checkpoints else None

    def claim(self) -> None:
        with open_output(self._stamp) as stamp:
            stamp.write(self._digest)

    def remove(self) -> None:
        shutil.rmtree(self.path)
