"""How long stages will take, from a few timed steps on this machine."""

import math
import time
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import torch

from softlexicon.lexicons.vectors import passes_over
from softlexicon.training.collating import Collator
from softlexicon.training.examples import segments
from softlexicon.training.fitting import Material, Stage
from softlexicon.training.nesting import layers_needed
from softlexicon.training.starting import untrained_model
from softlexicon.training.trainer import make_arguments, steps_per_epoch
from softlexicon.training.two_cores import core_for_each_direction
from tokenization_lexicon.vocabulary import Vocabulary

TIMED_STEPS = 4
TAGGING_SHARE = 0.3  # of the time to train on the same text
OVERHEAD = 1.3  # for padding, the optimizer and saving
VECTOR_PACE = 8e-6  # seconds a character, in a pass of word2vec for each table


def expected_seconds(material: Material, stages: Sequence[Stage]) -> dict[str, float]:
    """Give the time of each unfinished stage, by its name. This also opens any encoder early."""
    own, dev = (
        sum(len(each["text"]) for each in part) for part in (material.parts.train, material.parts.dev)
    )
    raw = sum(map(len, material.raw_texts))
    paces, seconds = _paces(material, stages), {}
    for stage in stages:
        if stage.model.exists():
            continue
        recipe, pace = stage.recipe, paces[stage.model]
        arguments = make_arguments(recipe, stage.folder, stage.seed)
        taught = min(raw, recipe.taught_characters) if stage.teachers else 0
        in_epoch = own + min(taught, recipe.teacher_share * own)
        examples = len(list(segments(material.parts.train, recipe.segment_length))) * in_epoch / own
        epochs = recipe.epochs_for(steps_per_epoch(math.ceil(examples), arguments))
        training = epochs * pace * (in_epoch / arguments.world_size + TAGGING_SHARE * dev)
        teachers_pace = sum(paces.get(Path(teacher), min(paces.values())) for teacher in stage.teachers)
        teaching = teachers_pace * TAGGING_SHARE * taught / arguments.world_size
        has_vectors = recipe.pretrain_vectors and not stage.start
        vectors = has_vectors * VECTOR_PACE * (own + raw) * passes_over(own + raw, recipe.vector_epochs)
        seconds[stage.folder.name] = OVERHEAD * (training + teaching) + vectors
    return seconds


def _paces(material: Material, stages: Sequence[Stage]) -> dict[Path, float]:
    """Give each model's seconds a character. The small teachers share a recipe, which is timed once."""
    paces: dict[Path, float] = {}
    for _, group in groupby(stages, attrgetter("recipe")):
        alike = list(group)
        pace = _seconds_a_character(material, alike[0])
        paces |= {stage.model: pace for stage in alike}
    return paces


def _seconds_a_character(material: Material, stage: Stage) -> float:
    records, arguments = material.parts.train, make_arguments(stage.recipe, stage.folder, stage.seed)
    pool = sorted(segments(records, stage.recipe.segment_length), key=lambda segment: len(segment.text))
    pool = pool[len(pool) // 2 :][: arguments.train_batch_size]
    vocabulary = Vocabulary().extended(segment.text for segment in pool)
    tokenizer, model = untrained_model(vocabulary, material.labels, layers_needed(records), stage.recipe, {})
    if model.bert and stage.recipe.freeze_encoder:
        model.bert.requires_grad_(False)
    batch = Collator(pool, tokenizer, [], model.config, 0, 0).batch(pool)
    batch = {name: values.to(arguments.device) for name, values in batch.items()}
    model.to(arguments.device).train()

    def step() -> float:
        started = time.perf_counter()
        with torch.autocast(arguments.device.type, torch.bfloat16, arguments.bf16):
            loss = model(**batch).loss
        loss.backward()
        loss.item()  # waits for a GPU
        return time.perf_counter() - started

    with core_for_each_direction(model, arguments):
        quickest = min(step() for _ in range(TIMED_STEPS))  # the first compiles, and any may be held up
    return quickest / sum(len(segment.text) for segment in pool)


def spoken(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:.1f} h"
