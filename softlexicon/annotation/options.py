"""What a record is to get. This imports nothing heavy, so a command can check its options at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.sources import split_source

UNKNOWN = "unknown"
CHOICES = {
    "assertion": ("present", "absent", "possible", "planned", "declined", "conditional"),
    "subject": ("patient", "other"),
    "time": ("current", "past", UNKNOWN),
}


class Stages(NamedTuple):
    """What follows tagging. Codes always come with context."""

    context: bool = False
    elements: bool = False
    codes: bool = False


@dataclass(frozen=True)
class Options:
    """The options that `predict` and `serve` share. Lists of files hold `[TYPE=]FILE`."""

    backend: str = "torch"
    force: Sequence[str] = ()
    block: Sequence[str] = ()
    labels: Sequence[str] = ()
    min_score: float = 0.0
    outermost: bool = False
    context: bool = False
    date_column: str | None = None
    cues: Sequence[PathLike] = ()
    assertion: Sequence[str] = ()
    subject: Sequence[str] = ()
    time: Sequence[str] = ()
    elements: bool = False
    lexicon: Sequence[str] = ()
    code_table: Sequence[str] = ()
    examples: Sequence[str] = ()
    aliases: PathLike | None = None
    top: int = 5
    marks_dropped: bool = False  # as unreviewed, so that a sheet does not read them back as plain text

    def __post_init__(self) -> None:
        if (self.lexicon and not self.elements) or ((self.examples or self.aliases) and not self.code_table):
            raise InputError("--lexicon needs --elements; --examples and --aliases need --code-table.")
        if not 0 <= self.min_score <= 1:
            raise InputError(f"--min-score is {self.min_score}. Give a number from 0 to 1.")
        for key, values in self.wanted_attributes.items():
            if not set(values) <= set(CHOICES[key]):
                raise InputError(f"--{key} takes one of {', '.join(CHOICES[key])}. Repeat it for several.")

    @property
    def wanted_attributes(self) -> dict[str, Sequence[str]]:
        wanted = {"assertion": self.assertion, "subject": self.subject, "time": self.time}
        return {key: values for key, values in wanted.items() if values}

    @property
    def stages(self) -> Stages:
        wants_context = (
            self.context or self.date_column or self.cues or self.wanted_attributes or self.code_table
        )
        return Stages(bool(wants_context), self.elements, bool(self.code_table))

    @property
    def files(self) -> list[PathLike]:
        """What these options read, and so no output may replace."""
        lists = [*self.force, *self.block, *self.lexicon, *self.code_table, *self.examples]
        return [*(split_source(source)[1] for source in lists), *self.cues, *filter(None, [self.aliases])]
