"""One model's training, from its starting weights to its best epoch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import set_seed

from datasets_scripts.corpora.mixing import answerable
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Record
from datasets_scripts.splits import CONFIG_KEY
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.loading import SoftLexiconPipeline
from softlexicon.evaluation.rows import Scores
from softlexicon.evaluation.scoring import score
from softlexicon.training import processes, starting
from softlexicon.training.collating import Collator
from softlexicon.training.examples import make_examples, segments
from softlexicon.training.freezing import FrozenBert, freeze_rows
from softlexicon.training.further import Start
from softlexicon.training.lexicon_sources import LexiconSources
from softlexicon.training.nesting import layers_needed
from softlexicon.training.parts import Parts
from softlexicon.training.raw_text import sample
from softlexicon.training.recipes import Recipe
from softlexicon.training.teaching import all_nest, taught_records
from softlexicon.training.trainer import RecipeTrainer, make_arguments
from softlexicon.training.two_cores import core_for_each_direction
from softlexicon.training.work_folder import FINISHED_MODEL, last_checkpoint
from tokenization_lexicon.vocabulary import Vocabulary


@dataclass(frozen=True)
class Material:
    """What every stage of a run learns from, and is judged by."""

    parts: Parts
    labels: list[str]
    raw_texts: Iterable[str]
    lexicon: LexiconSources


@dataclass(frozen=True)
class Stage:
    folder: Path  # for its checkpoints
    recipe: Recipe
    seed: int
    teachers: Sequence[PathLike] = ()
    start: Start | None = None

    @property
    def model(self) -> Path:
        """Where a teacher is saved. It exists only once the stage is finished."""
        return self.folder / FINISHED_MODEL


class Fitted(NamedTuple):
    pipeline: SoftLexiconPipeline
    scores: Scores
    epochs: int


def score_on(dev: list[Record], pipeline: SoftLexiconPipeline) -> Scores:
    return score(dev, answerable(dev, tag_records(pipeline, dev)))


def fit(material: Material, stage: Stage) -> Fitted:
    recipe, parts, labels = stage.recipe, material.parts, material.labels
    arguments = make_arguments(recipe, stage.folder, stage.seed)
    taught = []
    if stage.teachers:
        raw_texts = sample(material.raw_texts, recipe.taught_characters)
        taught = taught_records(stage.teachers, raw_texts, labels, arguments.device, stage.folder)
    texts = parts.texts
    all_texts = starting.chained(texts, material.raw_texts)
    trained_on, counted_only = (all_texts, ()) if taught else (texts, material.raw_texts)
    vocabulary = material.lexicon.vocabulary(trained_on, counted_only, labels)

    set_seed(stage.seed)
    layers = layers_needed(parts.train)
    if stage.start:
        tokenizer, model = starting.grown_model(stage.start, vocabulary, labels, layers, recipe.config)
    else:
        vectors = material.lexicon.built.vectors
        tokenizer, model = starting.new_model(
            vocabulary, labels, layers, vectors, all_texts, recipe, stage.seed
        )
    model.config.update({CONFIG_KEY: parts.split._asdict() if parts.split else None})
    pipeline = starting.pipeline_on(arguments.device, model, tokenizer)
    start_weights = _weights_to_blend(model, stage)
    trainee, update_model = starting.split_off_trainee(model, vocabulary)
    _freeze(model, trainee, vocabulary, recipe, arguments.bf16)

    def score_dev() -> Scores:
        update_model()
        return score_on(parts.dev, pipeline)

    shows_inner = model.config.entity_layers == 1 or all_nest(stage.teachers)
    own, others = (
        segments(parts.train, recipe.segment_length),
        segments(taught, recipe.segment_length, shows_inner),
    )
    examples, pool = make_examples(own, others, recipe)
    hint_share = recipe.hint_share if model.config.use_word_sets else 0
    collator = Collator(pool, tokenizer, parts.train, model.config, hint_share, stage.seed)
    head_start = 0.0 if recipe.patience else parts.head_start
    trainer = RecipeTrainer(trainee, arguments, recipe, examples, collator, score_dev, head_start)
    checkpoint = last_checkpoint(stage.folder)
    processes.wait_for_all()
    with core_for_each_direction(trainee, arguments):
        trainer.train(checkpoint)
    if not all(weight.isfinite().all() for weight in trainee.parameters()):
        raise InputError(
            f"Training diverged at the learning rate {arguments.learning_rate:g}. "
            f"Delete {stage.folder.parent}, and train with a lower one: --set learning_rate=VALUE."
        )
    if material.lexicon.later_terms:
        tokenizer.add_words(material.lexicon.later_terms)
    scores = score_dev()
    if start_weights:
        for name, weight in model.state_dict().items():
            if weight.is_floating_point():
                weight.lerp_(start_weights[name], recipe.start_share)
        blended = score_on(parts.dev, pipeline)
        scores = blended if blended["f1"] + parts.slack >= scores["f1"] else score_dev()
    processes.wait_for_all()
    return Fitted(pipeline, scores, round(trainer.state.epoch))


def _weights_to_blend(model: starting.Model, stage: Stage) -> dict[str, torch.Tensor]:
    """A little data leads a model too far, and one part of the way back is better than either end.

    That does not hold where a label or a layer is new, since the start knows nothing of it.
    """
    if not stage.start or not stage.recipe.start_share:
        return {}
    old = stage.start.pipeline.model
    if set(model.crf.labels) - set(old.crf.labels) or len(model.crfs) > len(old.crfs):
        return {}
    return {name: weight.clone() for name, weight in model.state_dict().items()}


def _freeze(
    model: starting.Model, trainee: starting.Model, vocabulary: Vocabulary, recipe: Recipe, bfloat16: bool
) -> None:
    if recipe.freeze_vectors:
        for name, table in trainee.embeddings.tables.items():
            freeze_rows(table, starting.own_rows(model, name, vocabulary))
    if recipe.freeze_encoder and model.bert and trainee.bert:
        trainee.bert = FrozenBert(trainee.bert, torch.bfloat16 if bfloat16 else torch.float32)
        model.bert = FrozenBert(model.bert, torch.float32)
