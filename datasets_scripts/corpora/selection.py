"""From a command's data options to train, dev and test parts."""

import logging
from collections.abc import Sequence
from typing import Any

from datasets_scripts.corpora.named import load_named
from datasets_scripts.corpus import Corpus, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.splits import parse_ratios, split_records

PARTS = ("train", "dev", "test")

logger = logging.getLogger(__name__)


def load_splits(
    files: Sequence[PathLike] | None = None,
    dataset: str | None = None,
    data_dir: PathLike | None = None,
    split: str | None = None,
    seed: int = 42,
    label: str | None = None,
    *,
    dev: Sequence[PathLike] | None = None,
    need: str | None = "train",
) -> dict[str, Corpus]:
    """Give those of `train`, `dev` and `test` that the options define, always with the part in `need`.

    Files alone are the part that is needed. `split` pools the files, or all of a dataset's own parts, and
    deals them anew. `dev` files take the place of a dataset's dev part. Where a dataset withholds its test
    labels, its dev part serves as `test`.
    """
    if bool(files) == bool(dataset):
        raise InputError(f"Give labelled files or --dataset NAME{', not both' if files else ''}.")
    if data_dir and not dataset:
        raise InputError("--data-dir says where a --dataset lies. Add --dataset NAME, or leave it out.")
    ratios = parse_ratios(split) if split else None
    if ratios and ratios[1] and dev:
        raise InputError(f"--dev and --split {split} both give a dev part. Drop one, or split as 9:0:1.")
    needed = need or "train"
    parts = load_named(dataset, data_dir, label) if dataset else {needed: read_corpus(files or (), label)}
    if ratios:
        parts = _dealt(list(parts.values()), ratios, seed, needed)
    elif need == "test" and "test" not in parts and "dev" in parts:
        logger.warning("%s has no labelled test part, so its dev part is scored.", dataset)
        parts["test"] = parts.pop("dev")
    if dev:
        parts["dev"] = read_corpus(dev, label)
    if need and need not in parts:
        raise InputError(
            f"{f'--split {split}' if split else dataset} has no {need} part. "
            "Give --split 8:1:1 and the same --seed to both train and evaluate."
        )
    return {name: parts[name] for name in PARTS if name in parts}


def _dealt(corpora: list[Corpus], ratios: Sequence[float], seed: int, needed: str) -> dict[str, Corpus]:
    """The notes of the whole go with the part that the caller reports on."""
    whole = Corpus()
    for corpus in corpora:
        whole.extend(corpus)
    detailed: Any = whole.detailed
    dealt: Any = zip(
        PARTS, split_records(whole.records, ratios, seed), split_records(detailed, ratios, seed), strict=True
    )
    parts = {name: Corpus(records, detailed=details) for name, records, details in dealt if records}
    if needed in parts:
        parts[needed].notes = whole.notes
    return parts
