"""Presets, and the sorting of settings into those of the config, the `Trainer` and the recipe."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from types import UnionType
from typing import Any

from transformers import TrainingArguments

from datasets_scripts.errors import InputError
from modeling_softlexicon.configuration_softlexicon import SoftLexiconConfig

DEFAULT_ENCODER = "google-bert/bert-base-chinese"
MAX_EPOCHS = 100  # however few the examples

WHOLE, NUMBER = "a whole number", "a number such as 0.5"
# For a setting's annotation, the types that it takes and their name.
SCALARS: dict[object, tuple[type | UnionType, str]] = {
    bool: (bool, "true or false"),
    int: (int, WHOLE),
    int | None: (int | None, WHOLE),
    float: (float | int, NUMBER),
    float | None: (float | int | None, NUMBER),
}


@dataclass
class Recipe:
    """How to train, beyond the config and `TrainingArguments`. docs/training.md explains each value."""

    encoder: str | None = None
    encoder_learning_rate: float = 6e-5
    freeze_encoder: bool = False
    count_exponent: float = 0.5
    pretrain_vectors: bool = True
    vector_epochs: int = 10
    freeze_vectors: bool = False
    segment_length: int = 128
    dev_share: float = 0.1
    epochs: int = 32
    min_steps: int = 1000
    epoch_decay: float | None = None
    patience: int | None = None
    adversarial_push: float = 0.3
    hint_share: float = 0.1
    teacher_share: float = 1.0
    taught_characters: int = 5_000_000
    keep_better_start: bool = True
    start_share: float = 0.4
    config: dict[str, Any] = field(default_factory=dict)
    arguments: dict[str, Any] = field(default_factory=dict)

    def epochs_for(self, steps_per_epoch: int) -> float:
        needed = min(math.ceil(self.min_steps / steps_per_epoch), MAX_EPOCHS)
        return self.arguments.get("num_train_epochs", max(self.epochs, needed))


DEFAULT = {
    "learning_rate": 4e-3,
    "per_device_train_batch_size": 32,
    "warmup_steps": 0.03,
    "max_grad_norm": 5.0,
}
FURTHER = {"learning_rate": 3e-3, "per_device_train_batch_size": 16, "epochs": 15, "min_steps": 120}
NEW_LABEL_SET = {"learning_rate": 6e-3, "dropout": 0.35, "hint_share": 0.05, "min_steps": 180}
FROM_LISTS = {"epochs": 8, "min_steps": 400, "taught_characters": 2_000_000}
PAPER = {"count_exponent": 1.0, "use_bigrams": False, "min_steps": 0, "hint_share": 0.0, "warmup_steps": 0}
PAPER |= {"character_dropout": 0.0, "word_dropout": 0.0, "patience": 5, "adversarial_push": 0.0}
SURGICAL_TERMS = PAPER | {"character_size": 50, "bigram_size": 50, "word_size": 50, "lstm_size": 200}
SURGICAL_TERMS |= {"dropout": 0.5, "learning_rate": 0.005, "epoch_decay": 0.05, "epochs": 100}
SURGICAL_TERMS |= {"per_device_train_batch_size": 10}
SELF_ATTENTION = PAPER | {
    "use_word_sets": False,
    "character_size": 100,
    "word_size": 100,
    "crf_scheme": "BIO",
}
SELF_ATTENTION |= {"attention_size": 100, "attention_heads": 100, "dropout": 0.3, "learning_rate": 0.01}
SELF_ATTENTION |= {"epoch_decay": 0.0, "epochs": 30, "per_device_train_batch_size": 16}
FUSED = {"use_characters": False, "segment_words": "fused"}

PRESETS: dict[str, Mapping[str, object]] = {
    "default": {},
    "fast": {"sequence_encoder": "convolutions", "dropout": 0.2, "learning_rate": 3e-3},
    "bert": {"encoder": DEFAULT_ENCODER, "learning_rate": 1.5e-3, "epochs": 5, "min_steps": 300}
    | {"per_device_train_batch_size": 12, "warmup_steps": 0.06, "dropout": 0.3}
    | {"segment_length": 192, "window_length": 192, "adversarial_push": 0.0, "hint_share": 0.15}
    | {
        "character_size": 64,
        "bigram_size": 32,
        "word_size": 24,
        "character_dropout": 0.05,
        "word_dropout": 0.2,
    },
    "ssbc": SURGICAL_TERMS,
    "bichar-ssbc": SURGICAL_TERMS | {"use_bigrams": True},
    "bert-ssbc": SURGICAL_TERMS | {"encoder": DEFAULT_ENCODER},
    "bert-bilstm-crf": SURGICAL_TERMS
    | {"encoder": DEFAULT_ENCODER, "use_characters": False, "use_word_sets": False},
    "mhsa-bilstm-crf": SELF_ATTENTION | FUSED | {"sequence_encoder": "parallel"},
    "bilstm-crf": SELF_ATTENTION,
}


def make_recipe(preset: str, settings: Mapping[str, object], purpose: Mapping[str, object] = {}) -> Recipe:
    """`settings` are the user's. They win over the preset, and that over the values for the `purpose`."""
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Use one of {', '.join(PRESETS)}.")
    recipe = Recipe()
    owners = (
        {item.name: recipe.arguments for item in fields(TrainingArguments) if item.name != "output_dir"}
        | dict.fromkeys(SoftLexiconConfig.__annotations__, recipe.config)
        | {item.name: vars(recipe) for item in fields(Recipe) if item.name not in ("config", "arguments")}
    )
    kinds = (
        SoftLexiconConfig.__annotations__
        | Recipe.__annotations__
        | {item.name: item.type for item in fields(TrainingArguments)}
    )
    if "epochs" in settings:  # the user's number is exact
        settings = {"min_steps": 0, **settings}
    for name, value in {**DEFAULT, **purpose, **PRESETS[preset], **settings}.items():
        if name not in owners:
            near = get_close_matches(name, owners, 1)
            raise InputError(f"There is no setting {name!r}." + (f" Did you mean {near[0]}?" if near else ""))
        types, wanted = SCALARS.get(kinds[name], (object, ""))
        if not isinstance(value, types):
            raise InputError(f"{name} is {value!r}; it must be {wanted}.")
        owners[name][name] = value
    if recipe.arguments.get("label_smoothing_factor"):
        raise InputError("label_smoothing_factor does not apply to a CRF. Leave it out.")
    if recipe.epochs < 1 or not 0 < recipe.dev_share < 1 or recipe.segment_length < 1:
        raise InputError("epochs and segment_length must be at least 1, and dev_share between 0 and 1.")
    if not 0 <= recipe.start_share < 1:
        raise InputError("start_share must be at least 0 and less than 1.")
    return recipe


def purpose_of(is_further: bool, has_new_label_set: bool, is_from_lists: bool) -> dict[str, object]:
    """The values that differ from those of a training from scratch."""
    cases = (is_further, FURTHER), (has_new_label_set, NEW_LABEL_SET), (is_from_lists, FROM_LISTS)
    return {name: value for applies, values in cases if applies for name, value in values.items()}
