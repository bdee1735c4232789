"""From examples to the batches that the model trains on."""

import random
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from datasets_scripts.records import Record
from softlexicon.checkpoints.loading import LexiconTokenizer, SoftLexiconConfig
from softlexicon.training.examples import Segment
from softlexicon.training.hints import Hints
from softlexicon.training.nesting import nesting_pairs
from softlexicon.training.targets import Targets

HINT_LEXICONS = 3


class Collator:
    """Tokenizes each batch as it is needed, `hint_share` of them with `Hints` from the `records`.

    All chance comes from torch, whose state a resumed run restores.
    """

    def __init__(
        self,
        pool: list[Segment],
        tokenizer: LexiconTokenizer,
        records: Sequence[Record],
        config: SoftLexiconConfig,
        hint_share: float,
        seed: int,
    ) -> None:
        # Not named `tokenizer`: `Trainer` would save that beside the trainee, which is no whole model.
        self.plain, self.pool, self.hint_share = tokenizer, pool, hint_share
        self.targets = Targets(config, nesting_pairs(records))
        chance = random.Random(seed)
        self.hints = [Hints(tokenizer, records, chance) for _ in range(HINT_LEXICONS if hint_share else 0)]

    def __call__(self, examples: Sequence[Mapping[str, int]]) -> dict[str, Tensor]:
        hint_draw, *draws = torch.rand(len(examples) + 1).tolist()
        numbers = [
            example["first"] + int(draw * (example["after"] - example["first"]))
            for example, draw in zip(examples, draws, strict=True)
        ]
        is_hinted = hint_draw < self.hint_share
        hints = self.hints[int(hint_draw / self.hint_share * len(self.hints))] if is_hinted else None
        return self.batch([self.pool[number] for number in numbers], hints) | {
            "segments": torch.tensor(numbers)
        }

    def batch(self, segments: list[Segment], hints: Hints | None = None) -> dict[str, Tensor]:
        if hints:
            segments = [each._replace(spans=hints.relabel(each.text, each.spans)) for each in segments]
        arrays = (hints.tokenizer if hints else self.plain).batch([segment.text for segment in segments])
        arrays |= self.targets(segments, arrays["input_ids"].shape[1])
        return {name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}
