"""Splits in which a record's part follows from its own text and the seed, whatever else the data holds."""

import hashlib
import json
import logging
import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

from datasets_scripts.errors import InputError
from datasets_scripts.records import Record

PARTS = ("train", "dev", "test")
CONFIG_KEY = "data_split"

logger = logging.getLogger(__name__)


class Split(NamedTuple):
    """Each text has a place between 0 and 1, and train, dev and test share that range in this order."""

    shares: Sequence[float]
    seed: int

    @classmethod
    def parse(cls, split: str, seed: int) -> Self:
        """Read `8:1:1` as train, dev and test, and `9:1` as train and dev."""
        try:
            ratios = [float(part) for part in split.replace("：", ":").split(":")]
        except ValueError:
            ratios = []
        if len(ratios) not in (2, 3) or not all(0 <= ratio < math.inf for ratio in ratios) or not ratios[0]:
            raise InputError(
                f"{split!r} is not a split. Give the shares of train, dev and test, such as 8:1:1."
            )
        return cls([ratio / sum(ratios) for ratio in [*ratios, 0.0][:3]], seed)

    def __str__(self) -> str:
        return ":".join(f"{10 * share:.10g}" for share in self.shares)

    def holds_out(self, other: "Split") -> bool:
        """Whether all of the other's test part lies outside this one's train part."""
        return self.seed == other.seed and self.shares[0] + other.shares[2] < 1 + 1e-9

    def with_dev(self, share: float) -> "Split":
        """Give a split that has no dev part this share of its train part."""
        train, dev, test = self.shares
        return self if dev else Split([train * (1 - share), train * share, test], self.seed)


def place_of(text: str, seed: int) -> float:
    """White space does not count, so a text keeps its place when a file is saved with other line ends."""
    content = f"{seed}:{''.join(text.split())}".encode(errors="surrogatepass")
    return int.from_bytes(hashlib.sha256(content).digest()[:6]) / 2**48


def split_records(records: Iterable[Record], ratios: Sequence[float], seed: int) -> list[list[Record]]:
    """Deal records into one part a ratio, each in the original order. Sizes follow the ratios on average."""
    if not any(ratios) or not all(0 <= ratio < math.inf for ratio in ratios):
        raise InputError(f"{list(ratios)} is not a split. Give shares from 0 up, such as 8, 1, 1.")
    *bounds, total = accumulate(ratios)
    parts: list[list[Record]] = [[] for _ in ratios]
    for record in records:
        parts[bisect_right(bounds, total * place_of(record["text"], seed))].append(record)
    return parts


def deal(records: Sequence[Record], split: Split) -> dict[str, list[Record]]:
    """Give the parts that have a share. Only train and dev ever make up for one another, never test.

    In a tiny corpus either may come out empty, and then takes the text that lies nearest to it.
    """
    train, dev, test = split_records(records, *split)
    if split.shares[2] and not test:
        raise InputError(
            f"With the seed {split.seed}, none of the {len(records):,} records falls in the test part. "
            "Label more texts, give the test part a larger share, or choose another --seed."
        )
    if not train or (split.shares[1] and not dev):
        rest = train + dev
        places = sorted({place_of(record["text"], split.seed) for record in rest})
        if len(places) < 1 + bool(split.shares[1]):
            raise InputError(f"{len(records):,} records cannot fill the parts of a split. Label more texts.")
        first_of_dev = places[-1] if train else places[1]
        train = [record for record in rest if place_of(record["text"], split.seed) < first_of_dev]
        dev = [record for record in rest if place_of(record["text"], split.seed) >= first_of_dev]
    return {name: part for name, part in zip(PARTS, (train, dev, test), strict=True) if part}


def remembered_split(checkpoint: Path) -> Split | None:
    """The split that a model was trained with, if any."""
    stored = json.loads((checkpoint / "config.json").read_bytes()).get(CONFIG_KEY)
    return Split(**stored) if stored else None


def seed_for_scoring(checkpoint: Path, split: str, seed: int, is_chosen: bool) -> int:
    """The seed that deals a test part which the model did not learn. `is_chosen`: the user gave `seed`."""
    if json.loads((checkpoint / "config.json").read_bytes()).get("format_version") == 1:
        raise InputError(
            "This model comes from a release that dealt records another way, so it may have learned this "
            "split's test part. Train it again with --split, or give its test records as a file."
        )
    remembered = remembered_split(checkpoint)
    asked = Split.parse(split, remembered.seed if remembered and not is_chosen else seed)
    if not remembered or not remembered.shares[2]:
        logger.warning(
            "The model was trained with no test part. If it learned these records, the scores are too high."
        )
    elif asked.seed != remembered.seed or asked.shares[2] > remembered.shares[2] + 1e-9:
        raise InputError(
            f"The model was trained with --split {remembered} --seed {remembered.seed}, and another split "
            "would score records that it learned. Give that --split, and no --seed."
        )
    return asked.seed
