"""`distill`: small models teach BERT, and all of them teach the student."""

import logging
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder
from softlexicon.training import processes
from softlexicon.training.durations import expected_seconds, spoken
from softlexicon.training.fitting import Material, Stage, fit
from softlexicon.training.recipes import Recipe, make_recipe

SMALL_TEACHERS, LARGE_EPOCHS = 3, 3
# The large teacher takes these of the user's settings, since they are about it or about the machine.
FOR_ENCODERS = ("encoder", "encoder_learning_rate", "freeze_encoder")
FOR_ALL = ("use_cpu", "bf16", "pretrain_vectors", "vector_epochs", "taught_characters", "entity_layers")
STAGE_PREFIXES = ("small.", "large.")

logger = logging.getLogger(__name__)


def student_settings(settings: Mapping[str, object], preset_has_encoder: bool) -> dict[str, object]:
    teachers_own = ("small_teachers", *(() if preset_has_encoder else FOR_ENCODERS))
    return {
        name: value
        for name, value in settings.items()
        if name not in teachers_own and not name.startswith(STAGE_PREFIXES)
    }


def teacher_recipes(settings: Mapping[str, object], purpose: Mapping[str, object]) -> list[Recipe]:
    """The small teachers' recipes, then the large one's. `small.NAME` and `large.NAME` set their values."""

    def own(prefix: str) -> dict[str, object]:
        return {
            name.removeprefix(prefix): value for name, value in settings.items() if name.startswith(prefix)
        }

    count = settings.get("small_teachers", SMALL_TEACHERS)
    if not isinstance(count, int) or count < 0:
        raise InputError(f"small_teachers is {count!r}; it must be a whole number from 0 up.")
    small = make_recipe("default", student_settings(settings, False) | own("small."), purpose)
    shared = {name: settings[name] for name in (*FOR_ENCODERS, *FOR_ALL) if name in settings}
    large = make_recipe("bert", shared | own("large."))
    if "large.epochs" not in settings:
        large.epochs = min(LARGE_EPOCHS, small.epochs)
        large.min_steps = min(large.min_steps, small.min_steps)
    return [*[small] * count, large]


def train_teachers(material: Material, student: Stage, recipes: list[Recipe]) -> list[PathLike]:
    """Train those that are not finished, and give the student's teachers, the large one first."""
    work, (*small_recipes, large_recipe) = student.folder.parent, recipes
    small = [
        Stage(work / f"small-teacher-{number}", recipe, (student.seed + number) % 2**32, start=student.start)
        for number, recipe in enumerate(small_recipes, 1)
    ]
    voters = [*student.teachers, *(stage.model for stage in small)]
    large = Stage(work / "large-teacher", large_recipe, student.seed, voters)
    teachers = [large.model, *voters]
    waiting = [stage for stage in (*small, large) if not stage.model.exists()]
    seconds = expected_seconds(material, [*small, large, replace(student, teachers=teachers)])
    each = ", ".join(f"{name} {spoken(time)}" for name, time in seconds.items())
    _tell(f"This will take about {spoken(sum(seconds.values()))} ({each}). If it stops, add --resume.")
    for stage in waiting:
        _tell(f"Training the {stage.folder.name}.")
        pipeline, scores, _ = fit(material, stage)
        if processes.is_first():
            with new_folder(stage.model) as folder:
                pipeline.save_pretrained(folder)
            for checkpoint in stage.folder.glob("checkpoint-*"):
                shutil.rmtree(checkpoint)
        _tell(f"Finished the {stage.folder.name}: dev F1 {100 * scores['f1']:.2f}")
        del pipeline
        processes.wait_for_all()
    _tell("Training the student.")
    return teachers


def save_teacher(teacher: Path, output: PathLike) -> None:
    with new_folder(output) as folder:
        shutil.copytree(teacher, folder, dirs_exist_ok=True)


def _tell(message: str) -> None:
    if processes.is_first():
        logger.info(message)
