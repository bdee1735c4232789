"""Make the pretrained checkpoint again. A stopped run goes on where it was.

python -m softlexicon.training.starter DATA_FOLDER WORK_FOLDER

BERT learns the starter corpus and labels open text. The small model then learns both, in many variations.
"""

import json
import logging
import random
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from datasets_scripts.files.outputs import new_folder
from datasets_scripts.formats.writing import write_records
from datasets_scripts.records import Record
from datasets_scripts.starter import starter_genres, starter_lexicon, starter_mentions
from datasets_scripts.term_lists.words import Term
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.loading import load
from softlexicon.checkpoints.locating import starter_path
from softlexicon.checkpoints.onnx_graphs import export
from softlexicon.training.run import train
from softlexicon.training.starter import open_data
from softlexicon.training.starter.variation import (
    Mention,
    Pools,
    composed_procedures,
    joined,
    pools_of,
    varied,
)
from softlexicon.training.teaching import load_teacher

SEED = 42
DEV_STEP = 40  # every so many lines of the corpus are held out for dev scores
VARIATIONS = 12
COMPOSED_NAMES = 10_000
SURE = 0.8  # the teacher's score for a mention that may be swapped into other sentences
# Written sentences are denser in entities than real text. This much on the score of O undoes that.
OUTSIDE_BONUS = 0.5
TEACHER: dict = {"preset": "bert", "epochs": 2, "per_device_train_batch_size": 16, "hint_share": 0.0}
STUDENT: dict = {"epochs": 5, "per_device_train_batch_size": 48, "adversarial_push": 0.0, "dropout": 0.2}
STUDENT |= {"vector_epochs": 1, "hint_share": 0.05, "count_exponent": 0.25, "load_best_model_at_end": False}


def taught(teacher: Path, texts: list[str], saved: Path) -> list[Record]:
    if not saved.exists():
        pipeline = load_teacher(teacher, (), torch.device("cuda" if torch.cuda.is_available() else "cpu"))
        write_records(tag_records(pipeline, ({"text": text} for text in texts)), saved)
    return list(map(json.loads, saved.read_bytes().splitlines()))


def flat_pools(words: dict[str, list[str]]) -> Pools:
    return {label: [Mention.flat(word, label) for word in own] for label, own in words.items()}


def sure_mentions(records: Sequence[Record]) -> Pools:
    """Those that the teacher is sure of, and that are a record's whole text."""
    sure = [record for record in records if all(entity["score"] >= SURE for entity in record["entities"])]
    texts = {record["text"] for record in records}
    return {
        label: [mention for mention in pool if mention.word in texts]
        for label, pool in pools_of(sure).items()
    }


def student_records(genres: list[list[Record]], teacher: Path, data: Path, work: Path) -> list[Record]:
    chance = random.Random(SEED)
    abstracts, consultations, words = (
        taught(teacher, read(data), work / f"{read.__name__}.jsonl")
        for read in (open_data.abstracts, open_data.consultations, open_data.untyped_words)
    )
    composed = list(composed_procedures(starter_lexicon(), COMPOSED_NAMES, chance))
    others = [
        pools_of(record for genre in genres for record in genre),
        flat_pools(starter_mentions()),
        flat_pools({"疾病和诊断": open_data.diagnoses(data), "手术": open_data.procedures(data)}),
        flat_pools({"手术": composed}),
        sure_mentions(words),
    ]
    records = [*abstracts, *consultations, *(word for word in words if not word["entities"])]
    for genre in [*genres, abstracts]:
        own = pools_of(genre)
        records += [*genre, *joined(genre, chance)]
        for _ in range(VARIATIONS):
            shuffled = chance.sample(genre, len(genre))
            records += joined([varied(record, own, others, chance) for record in shuffled], chance)
    return records


def finish(student: Path, output: Path) -> None:
    """Write the checkpoint, card and graph. Its code is left out, since the package links to it."""
    pipeline = load(student, "cpu")
    pipeline.model.classifier.bias.data.view(len(pipeline.model.crfs), -1)[:, 0] += OUTSIDE_BONUS
    with new_folder(output, replace=True) as folder:
        pipeline.save_pretrained(folder)
        shutil.copy(starter_path() / "README.md", folder)
        for code in folder.glob("*.py"):
            code.unlink()
    export(output)


def main(data: Path, work: Path) -> None:
    lines = list(starter_genres().values())
    dev = [record for genre in lines for record in genre[::DEV_STEP]]
    genres = [[record for number, record in enumerate(genre) if number % DEV_STEP] for genre in lines]
    terms = [Term(word, types=(label,)) for label, words in starter_mentions().items() for word in words]
    common: dict = {"lexicon": terms, "default_lexicon": "medical", "seed": SEED, "resume": True}
    teacher, student = work / "teacher", work / "student"
    if not teacher.exists():
        train([record for genre in genres for record in genre], teacher, dev, **common | TEACHER)
    if not student.exists():
        train(student_records(genres, teacher, data, work), student, dev, **common | STUDENT)
    finish(student, work / "starter")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("softlexicon").setLevel(logging.INFO)
    main(*map(Path, sys.argv[1:]))
