"""What a request asks of the annotator, and how several are answered in one batch."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple, cast

from datasets_scripts.records import Record
from softlexicon.annotation.annotator import Annotator
from softlexicon.annotation.options import Stages
from softlexicon.annotation.tagging import Lot


class Job(NamedTuple):
    records: Lot
    reply: Callable[[list[Record]], object]  # from the annotated records to what is sent as JSON
    stages: Stages = Stages()
    has_entities: bool = False  # the client's own, so the model is not asked
    effort: int = 1  # for each byte of the request, where tagging is 1


def replies_to(annotator: Annotator, jobs: Sequence[Job]) -> list[object]:
    tagged = iter(annotator.tag([record for job in jobs if not job.has_entities for record in job.records]))
    lots = [
        cast(list[Record], job.records) if job.has_entities else list(islice(tagged, len(job.records)))
        for job in jobs
    ]
    by_stages = defaultdict[Stages, list[Record]](list)
    for job, lot in zip(jobs, lots, strict=True):
        by_stages[job.stages] += lot
    for stages, records in by_stages.items():
        annotator.finish(records, stages)
    return [job.reply(lot) for job, lot in zip(jobs, lots, strict=True)]
