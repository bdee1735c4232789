"""Labelling raw text with one teacher or several."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import torch
from tqdm import tqdm

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Entity, Record
from modeling_softlexicon.tags import Span
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.loading import SoftLexiconConfig, SoftLexiconPipeline, load
from softlexicon.checkpoints.locating import locate
from softlexicon.training import processes
from softlexicon.training.starting import pipeline_on
from softlexicon.training.trainer import has_bfloat16
from softlexicon.training.work_folder import TEACHERS_LABELS

LEAST_BACKING = 0.3  # the teachers' weighted mean score, with 0 from each that misses the entity


def load_teacher(model: PathLike, labels: Collection[str], device: torch.device) -> SoftLexiconPipeline:
    teacher = load(model, device="cpu")
    if missing := sorted(set(labels) - set(teacher.model.crf.labels)):
        raise InputError(f"The teacher {model} does not know {', '.join(missing)}. Train it on these labels.")
    if teacher.model.bert and has_bfloat16():
        teacher.model.bert.to(torch.bfloat16)
    return pipeline_on(device, teacher.model, teacher.tokenizer)


def all_nest(models: Sequence[PathLike]) -> bool:
    return all(SoftLexiconConfig.from_pretrained(locate(model)).entity_layers > 1 for model in models)


def shares_of(have_encoders: Sequence[bool]) -> list[float]:
    """Small models err alike, so together they have no more say than those with a pretrained encoder."""
    kinds = Counter(have_encoders)
    return [1 / len(kinds) / kinds[has_encoder] for has_encoder in have_encoders]


def agreed(opinions: Sequence[Mapping[Span, float]], shares: Sequence[float]) -> list[Span]:
    """Join the teachers' scored entities of one text. Of two that overlap, the better backed one stays."""
    backing = defaultdict[Span, float](float)
    for scores, share in zip(opinions, shares, strict=True):
        for span, score in scores.items():
            backing[span] += share * score
    kept_at = defaultdict[int, list[Span]](list)
    for span in sorted(backing, key=backing.__getitem__, reverse=True):
        finders = [scores for scores in opinions if span in scores]
        if backing[span] <= LEAST_BACKING and len(finders) < len(opinions):
            continue
        rivals = {other for place in range(*span[:2]) for other in kept_at[place]}
        if all(any(rival in scores for scores in finders) for rival in rivals):  # a teacher nests them
            for place in range(*span[:2]):
                kept_at[place].append(span)
    return sorted({span for spans in kept_at.values() for span in spans})


def teach(
    teachers: Sequence[SoftLexiconPipeline], texts: Sequence[str], labels: Collection[str]
) -> Iterator[list[Span]]:
    shares = shares_of([bool(teacher.model.bert) for teacher in teachers])
    streams = [tag_records(teacher, ({"text": text} for text in texts)) for teacher in teachers]
    for records in tqdm(zip(*streams, strict=True), "Teaching", len(texts), unit=" texts", disable=None):
        opinions = [
            {
                (entity["start"], entity["end"], entity["label"]): entity["score"]
                for entity in record["entities"]
                if entity["label"] in labels
            }
            for record in records
        ]
        yield agreed(opinions, shares)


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
