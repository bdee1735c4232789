"""Label Studio's protocol for an ML backend. The address and the token that it sends are never used."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Annotated, cast

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from datasets_scripts.errors import InputError
from datasets_scripts.formats.label_studio import prediction
from datasets_scripts.records import Record
from modeling_softlexicon.tagger import MAX_TEXT_LENGTH
from softlexicon.server.jobs import Job
from softlexicon.server.labelling_setup import Target, read_targets
from softlexicon.server.service import Service
from softlexicon.server.shapes import SENTENCE, Items, text_up_to

TAG = "Label Studio"
UNNAMED_FIELD = "$undefined$"  # where an imported .txt file's lines go
EXAMPLE = (
    '<View><Labels name="label" toName="text"><Label value="手术"/></Labels>'
    '<Text name="text" value="$text"/></View>'
)
Setup = Annotated[str, text_up_to(50_000), Field(examples=[EXAMPLE])]

logger = logging.getLogger(__name__)


class SetupRequest(BaseModel):
    setup: Setup = Field(alias="schema")


class SetupReply(TypedDict):
    model_version: str


class Task(TypedDict):
    data: dict[str, object]


class PredictRequest(BaseModel):
    tasks: Annotated[list[Task], Items] = Field(examples=[[{"data": {"text": SENTENCE}}]])
    label_config: Setup


class PredictReply(SetupReply):
    results: list[dict[str, object]]


def add_routes(plain: APIRouter, jobs: APIRouter, service: Service) -> None:
    @lru_cache(maxsize=32)
    def targets_of(setup: str) -> list[Target] | str:
        """Give the targets, or why there are none. Label Studio shows no reply's message, so it is logged."""
        try:
            targets = read_targets(setup, service.labels, service.annotator.context.kind_of)
        except InputError as error:
            logger.warning("Label Studio: %s", error)
            return str(error)
        placed = {label for target in targets for label in target.choices}
        if left_out := [label for label in service.labels if label not in placed]:
            logger.warning("Label Studio: a project has no <Label> for %s.", ", ".join(left_out))
        return targets

    @jobs.post("/setup", response_model=SetupReply, tags=[TAG])
    def setup(body: SetupRequest) -> Job:
        """Connect a project. Its labelling setup may be finished later."""
        targets_of(body.setup)
        return Job([], lambda _: {"model_version": service.version})

    @jobs.post("/predict", response_model=PredictReply, tags=[TAG])
    def predict(body: PredictRequest) -> Job:
        """Pre-annotate tasks, with the names of the project's own tags."""
        targets = targets_of(body.label_config)
        if isinstance(targets, str):
            raise HTTPException(422, targets)
        texts = [
            _text_of(task["data"], target.field, f"tasks[{number}]")
            for number, task in enumerate(body.tasks)
            for target in targets
        ]

        def reply(records: list[Record]) -> PredictReply:
            rest = iter(records)
            results = [
                _prediction(list(islice(rest, len(targets))), targets, service.version) for _ in body.tasks
            ]
            return {"model_version": service.version, "results": results}

        return Job(service.records_of(texts), reply)

    @plain.post("/webhook", tags=[TAG])
    async def webhook() -> dict[str, str]:
        """Take no notice of an event. To learn from corrections, export them and run `train --from`."""
        return {"status": "ignored"}


def _text_of(data: Mapping[str, object], field: str, place: str) -> str:
    """A field may be a path, such as `note.text`. An empty cell or a number has nothing to label."""
    value: object = data
    for key in [field] if field in data else [UNNAMED_FIELD] if UNNAMED_FIELD in data else field.split("."):
        if not isinstance(value, Mapping) or key not in value:
            raise HTTPException(422, f"{place}: The data lacks the field that the project's <Text> names.")
        value = value[key]
    if isinstance(value, str) and len(value) > MAX_TEXT_LENGTH:
        raise HTTPException(422, f"{place}: The text should have at most {MAX_TEXT_LENGTH:,} characters.")
    return value if isinstance(value, str) else ""


def _prediction(records: list[Record], targets: list[Target], version: str) -> dict[str, object]:
    """Join a task's predictions, one for each `<Labels>`."""
    parts = [
        prediction(_for_control(record, target, control), control, target.name)
        for record, target in zip(records, targets, strict=True)
        for control in dict.fromkeys(choice.control for choice in target.choices.values())
    ]
    regions = [region for part in parts for region in cast(list[dict[str, object]], part["result"])]
    result = [region | {"id": f"e{number}"} for number, region in enumerate(regions)]
    score = min((cast(float, part["score"]) for part in parts if "score" in part), default=None)
    return {"model_version": version, "result": result, "score": score}


def _for_control(record: Record, target: Target, control: str) -> Record:
    values = {label: choice.value for label, choice in target.choices.items() if choice.control == control}
    kept = [entity for entity in record["entities"] if entity["label"] in values]
    return {**record, "entities": [{**entity, "label": values[entity["label"]]} for entity in kept]}
