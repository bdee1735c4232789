"""The one form in which text and its entities pass between reading, tagging, training and scoring."""

from typing import NotRequired

# pydantic, which describes these in the server's OpenAPI page, refuses typing's before Python 3.12.
from typing_extensions import TypedDict


class Element(TypedDict):
    """A typed part of a name. Offsets count from the name's start."""

    start: int
    end: int
    text: str
    type: str | None


class Candidate(TypedDict):
    code: str
    name: str
    score: float


class CodedPart(TypedDict):
    """One procedure or diagnosis of a name, with its likeliest codes. Offsets count from the name's start."""

    text: str
    start: int
    end: int
    candidates: list[Candidate]


class Entity(TypedDict):
    """A mention. Offsets count code points and exclude the end. A user's own fields pass through."""

    start: int
    end: int
    label: str
    word: NotRequired[str]
    score: NotRequired[float]
    attributes: NotRequired[dict[str, object]]
    elements: NotRequired[list[Element]]
    parts: NotRequired[list[CodedPart]]
    codes: NotRequired[list[Candidate]]


class Record(TypedDict):
    """A text and its mentions, which may overlap. A user's own fields pass through."""

    text: str
    entities: list[Entity]
    # Stretches, as [start, end], that nobody has reviewed. What lies there unmarked may still be an entity.
    unreviewed: NotRequired[list[list[int]]]
    unmarked_labels: NotRequired[list[str]]  # labels that nobody looked for in this text
