"""What our own routes and the Hugging Face one take and give. The OpenAPI page is made from these."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, with_config
from pydantic_core import PydanticCustomError
from typing_extensions import TypedDict

from datasets_scripts.records import Candidate, CodedPart, Entity, Record
from modeling_softlexicon.tagger import MAX_TEXT_LENGTH
from softlexicon.terms.coding.parts import MAX_NAME_LENGTH

MOST_ITEMS, MOST_CANDIDATES, LONGEST_LABEL = 100_000, 100, 100
SENTENCE = "否认高血压，于全麻下行腹腔镜下胆囊切除术。"
Items = Field(max_length=MOST_ITEMS, fail_fast=True)


def text_up_to(limit: int) -> AfterValidator:
    """pydantic's own limit refuses half of a surrogate pair, which a text cut in Java or C# may end with."""

    def check(text: str) -> str:
        if len(text) > limit:
            raise PydanticCustomError("too_long", f"Input should have at most {limit:,} characters")
        return text

    return AfterValidator(check)


Text = Annotated[str, text_up_to(MAX_TEXT_LENGTH)]


class Parameters(BaseModel):
    aggregation_strategy: Literal["simple", "first", "average", "max"] | None = Field(
        None, description="All give the same whole entities."
    )
    ignore_labels: Annotated[list[str], Items] | None = None


class InferenceRequest(BaseModel):
    inputs: Text | Annotated[list[Text], Items] = Field(examples=[SENTENCE])
    parameters: Parameters | None = Field(None, examples=[{}])


class InferenceEntity(TypedDict):
    entity_group: str
    word: str
    start: int
    end: int
    score: float


@with_config(extra="allow")
class TextRecord(TypedDict):
    """Your other fields come back unchanged. `column` names the section that the text is from."""

    text: Text


@with_config(extra="allow")
class MarkedRecord(TextRecord):
    entities: Annotated[list[Entity], Field(fail_fast=True)]


def _with_sound_entities(record: MarkedRecord) -> MarkedRecord:
    for number, entity in enumerate(record["entities"]):
        if not 0 <= entity["start"] < entity["end"] <= len(record["text"]):
            raise PydanticCustomError("span", f"Entity {number} should lie within the text, in code points")
        if len(entity["label"]) > LONGEST_LABEL:
            raise PydanticCustomError("label", f"Entity {number} has a label over {LONGEST_LABEL} characters")
    return record


class StagesRequest(BaseModel):
    """A stage that is left out runs if the server was started with it."""

    model_config = ConfigDict(extra="forbid")

    context: bool | None = Field(None, examples=[True])
    elements: bool | None = Field(None, examples=[False])
    codes: bool | None = Field(None, examples=[False], description="Codes always come with context.")


class AnnotateRequest(StagesRequest):
    records: Annotated[list[TextRecord], Items] = Field(examples=[[{"id": 1, "text": SENTENCE}]])


class DescribeRequest(StagesRequest):
    records: Annotated[list[Annotated[MarkedRecord, AfterValidator(_with_sound_entities)]], Items] = Field(
        examples=[[{"text": SENTENCE, "entities": [{"start": 2, "end": 5, "label": "疾病和诊断"}]}]]
    )


class RecordsReply(TypedDict):
    records: list[Record]


class CodeRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    names: Annotated[list[Annotated[str, text_up_to(MAX_NAME_LENGTH)]], Items] = Field(
        examples=[["腹腔镜下胆囊切除术"]]
    )
    label: str | None = Field(
        None, examples=["手术"], description="Whose table to use, if there are several."
    )
    top: int | None = Field(None, ge=1, le=MOST_CANDIDATES, examples=[5], description="Candidates a part.")


class CodedName(TypedDict):
    name: str
    codes: list[Candidate]
    parts: list[CodedPart]


class CodeReply(TypedDict):
    names: list[CodedName]


class Info(TypedDict):
    model_version: str
    labels: list[str]
    stages: list[str]
    coded_labels: list[str]
    max_body_bytes: int


class Error(TypedDict):
    error: str
