"""From a command's data options to train, dev and test parts."""

import logging
from collections.abc import Iterable, Sequence

from datasets_scripts.corpora.mixing import mixed
from datasets_scripts.corpora.named import load_named
from datasets_scripts.corpus import Corpus, Reading, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.splits import PARTS, Split, deal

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
    reading: Reading | None = None,
) -> dict[str, Corpus]:
    """Give those of `train`, `dev` and `test` that the options define, always with the part in `need`.

    Files are, or join, the part that is needed. `split` pools the files and all of a dataset's own parts, and
    deals them anew. `dev` files take the place of a dataset's dev part. Where a dataset withholds its test
    labels, its dev part serves as `test`.
    """
    if not files and not dataset:
        raise InputError("Give labelled files or --dataset NAME.")
    if data_dir and not dataset:
        raise InputError("--data-dir says where a --dataset lies. Add --dataset NAME, or leave it out.")
    dealing = parse_split(split, seed, has_dev=bool(dev)) if split else None
    needed, reading = need or "train", reading or Reading(label=label)
    parts = load_named(dataset, data_dir, reading.label) if dataset else {}
    if need == "test" and not split and "test" not in parts and "dev" in parts:
        logger.warning("%s has no labelled test part, so its dev part is scored.", dataset)
        parts["test"] = parts.pop("dev")
    if files:
        parts = mixed(parts, read_corpus(files, reading=reading), needed)
    if dealing:
        parts = dealt(pooled(parts.values()), dealing, needed)
    if dev:
        parts["dev"] = read_corpus(dev, reading=reading)
    if need and need not in parts:
        raise InputError(
            f"{f'--split {split}' if split else dataset} has no {need} part. "
            "Give --split 8:1:1 to both train and evaluate."
        )
    return {name: parts[name] for name in PARTS if name in parts}


def parse_split(split: str, seed: int, has_dev: bool) -> Split:
    parsed = Split.parse(split, seed)
    if parsed.shares[1] and has_dev:
        raise InputError(f"--dev and --split {split} both give a dev part. Drop one, or split as 9:0:1.")
    return parsed


def pooled(corpora: Iterable[Corpus]) -> Corpus:
    whole = Corpus()
    for corpus in corpora:
        whole.extend(corpus)
    return whole


def dealt(whole: Corpus, split: Split, reported: str = "train") -> dict[str, Corpus]:
    """The notes of the whole go with the part that the caller reports on."""
    parts = {name: Corpus(records) for name, records in deal(whole.records, split).items()}
    if whole.detailed:
        for name, records in deal(whole.detailed, split).items():
            parts[name].detailed = records
    if reported in parts:
        parts[reported].notes, parts[reported].understood = whole.notes, whole.understood
    return parts
