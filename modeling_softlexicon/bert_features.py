"""A pretrained encoder's vector for each character, for texts of any length."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerBase

from .crf_recursions import length_mask
from .embeddings import PLANE
from .encoders import ByteDropout
from .windows import cut

WINDOWS_AT_ONCE = 32

Reader = Callable[[Tensor, Tensor], Tensor]


class BertFeatures(nn.Module):
    """Looks up the encoder's ids character by character: its own tokenizer merges and drops characters."""

    token_ids: Tensor  # for each code point of the first plane, then for any other, then [CLS] and [SEP]

    def __init__(self, settings: dict[str, object]) -> None:
        super().__init__()
        config = AutoConfig.for_model(**settings)
        self.model = AutoModel.from_config(config, dtype=torch.get_default_dtype())
        self.model.pooler = None
        for name, module in list(self.model.named_modules()):
            if isinstance(module, nn.Dropout):
                self.model.set_submodule(name, ByteDropout(module.p))
        self.register_buffer("token_ids", torch.zeros(PLANE + 3, dtype=torch.int64))
        self.size = config.hidden_size
        # RoBERTa's kind numbers its positions from after the padding id.
        reserved = getattr(getattr(self.model, "embeddings", None), "padding_idx", -1) + 1
        self.capacity = config.max_position_embeddings - reserved - 2

    def forward(self, input_ids: Tensor, lengths: Tensor, reader: Reader | None = None) -> Tensor:
        """`reader` stands in for `read`, as an exported graph does."""
        reader = reader or self.read
        if input_ids.shape[1] <= self.capacity:
            return reader(input_ids, lengths)
        margin = self.capacity // 8
        windows = [
            (row, window)
            for row, length in enumerate(lengths.tolist())
            for window in cut(
                length, length if length <= self.capacity else self.capacity - 2 * margin, (), margin
            )
        ]
        features = self.token_ids.new_zeros((*input_ids.shape, self.size), dtype=self.model.dtype)
        for first in range(0, len(windows), WINDOWS_AT_ONCE):
            group = windows[first : first + WINDOWS_AT_ONCE]
            pieces = [input_ids[row, window.start : window.end] for row, window in group]
            read = reader(pad_sequence(pieces, True), lengths.new_tensor([len(piece) for piece in pieces]))
            for (row, (start, _, core_start, core_end)), vectors in zip(group, read, strict=True):
                features[row, core_start:core_end] = vectors[core_start - start : core_end - start]
        return features

    def read(self, input_ids: Tensor, lengths: Tensor) -> Tensor:
        """Encode rows that fit the encoder."""
        places = pad(pad(input_ids.clamp(max=PLANE), (1, 0), value=PLANE + 1), (0, 1))
        is_after = ~length_mask(lengths + 1, places.shape[1])
        ids = self.token_ids[places.masked_fill(is_after, PLANE + 2)]
        visible = length_mask(lengths + 2, places.shape[1]).long()
        return self.model(input_ids=ids, attention_mask=visible).last_hidden_state[:, 1:-1]


def character_token_ids(tokenizer: PreTrainedTokenizerBase, variants: str) -> Tensor:
    """Fill `BertFeatures.token_ids` from a tokenizer that has a token for each character."""
    vocabulary, specials = (
        tokenizer.get_vocab(),
        [tokenizer.unk_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id],
    )
    if None in specials or any(tokenizer.tokenize(word) != list(word) for word in ("患者", "手术", "我们")):
        raise ValueError(
            f"{tokenizer.name_or_path} does not have one token for each Chinese character. "
            "Use an encoder that does, such as google-bert/bert-base-chinese."
        )
    ids = [vocabulary.get(chr(code), vocabulary.get(chr(code).lower(), specials[0])) for code in range(PLANE)]
    for character, form in zip(variants[::2], variants[1::2], strict=True):
        ids[ord(character)] = ids[ord(form)]
    return torch.tensor(ids + specials)
