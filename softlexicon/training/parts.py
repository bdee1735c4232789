"""The labelled records of a run: those that it learns from, and those that judge it."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass

from datasets_scripts.corpora.mixing import labels_of
from datasets_scripts.corpora.selection import dealt, parse_split
from datasets_scripts.corpus import Corpus, Source, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Entity, Record
from datasets_scripts.splits import Split, remembered_split
from modeling_softlexicon.configuration_softlexicon import MAX_LABELS
from modeling_softlexicon.rendering import as_read
from softlexicon.checkpoints.locating import locate
from softlexicon.evaluation.checking import short_report

ENOUGH_MENTIONS = 200  # in a dev set whose score is good to about 5 points
HEAD_START = 0.03  # at most, on a dev set that large

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parts:
    train: list[Record]  # as a model reads them
    dev: list[Record]
    test: list[Record]
    split: Split | None  # None where the user gave the parts
    is_from_lists: bool = False

    @property
    def has_true_dev(self) -> bool:
        return not (self.is_from_lists and self.split)

    @property
    def texts(self) -> list[str]:
        return [record["text"] for record in self.train]

    @property
    def held_out(self) -> list[str]:
        return [record["text"] for record in self.dev + self.test]

    @property
    def dev_mentions(self) -> int:
        return sum(len(record["entities"]) for record in self.dev)

    @property
    def noise(self) -> float:
        """The standard error of an F1 near 0.8 on the dev mentions."""
        return 0.4 / math.sqrt(max(self.dev_mentions, 1))

    @property
    def has_drawn_dev(self) -> bool:
        return self.split is not None and self.split.shares[1] > 0

    @property
    def slack(self) -> float:
        """How far a trained model may trail on a small dev set that we drew, and still be trusted."""
        if not self.has_true_dev:
            return 1.0
        one_mention = 1 / max(self.dev_mentions, 1)
        return self.noise + one_mention if self.has_drawn_dev and self.dev_mentions < ENOUGH_MENTIONS else 0.0

    @property
    def head_start(self) -> float:
        """The last epoch's lead over the first. Of many noisy dev scores, the best is mostly the luckiest."""
        return max(self.slack, min(3 * self.noise, HEAD_START) if self.has_drawn_dev else 0.0)


def choose_split(
    split: str | None, has_dev: bool, dev_share: float, seed: int, earlier: Iterable[PathLike]
) -> Split | None:
    """`earlier` are the models that this one learns from. By default it holds out what the first held out."""
    remembered = {model: theirs for model in earlier if (theirs := remembered_split(locate(model)))}
    if not split:
        seed = next((theirs.seed for theirs in remembered.values()), seed)
        return None if has_dev else Split([1 - dev_share, dev_share, 0.0], seed)
    parsed = parse_split(split, seed, has_dev)
    for model, theirs in remembered.items():
        if theirs.shares[2] and not theirs.holds_out(parsed):
            logger.warning(
                f"{model} was trained with --split {theirs} --seed {theirs.seed}. If that was on these "
                "records, it has learned some of this split's test part: repeat those options."
            )
    return parsed if has_dev else parsed.with_dev(dev_share)


def read_parts(data: Source, dev: Source | None, test: Source | None, split: Split | None) -> Parts:
    corpora = dealt(read_corpus(data), split) if split else {"train": read_corpus(data)}
    if dev is not None:
        corpora["dev"] = read_corpus(dev)
    check_labels(labels_of(corpora["train"].records))
    logger.info(short_report({name: corpora[name] for name in ("train", "dev")}))
    parts = Parts(
        list(map(record_as_read, corpora["train"].records)),
        corpora["dev"].records,
        corpora.get("test", Corpus()).records + (read_corpus(test).records if test is not None else []),
        split,
    )
    if parts.dev_mentions < ENOUGH_MENTIONS:
        logger.warning(
            f"The dev set is too small for its score to mean much: with {parts.dev_mentions} mentions, F1 "
            f"may be off by {200 * parts.noise:.0f} points. It takes {ENOUGH_MENTIONS} or more: see --dev."
        )
    return parts


def check_labels(labels: set[str]) -> None:
    if not labels:
        raise InputError("The training records hold no entities. Give labelled data.")
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"There are {len(labels):,} labels, and a model learns {MAX_LABELS} at most. If they are codes "
            "or names, label the mentions with their kind, and give them codes with `softlexicon code`."
        )


def record_as_read(record: Record) -> Record:
    """Render markup and join wrapped lines, as tagging does, and move the spans along."""
    reading = as_read(record["text"])
    if reading.text == record["text"]:
        return record
    moved: Record = {**record, "text": reading.text, "entities": []}
    for entity in record["entities"]:
        start, end = reading.from_original(entity["start"], entity["end"])
        if start < end:
            moved["entities"].append(Entity(start=start, end=end, label=entity["label"]))
    moved["unreviewed"] = [list(reading.from_original(*stretch)) for stretch in record.get("unreviewed", ())]
    return moved
