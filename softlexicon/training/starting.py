"""The tokenizer and the model that training starts from: new ones, or grown from a checkpoint."""

import copy
import logging
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import torch

from datasets_scripts.errors import InputError
from modeling_softlexicon.modeling_softlexicon import VECTOR_DEVIATION
from modeling_softlexicon.tags import tag_names
from softlexicon.checkpoints.loading import (
    LexiconTokenizer,
    SoftLexiconConfig,
    SoftLexiconForTokenClassification,
)
from softlexicon.lexicons.building import BuiltLexicon
from softlexicon.lexicons.vectors import SIZE_SETTINGS, Repeatable, Vectors, match_rows, train_vectors
from softlexicon.training.recipes import Recipe
from tokenization_lexicon.vocabulary import Vocabulary
from tokenization_lexicon.word_sets import SHARED_ROW

logger = logging.getLogger(__name__)

Model = SoftLexiconForTokenClassification
TUNABLE = {"dropout", "character_dropout", "word_dropout", "window_length"}  # these change no weight's shape


def grow_vocabulary(
    start: BuiltLexicon, texts: Iterable[str], unlabeled: Iterable[str], terms: list, labels: list[str]
) -> Vocabulary:
    """Count the unlabelled text, then the training texts, so that the words that training sees come first."""
    keys = {table: vectors.keys for table, vectors in start.vectors.items()}
    characters = [key for key in keys.get("characters", ()) if len(key) == 1]
    return start.vocabulary.extended(unlabeled, terms, labels, keys.get("words", ()), characters).extended(
        texts
    )


def new_model(
    vocabulary: Vocabulary,
    labels: list[str],
    given: dict[str, Vectors],
    texts: Iterable[str],
    recipe: Recipe,
    seed: int,
) -> tuple[LexiconTokenizer, Model]:
    """Start each table from the `given` vectors, which set its size, or else from word2vec on `texts`."""
    settings = recipe.config | {
        SIZE_SETTINGS[table]: vectors.values.shape[1] for table, vectors in given.items()
    }
    segmented = SoftLexiconConfig(**settings).segment_words != "none"
    tokenizer = LexiconTokenizer(
        vocabulary=vocabulary, count_exponent=recipe.count_exponent, segmented=segmented
    )
    model = Model.from_tokenizer(tokenizer, tag_names(labels), bert=recipe.encoder, **settings)
    names = vocabulary.row_names()
    for table, embedding in model.embeddings.tables.items():
        needed = own_rows(model, table, vocabulary)
        embedding.weight.data[needed.stop :] = 0  # training never reaches these, so they must hold no noise
        if table not in given and not recipe.pretrain_vectors:
            continue
        size = embedding.embedding_dim
        vectors = given.get(table) or train_vectors(
            table, texts, vocabulary, size, recipe.vector_epochs, seed
        )
        rows, values = match_rows(names[table], vectors)
        covered = ((rows >= needed.start) & (rows < needed.stop)).sum()
        logger.info(f"Starting vectors cover {covered:,} of {len(needed):,} {table}, in {size} dimensions.")
        if len(rows) > 1:
            embedding.weight.data.zero_()
            centred = torch.from_numpy(values - values.mean(0))
            embedding.weight.data[rows] = centred * (VECTOR_DEVIATION / centred.std().clamp(min=1e-9))
    return tokenizer, model


def own_rows(model: Model, table: str, vocabulary: Vocabulary) -> range:
    """The rows that training can reach and that stand for one item each."""
    config = model.config
    return {
        "characters": range(config.spare_character_rows, config.character_rows),
        "bigrams": range(1, config.bigram_rows),
        "words": range(config.first_word_row, config.word_rows - vocabulary.idle_words),
    }[table]


@torch.no_grad()
def grown_model(
    old: Any, vocabulary: Vocabulary, labels: list[str], settings: dict[str, Any]
) -> tuple[LexiconTokenizer, Model]:
    """Carry a pipeline's weights over to a larger vocabulary. A new item starts as what stood for it."""
    for name in settings.keys() - TUNABLE:
        if settings[name] != getattr(old.model.config, name):
            raise InputError(f"{name} belongs to the model that training starts from, and cannot change.")
    tokenizer = copy.copy(old.tokenizer)
    tokenizer.vocabulary = vocabulary
    config = copy.deepcopy(old.model.config)
    config.update(settings | vocabulary.layout() | {"id2label": dict(enumerate(tag_names(labels)))})
    weights, old_vocabulary = old.model.state_dict(), old.tokenizer.vocabulary
    old_names, names = old_vocabulary.row_names(), vocabulary.row_names()
    for table, embedding in old.model.embeddings.tables.items():
        old_rows = {name: row for row, name in enumerate(old_names[table])}
        if table == "characters":
            old_rows |= dict(
                zip(map(chr, range(0x10000)), old_vocabulary.character_rows().tolist(), strict=True)
            )
        rows = [old_rows[name] if name in old_rows else old_rows["SHARED"] for name in names[table]]
        weights[f"embeddings.tables.{table}.weight"] = embedding.weight[rows]
    weights["embeddings.character_rows"] = torch.from_numpy(vocabulary.character_rows())
    model = Model(config)
    model.load_state_dict(weights)
    if labels != sorted(model.crf.labels):
        model.relabel(labels)
    return tokenizer, model


def split_off_trainee(model: Model, vocabulary: Vocabulary) -> tuple[Model, Callable[[], None]]:
    """Give a copy to train, and a function that brings `model` up to date with it.

    The copy lacks the word rows that no example uses, so a huge lexicon slows no step.
    """
    trainee, tables = copy.deepcopy(model), model.embeddings.tables
    if "words" in tables:
        used = trainee.config.word_rows = model.config.word_rows - vocabulary.idle_words
        vectors = tables["words"].weight.data
        trainee.embeddings.tables["words"] = torch.nn.Embedding.from_pretrained(
            vectors[:used].clone(), freeze=False
        )
        without_vector = used + (~vectors[used:].any(1)).nonzero()[:, 0]

    @torch.no_grad()
    def update_model() -> None:
        targets = model.state_dict()
        for name, weight in trainee.state_dict().items():
            targets[name][: len(weight)] = weight
        if "words" in tables:
            vectors[without_vector] = vectors[SHARED_ROW].clone()

    return trainee, update_model


def chained(*sources: Iterable[str]) -> Repeatable:
    return Repeatable(lambda: chain(*sources))
