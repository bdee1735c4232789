"""`train`: from labelled records, or from term lists and raw text, to a checkpoint."""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from datasets_scripts.corpus import Source
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder, require_free_folder
from softlexicon.checkpoints import hub
from softlexicon.checkpoints.loading import load
from softlexicon.checkpoints.model_card import public_name, write_card
from softlexicon.evaluation.rows import Scores
from softlexicon.lexicons.defaults import TermSources, as_list
from softlexicon.training import distillation, processes
from softlexicon.training.fitting import Stage, fit
from softlexicon.training.lexicon_sources import read_sources
from softlexicon.training.parts import choose_split, read_parts
from softlexicon.training.preparing import parts_from_lists, prepare
from softlexicon.training.raw_text import Paths
from softlexicon.training.recipes import PRESETS, Recipe, make_recipe, purpose_of
from softlexicon.training.trainer import make_arguments
from softlexicon.training.verdict import better_of
from softlexicon.training.work_folder import require_same_run, work_folder_of, working_beside

LISTS_NOTE = (
    "There were no true labels. These scores show only how well the model agrees with the term lists on "
    "held-out text, and true scores will be far lower."
)

logger = logging.getLogger(__name__)


def train(
    data: Source | None,
    output: PathLike,
    dev: Source | None = None,
    *,
    test: Source | None = None,
    split: str | None = None,
    preset: str = "default",
    lexicon: TermSources = (),
    default_lexicon: str = "both",
    unlabeled: Paths = (),
    vectors: Mapping[str, PathLike] | None = None,
    allow_pickle: bool = False,
    teachers: Paths = (),
    distill: bool = False,
    save_teacher: PathLike | None = None,
    from_model: PathLike | None = None,
    keep_labels: bool | None = None,
    seed: int = 42,
    resume: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    dataset_name: str | None = None,
    **settings: object,
) -> Scores:
    """Train a model, write its best epoch to the new folder `output`, and return that epoch's dev scores.

    Args:
        data, dev: Files, a dataset or records. Without `dev`, about a tenth of the records is held out.
            With no `data`, the typed terms of `lexicon` label the `unlabeled` text.
        test: Records that you will score later. Like dev's, their text is kept out of `unlabeled`.
        split: Shares such as `8:1:1`, to deal `data` into train, dev and test. The checkpoint remembers it.
        lexicon: Term lists (`path` or `Type=path`) to add, or a folder that `build_lexicon` wrote.
        default_lexicon: `both`, `general`, `medical` or `none`.
        unlabeled: Files of raw text, for counts and starting vectors, and for `teachers` to label.
        vectors: A file of starting vectors for any of `characters`, `bigrams` and `words`. Those of
            `characters` may come from an encoder: its folder, or `hf:` and its Hub id.
        allow_pickle: Open gensim's own vector files, which can run any code.
        distill: First train small teachers and a BERT that they teach. `save_teacher` is a folder for it.
        from_model: A checkpoint to train further.
        keep_labels: Whether it keeps the labels that the data does not mark. By default, if they share any.
        resume: Go on with a run that was stopped.
        push_to_hub: A Hub id to push the checkpoint to. The repository is private unless `public`.
        dataset_name: What the model card calls the data.
        settings: Values of the recipe (such as `epochs`), the config or `TrainingArguments`.
    """
    teachers = as_list(teachers)
    if data is None and not unlabeled:
        raise InputError("Give labelled data, or typed term lists with unlabelled text.")
    _check_options(bool(unlabeled), bool(teachers), distill, save_teacher, from_model, keep_labels)
    require_free_folder(output)
    *_, recipe = _recipes(preset, settings, purpose_of(bool(from_model), False, data is None), distill)
    make_arguments(recipe, work_folder_of(output), seed)  # joins the other processes, if there are any
    with working_beside(output, resume) as work:
        earlier = [*filter(None, [from_model]), *teachers]
        dealing = choose_split(split, dev is not None, recipe.dev_share, seed, earlier)
        parts = read_parts(data, dev, test, dealing) if data is not None else None
        repository = hub.prepare_repository(push_to_hub, public) if push_to_hub else None
        old = load(from_model, device="cpu") if from_model else None
        inherited = old.tokenizer.vocabulary if old else None
        sources = read_sources(lexicon, default_lexicon, vectors or {}, allow_pickle, inherited)
        parts = parts or parts_from_lists(
            unlabeled, sources, dev, test, dealing, old, recipe.taught_characters, seed
        )
        material, start = prepare(parts, unlabeled, sources, old, keep_labels)
        if (teachers or distill) and not any(material.raw_texts):
            raise InputError(
                "The unlabelled files hold no text but the labelled records. Give teachers other text."
            )
        purpose = purpose_of(bool(start), bool(start and not start.is_comparable), data is None)
        *teacher_recipes, recipe = _recipes(preset, settings, purpose, distill)
        recipes = [asdict(each) for each in (recipe, *teacher_recipes)]
        words = [sources.names, sources.own_terms, sources.built.vocabulary.layout()]
        require_same_run(
            work, [vars(parts), _digest(material.raw_texts), words, recipes, seed, earlier, keep_labels]
        )

        stage = Stage(work / "student", recipe, seed, teachers, start)
        if distill:
            stage = replace(stage, teachers=distillation.train_teachers(material, stage, teacher_recipes))
        pipeline, scores, epochs = better_of(stage, fit(material, stage), material.parts)
        if processes.is_first():
            with new_folder(output) as folder:
                pipeline.save_pretrained(folder)
                write_card(
                    folder,
                    repository or Path(output).resolve().name,
                    scores,
                    dataset_name or ("raw text labelled by term lists" if data is None else None),
                    public_name(from_model or recipe.encoder),
                    labels=pipeline.model.crf.labels,
                    records=len(parts.train),
                    dev_records=len(parts.dev),
                    dev_note=None if parts.has_true_dev else LISTS_NOTE,
                    nests=pipeline.model.config.entity_layers > 1,
                    preset=preset,
                    seed=seed,
                    epochs=epochs,
                    teachers=len(stage.teachers),
                    words=len(pipeline.tokenizer.lexicon),
                    sources=sources.names,
                )
            if save_teacher:
                distillation.save_teacher(Path(stage.teachers[0]), save_teacher)
            what = "best epoch" if epochs else "starting model"
            logger.info(f"Saved the {what} to {output}: dev F1 {100 * scores['f1']:.2f}")
            if not parts.has_true_dev:
                logger.warning(f"{LISTS_NOTE} Label a few texts, and give them as --dev.")
    if repository and processes.is_first():
        hub.push(output, repository)
    processes.wait_for_all()
    return scores


def _check_options(
    has_text: bool,
    has_teachers: bool,
    distill: bool,
    save_teacher: PathLike | None,
    from_model: PathLike | None,
    keep_labels: bool | None,
) -> None:
    if (has_teachers or distill) and not has_text:
        raise InputError("A teacher needs text to label. Add --unlabeled FILE.")
    if keep_labels is not None and not from_model:
        raise InputError("Only a model that trains further has labels to keep. Add --from MODEL.")
    if save_teacher and not distill:
        raise InputError("--save-teacher keeps the BERT that --distill trains. Add --distill.")
    if save_teacher:
        require_free_folder(save_teacher)


def _recipes(
    preset: str, settings: Mapping[str, object], purpose: Mapping[str, object], distill: bool
) -> list[Recipe]:
    """One for each stage, the student's last."""
    if not distill:
        return [make_recipe(preset, settings, purpose)]
    own = distillation.student_settings(settings, "encoder" in PRESETS.get(preset, ()))
    return [*distillation.teacher_recipes(settings, purpose), make_recipe(preset, own, purpose)]


def _digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="surrogatepass") + b"\0")
    return digest.hexdigest()
