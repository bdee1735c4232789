"""Parts of a model that training leaves as they are."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from modeling_softlexicon.bert_features import BertFeatures, Reader

CACHED_CHARACTERS = 1_000_000  # of a frozen encoder's features: 1.5 GB for BERT in bfloat16


def freeze_rows(table: nn.Embedding, rows: range) -> None:
    """Keep some vectors as they are. The shared ones in the same table still learn."""

    def clear(parameter: Tensor) -> None:
        if parameter.grad is not None:
            parameter.grad[rows.start : rows.stop] = 0

    table.weight.register_post_accumulate_grad_hook(clear)


class FrozenBert(BertFeatures):
    """Stands in for an encoder, under the same weight names. It learns nothing, and reads each text once."""

    def __init__(self, bert: BertFeatures, dtype: torch.dtype) -> None:
        nn.Module.__init__(self)
        self.model, self.size, self.capacity = bert.model.requires_grad_(False), bert.size, bert.capacity
        self.register_buffer("token_ids", bert.token_ids)
        self.cache: dict[tuple[int, ...], Tensor] = {}
        self.cached_dtype, self.room = dtype, CACHED_CHARACTERS

    @torch.no_grad()
    def forward(self, input_ids: Tensor, lengths: Tensor, reader: Reader | None = None) -> Tensor:
        self.eval()
        keys = [tuple(ids[:length]) for ids, length in zip(input_ids.tolist(), lengths.tolist(), strict=True)]
        fresh = {}
        if rows := [row for row, key in enumerate(keys) if key not in self.cache]:
            vectors = super().forward(input_ids[rows], lengths[rows], reader).to(self.cached_dtype)
            for row, values in zip(rows, vectors, strict=True):
                fresh[keys[row]] = values[: len(keys[row])].clone()
            self.room -= sum(map(len, fresh))
            if self.room >= 0:
                self.cache.update(fresh)
        return pad_sequence([fresh[key] if key in fresh else self.cache[key] for key in keys], True)
