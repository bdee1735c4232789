"""Labelling raw text with one teacher or several."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from statistics import mean

import torch
from tqdm import tqdm

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Entity, Record
from modeling_softlexicon.tags import Span
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.loading import SoftLexiconConfig, load
from softlexicon.checkpoints.locating import locate
from softlexicon.checkpoints.opening import EntityFinder
from softlexicon.training import processes
from softlexicon.training.starting import pipeline_on
from softlexicon.training.trainer import has_bfloat16
from softlexicon.training.work_folder import TEACHERS_LABELS

TIE_SCORE = 0.75


def load_teacher(model: PathLike, labels: Collection[str], device: torch.device) -> EntityFinder:
    teacher = load(model, device="cpu")
    if missing := sorted(set(labels) - set(teacher.model.crf.labels)):
        raise InputError(f"The teacher {model} does not know {', '.join(missing)}. Train it on these labels.")
    if teacher.model.bert and has_bfloat16():
        teacher.model.bert.to(torch.bfloat16)
    return pipeline_on(device, teacher.model, teacher.tokenizer)


def all_nest(models: Sequence[PathLike]) -> bool:
    return all(SoftLexiconConfig.from_pretrained(locate(model)).entity_layers > 1 for model in models)


def teach(
    teachers: Sequence[EntityFinder], texts: Sequence[str], labels: Collection[str]
) -> Iterator[list[Span]]:
    """Yield each text's entities that most teachers find. The scores settle a tie."""
    streams = [tag_records(teacher, ({"text": text} for text in texts)) for teacher in teachers]
    for opinions in tqdm(zip(*streams, strict=True), "Teaching", len(texts), unit=" texts", disable=None):
        scores = defaultdict[Span, list[float]](list)
        for entity in (entity for record in opinions for entity in record["entities"]):
            if entity["label"] in labels:
                scores[entity["start"], entity["end"], entity["label"]].append(entity["score"])
        yield [span for span, given in scores.items() if _is_agreed(given, len(teachers))]


def _is_agreed(scores: list[float], teachers: int) -> bool:
    is_tie = 2 * len(scores) == teachers
    return mean(scores) > TIE_SCORE if is_tie else 2 * len(scores) > teachers


def taught_records(
    models: Sequence[PathLike], texts: list[str], labels: list[str], device: torch.device, folder: Path
) -> list[Record]:
    """Each process labels its share of the texts. `folder` keeps the spans, for a run that is stopped."""
    rank, count = processes.rank_and_count()
    own_texts, path = texts[rank::count], folder / f"{TEACHERS_LABELS}-{rank}-of-{count}.jsonl"
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []  # the last may be cut short
    if waiting := own_texts[len(lines) :]:
        teachers = [load_teacher(model, labels, device) for model in models]
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.truncate(sum(len(line) + 1 for line in lines))
            for spans in teach(teachers, waiting, labels):
                lines.append(json.dumps(spans).encode())
                file.write(lines[-1] + b"\n")
    shares = processes.from_all(lines)
    records = []
    for number, text in enumerate(texts):
        spans = json.loads(shares[number % count][number // count])
        entities = [Entity(start=start, end=end, label=label) for start, end, label in spans]
        records.append(Record(text=text, entities=entities))
    return records
