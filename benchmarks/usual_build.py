"""SoftLexicon as it is usually built, to measure against.

A prefix dictionary, padded word sets, a packed LSTM, pytorch-crf and length-sorted batches. It has our sizes,
lexicon and windows, and is spared the entity scores that pytorch-crf cannot give.
"""

import random
from functools import partial
from typing import Any

import numpy as np
import torch
import torchcrf
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from modeling_softlexicon.sentences import sentence_ends
from modeling_softlexicon.tags import Span, tag_names, tags_to_spans
from modeling_softlexicon.windows import cut
from tokenization_lexicon.folding import fold_text

Features = tuple[list[int], list[int], np.ndarray, np.ndarray]  # characters, bigrams, word ids, weights


class UsualBuild(nn.Module):
    def __init__(self, vocabulary: Any, config: Any) -> None:
        super().__init__()
        self.window_length = config.window_length
        self.tags = tag_names(config.entity_labels, "BMES")
        self.character_ids = {character: row for row, character in enumerate(vocabulary.characters, 1)}
        self.bigram_ids = {bigram: row for row, bigram in enumerate(vocabulary.bigrams, 1)}
        words = list(map(fold_text, vocabulary.lexicon.words))
        self.prefixes: dict[str, Any] = {word[:end]: None for word in words for end in range(1, len(word))}
        entries = zip(vocabulary.rows.tolist(), np.sqrt(1 + vocabulary.counts).tolist(), strict=True)
        self.prefixes.update(zip(words, entries, strict=True))

        self.characters = nn.Embedding(len(self.character_ids) + 1, config.character_size)
        self.bigrams = nn.Embedding(config.bigram_rows, config.bigram_size)
        self.words = nn.Embedding(config.word_rows, config.word_size)
        self.dropout = nn.Dropout(config.dropout)
        size = config.character_size + config.bigram_size + 4 * config.word_size
        self.lstm = nn.LSTM(size, config.lstm_size, bidirectional=True, batch_first=True)
        self.output = nn.Linear(2 * config.lstm_size, len(self.tags))
        self.crf = torchcrf.CRF(len(self.tags), batch_first=True)

    def features(self, text: str) -> Features:
        text = fold_text(text)
        sets: list[list[tuple[int, float]]] = [[] for _ in range(4 * len(text))]
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                if text[start:end] not in self.prefixes:
                    break
                if (entry := self.prefixes[text[start:end]]) is None:
                    continue
                if end - start == 1:
                    sets[4 * start + 3].append(entry)
                    continue
                sets[4 * start].append(entry)
                sets[4 * end - 2].append(entry)
                for middle in range(start + 1, end - 1):
                    sets[4 * middle + 1].append(entry)
        depth = max(1, *map(len, sets))
        sets = [(entries or [(0, 1.0)]) + [(0, 0.0)] * (depth - max(len(entries), 1)) for entries in sets]
        padded = np.array([value for entries in sets for entry in entries for value in entry], np.float32)
        ids, weights = np.moveaxis(padded.reshape(len(text), 4, depth, 2), 3, 0)
        characters = [self.character_ids.get(character, 0) for character in text]
        bigrams = [self.bigram_ids.get(text[start : start + 2], 0) for start in range(len(text))]
        return characters, bigrams, ids, 4 * weights / weights.sum((1, 2), keepdims=True)

    def forward(self, batch: list[Features]) -> tuple[Tensor, Tensor]:
        lengths = torch.tensor([len(item[0]) for item in batch])
        shape = len(batch), int(lengths.max()), 4, max(item[2].shape[2] for item in batch)
        characters, bigrams = np.zeros((2, *shape[:2]), np.int64)
        ids, weights = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for row, item in enumerate(batch):
            length, _, depth = item[2].shape
            characters[row, :length], bigrams[row, :length] = item[:2]
            ids[row, :length, :, :depth], weights[row, :length, :, :depth] = item[2:]
        tensor = partial(torch.as_tensor, device=self.output.weight.device)
        sets = (self.words(tensor(ids)) * tensor(weights)[..., None]).sum(3).flatten(2)
        parts = [self.characters(tensor(characters)), self.bigrams(tensor(bigrams)), sets]
        packed = pack_padded_sequence(self.dropout(torch.cat(parts, 2)), lengths, True, enforce_sorted=False)
        hidden, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        return self.output(self.dropout(hidden)), tensor(torch.arange(shape[1]) < lengths[:, None])

    def train_epoch(self, examples: list[tuple[Features, list[int]]], batch_size: int = 32) -> None:
        self.train()
        optimizer = torch.optim.AdamW(self.parameters(), 4e-3, fused=True)
        examples = sorted(examples, key=lambda example: len(example[1]))
        batches = [examples[first : first + batch_size] for first in range(0, len(examples), batch_size)]
        random.Random(0).shuffle(batches)
        for batch in batches:
            emissions, mask = self([features for features, _ in batch])
            tags = nn.utils.rnn.pad_sequence([torch.tensor(tags) for _, tags in batch], batch_first=True)
            (-self.crf(emissions, tags.to(mask.device), mask, reduction="mean")).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 5.0)
            optimizer.step()
            optimizer.zero_grad()

    @torch.inference_mode()
    def tag(self, texts: list[str], batch_size: int = 64) -> list[list[Span]]:
        self.eval()
        pieces = [
            (number, window.core_start, text[window.core_start : window.core_end])
            for number, text in enumerate(texts)
            for window in cut(len(text), self.window_length, sentence_ends(text))
        ]
        pieces.sort(key=lambda piece: len(piece[2]))
        results: list[list[Span]] = [[] for _ in texts]
        for first in range(0, len(pieces), batch_size):
            batch = pieces[first : first + batch_size]
            paths = self.crf.decode(*self([self.features(text) for *_, text in batch]))
            for (number, offset, _), path in zip(batch, paths, strict=True):
                spans, _ = tags_to_spans(self.tags[state] for state in path)
                results[number] += [(offset + start, offset + end, label) for start, end, label in spans]
        return list(map(sorted, results))
