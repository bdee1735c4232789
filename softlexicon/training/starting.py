"""The tokenizer and the model that training starts from: new ones, or grown from a checkpoint."""

import copy
import logging
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

import torch

from datasets_scripts.errors import InputError
from modeling_softlexicon.configuration_softlexicon import FORMAT_VERSION
from modeling_softlexicon.modeling_softlexicon import VECTOR_DEVIATION
from modeling_softlexicon.tags import tag_names
from softlexicon.checkpoints.loading import (
    LexiconTokenizer,
    SoftLexiconConfig,
    SoftLexiconForTokenClassification,
    SoftLexiconPipeline,
)
from softlexicon.lexicons.vector_files import Vectors
from softlexicon.lexicons.vectors import SIZE_SETTINGS, Repeatable, match_rows, train_vectors
from softlexicon.training.further import Start
from softlexicon.training.recipes import Recipe
from tokenization_lexicon.vocabulary import Vocabulary
from tokenization_lexicon.word_sets import SHARED_ROW

logger = logging.getLogger(__name__)

Model = SoftLexiconForTokenClassification
# These change no weight's shape, or only the output layer's.
TUNABLE = {
    "dropout",
    "convolution_dropout",
    "character_dropout",
    "word_dropout",
    "window_length",
    "entity_layers",
}


def pipeline_on(device: torch.device, model: Model, tokenizer: LexiconTokenizer) -> SoftLexiconPipeline:
    """Under `torchrun` a pipeline ignores `device`, and stays where its model is."""
    return SoftLexiconPipeline(model=model.to(device), tokenizer=tokenizer, device=device)


def untrained_model(
    vocabulary: Vocabulary, labels: list[str], layers: int, recipe: Recipe, sizes: Mapping[str, int]
) -> tuple[LexiconTokenizer, Model]:
    settings = {"entity_layers": layers, **recipe.config, **sizes}
    segmented = SoftLexiconConfig(**settings).segment_words != "none"
    tokenizer = LexiconTokenizer(
        vocabulary=vocabulary, count_exponent=recipe.count_exponent, segmented=segmented
    )
    return tokenizer, Model.from_tokenizer(tokenizer, tag_names(labels), bert=recipe.encoder, **settings)


def new_model(
    vocabulary: Vocabulary,
    labels: list[str],
    layers: int,
    given: Mapping[str, Vectors],
    texts: Iterable[str],
    recipe: Recipe,
    seed: int,
) -> tuple[LexiconTokenizer, Model]:
    """Start each table from the `given` vectors, which set its size, or else from word2vec on `texts`."""
    sizes = {SIZE_SETTINGS[table]: vectors.values.shape[1] for table, vectors in given.items()}
    tokenizer, model = untrained_model(vocabulary, labels, layers, recipe, sizes)
    if model.config.entity_layers > 1:
        logger.info(f"The entities nest, so the model has {model.config.entity_layers} layers of them.")
    names, tables, starts = vocabulary.row_names(), model.embeddings.tables, dict(given)
    if recipe.pretrain_vectors:
        lacking = {
            table: embedding.embedding_dim for table, embedding in tables.items() if table not in given
        }
        starts |= train_vectors(lacking, texts, vocabulary, recipe.vector_epochs, seed)
    for table, embedding in tables.items():
        needed = own_rows(model, table, vocabulary)
        embedding.weight.data[needed.stop :] = 0  # training never reaches these, so they must hold no noise
        if table not in starts:
            continue
        size = embedding.embedding_dim
        rows, values = match_rows(names[table], starts[table])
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
    start: Start, vocabulary: Vocabulary, labels: list[str], layers: int, settings: dict[str, object]
) -> tuple[LexiconTokenizer, Model]:
    """Carry a pipeline's weights over to a larger vocabulary. A new item starts as what stood for it."""
    old = start.pipeline
    for name in settings.keys() - TUNABLE:
        if settings[name] != getattr(old.model.config, name):
            raise InputError(f"{name} belongs to the model that training starts from, and cannot change.")
    tokenizer = copy.copy(old.tokenizer)
    tokenizer.vocabulary = vocabulary
    config = copy.deepcopy(old.model.config)
    config.update(settings | vocabulary.layout() | {"id2label": dict(enumerate(tag_names(labels)))})
    config.update(
        {"format_version": FORMAT_VERSION, "renders_text": True, "entity_layers": len(old.model.crfs)}
    )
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
    if isinstance(chosen := settings.get("entity_layers"), int):
        layers = chosen
    elif start.is_comparable:
        layers = max(layers, config.entity_layers)
    if labels != sorted(model.crf.labels) or layers != config.entity_layers:
        model.relabel(labels, layers)
        _lend(old.model, model, start.likes)
    return tokenizer, model


def _lend(old: Model, model: Model, likes: Mapping[str, str]) -> None:
    """Give each new label the outputs of the old one that it is like. The CRF soon learns its moves."""
    lent = {
        state: old_state
        for label, like in likes.items()
        for state, old_state in zip(
            *(tag_names([name], old.crf.scheme) for name in (label, like)), strict=True
        )
    }
    size, old_size = len(model.crf.states), len(old.crf.states)
    for layer in range(len(model.crfs)):
        rows = [layer * size + model.crf.states.index(state) for state in lent]
        first = min(layer, len(old.crfs) - 1) * old_size
        old_rows = [first + old.crf.states.index(state) for state in lent.values()]
        model.classifier.weight[rows] = old.classifier.weight[old_rows]
        model.classifier.bias[rows] = old.classifier.bias[old_rows]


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


def chained(*sources: Iterable[str]) -> Repeatable[str]:
    return Repeatable(lambda: chain(*sources))
