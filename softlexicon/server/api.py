"""The routes for programs: Hugging Face's protocol, records, and codes for names."""

from collections.abc import Collection

from fastapi import APIRouter
from starlette.exceptions import HTTPException

from datasets_scripts.records import Record
from softlexicon.annotation.options import Stages
from softlexicon.server.jobs import Job
from softlexicon.server.service import Service
from softlexicon.server.shapes import (
    AnnotateRequest,
    CodeReply,
    CodeRequest,
    DescribeRequest,
    InferenceEntity,
    InferenceRequest,
    RecordsReply,
)

CODING_EFFORT = 10


def add_routes(jobs: APIRouter, service: Service) -> None:
    @jobs.post("/", response_model=list[InferenceEntity] | list[list[InferenceEntity]])
    def token_classification(body: InferenceRequest) -> Job:
        """Hugging Face's inference protocol. A text gives its entities, and a list gives a list of those."""
        texts = [body.inputs] if isinstance(body.inputs, str) else body.inputs
        ignored = set(body.parameters.ignore_labels or ()) if body.parameters else set()

        def reply(records: list[Record]) -> object:
            found = [_as_inference(record, ignored) for record in records]
            return found[0] if isinstance(body.inputs, str) else found

        return Job(service.records_of(texts), reply)

    @jobs.post("/annotate", response_model=RecordsReply)
    def annotate(body: AnnotateRequest) -> Job:
        """Give each record as `softlexicon predict` writes it."""
        return _records_job(service, body)

    @jobs.post("/describe", response_model=RecordsReply)
    def describe(body: DescribeRequest) -> Job:
        """Add context, elements or codes to entities that you give. The model is not asked."""
        return _records_job(service, body)._replace(has_entities=True)

    @jobs.post("/code", response_model=CodeReply)
    def code(body: CodeRequest) -> Job:
        """Give codes to the names of procedures or diagnoses."""
        service.require(Stages(codes=True))
        tables = service.annotator.suggesters
        if body.label not in tables and (body.label is not None or len(tables) > 1):
            raise HTTPException(422, f"label: Name the table to use, one of {', '.join(tables)}.")

        def reply(_: list[Record]) -> CodeReply:
            codings = zip(body.names, service.annotator.code(body.names, body.label, body.top), strict=True)
            return {"names": [{"name": name, **coding} for name, coding in codings]}

        return Job([], reply, effort=CODING_EFFORT)


def _as_inference(record: Record, ignored: Collection[str]) -> list[InferenceEntity]:
    return [
        {
            "entity_group": entity["label"],
            "word": entity["word"],
            "start": entity["start"],
            "end": entity["end"],
            "score": entity["score"],
        }
        for entity in record["entities"]
        if entity["label"] not in ignored
    ]


def _records_job(service: Service, body: AnnotateRequest | DescribeRequest) -> Job:
    asked = {stage: wanted for stage in Stages._fields if (wanted := getattr(body, stage)) is not None}
    stages = service.options.stages._replace(**asked)
    service.require(stages)
    service.require_dates(body.records)
    return Job(body.records, lambda annotated: {"records": annotated}, stages)
