"""A character's input: its own vector, its bigram's, its four word sets and its word's."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from .configuration_softlexicon import SoftLexiconConfig
from .embedding_kernels import Tables

PLANE = 0x10000  # characters below this have a place in a lookup table
SHARED_BIGRAM, SHARED_WORD = 0, 1  # the rows that stand for whatever has no vector of its own


class LexiconEmbeddings(nn.Module):
    """An unknown character is the zero vector. Spare rows start there, so later training can move them."""

    character_rows: Tensor

    def __init__(self, config: SoftLexiconConfig) -> None:
        super().__init__()
        self.config = config
        has_segments = config.segment_words != "none"
        self.register_buffer("character_rows", torch.zeros(PLANE, dtype=torch.int32))
        self.tables: Any = nn.ModuleDict()
        if config.use_characters or config.segment_words == "fused":
            self.tables["characters"] = nn.Embedding(config.character_rows, config.character_size)
        if config.use_bigrams:
            self.tables["bigrams"] = nn.Embedding(config.bigram_rows, config.bigram_size)
        if config.use_word_sets or has_segments:
            self.tables["words"] = nn.Embedding(config.word_rows, config.word_size)
        self.size = (
            config.use_characters * config.character_size
            + config.use_bigrams * config.bigram_size
            + (4 * config.use_word_sets + has_segments) * config.word_size
        )

    @torch.no_grad()
    def start(self, character_rows: np.ndarray) -> None:
        """Take the tokenizer's character rows, and zero the vectors that must mean nothing until trained."""
        self.character_rows.copy_(torch.as_tensor(character_rows))
        if "characters" in self.tables:
            self.tables["characters"].weight[: self.config.spare_character_rows] = 0
        if "words" in self.tables:
            self.tables["words"].weight[: self.config.first_word_row] = 0

    def forward(self, input_ids: Tensor, features: dict[str, Tensor]) -> list[Tensor]:
        """Give the parts of the input, each [rows, width, size]."""
        parts = []
        if self.config.use_characters:
            parts.append(self._characters(input_ids))
        if self.config.use_bigrams:
            ids = self._forget(features["bigram_ids"], SHARED_BIGRAM + 1, SHARED_BIGRAM)
            parts.append(self._look_up("bigrams", ids))
        if self.config.use_word_sets:
            parts.append(self._word_sets(features, *input_ids.shape))
        if self.config.segment_words != "none":
            parts.append(self._segment_words(input_ids, features))
        return parts

    def as_arrays(self) -> Tables:
        """The same weights, not copied, for the compiled twin."""
        vectors = {name: table.weight.detach().numpy() for name, table in self.tables.items()}
        return Tables(vectors, self.character_rows.numpy(), self.config.spare_character_rows)

    def _look_up(self, table: str, ids: Tensor) -> Tensor:
        # On a CPU the gradient of `index_select` is several times faster than that of `embedding`.
        return self.tables[table].weight.index_select(0, ids.flatten()).view(*ids.shape, -1)

    def _forget(self, ids: Tensor, first_own_row: int, shared_row: int) -> Tensor:
        if not self.training:
            return ids
        dropped = torch.rand(ids.shape, device=ids.device) < self.config.word_dropout
        return ids.masked_fill(dropped & (ids >= first_own_row), shared_row)

    def _characters(self, input_ids: Tensor) -> Tensor:
        listed = self.character_rows[input_ids & (PLANE - 1)]
        rows = torch.where(input_ids < PLANE, listed, input_ids.fmod(self.config.spare_character_rows))
        vectors = self._look_up("characters", rows)
        if self.training:
            vectors = vectors * (torch.rand_like(vectors[..., :1]) >= self.config.character_dropout)
        return vectors

    def _word_sets(self, features: dict[str, Tensor], rows: int, width: int) -> Tensor:
        table = self.tables["words"].weight
        ids = self._forget(features["set_word_ids"], self.config.first_word_row, SHARED_WORD).flatten()
        weights = features["set_weights"].flatten().to(table.dtype)
        # Padding entries weigh nothing; they join their row's last set, which keeps the slots sorted.
        slots = (
            features["set_slots"].cummax(1).values
            + 4 * width * torch.arange(rows, device=ids.device)[:, None]
        )
        sizes = torch.bincount(slots.flatten(), minlength=4 * rows * width)
        sets = _PooledSets.apply(table, ids, weights, slots.flatten(), sizes.cumsum(0) - sizes)
        return sets.view(rows, width, -1)

    def _segment_words(self, input_ids: Tensor, features: dict[str, Tensor]) -> Tensor:
        ids = self._forget(features["segment_ids"], self.config.first_word_row, SHARED_WORD)
        words = self._look_up("words", ids)
        if self.config.segment_words == "words":
            return words
        characters = self._characters(input_ids).flatten(0, 1)
        is_padding = features["attention_mask"] == 0
        owners = (features["segment_starts"].bool() | is_padding).flatten().cumsum(0) - 1
        means = characters.new_zeros(characters.shape).scatter_reduce(
            0, owners[:, None].expand_as(characters), characters, "mean", include_self=False
        )
        return torch.where(
            (ids == SHARED_WORD)[..., None], means.index_select(0, owners).view_as(words), words
        )


class _PooledSets(torch.autograd.Function):
    """`embedding_bag`, with a gradient that skips the sort that torch's own does."""

    @staticmethod
    def forward(
        context: Any, table: Tensor, ids: Tensor, weights: Tensor, slots: Tensor, offsets: Tensor
    ) -> Tensor:
        context.save_for_backward(table, ids, weights, slots)
        return embedding_bag(ids, table.detach(), offsets, mode="sum", per_sample_weights=weights)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        table, ids, weights, slots = context.saved_tensors
        gradient = torch.zeros_like(table).index_add_(
            0, ids, upstream.index_select(0, slots) * weights[:, None]
        )
        return gradient, None, None, None, None
