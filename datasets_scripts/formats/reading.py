"""What a user may say about labelled files, where their content does not tell."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from datasets_scripts.errors import InputError
from datasets_scripts.formats.offsets import COUNTINGS
from datasets_scripts.quoting import brief

ROLES = ("text", "entities", "word", "label", "start", "end")


@dataclass(frozen=True)
class Reading:
    """How to read labelled files. What is left out is told from their content."""

    format: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # the field or column for each of `ROLES`
    offsets: str | None = None  # one of `COUNTINGS`
    label: str | None = None  # the type of mentions that have none

    def __post_init__(self) -> None:
        for role, name in self.fields.items():
            if role not in ROLES or not name:
                raise InputError(
                    f"--field {brief(role)} is not ROLE=NAME, as in text=正文. Roles: {', '.join(ROLES)}."
                )
        if self.offsets and self.offsets not in COUNTINGS:
            raise InputError(f"--offsets {brief(self.offsets)} is none of {', '.join(COUNTINGS)}.")

    @classmethod
    def from_options(
        cls, format: str | None, fields: Iterable[str] | None, offsets: str | None, label: str | None
    ) -> "Reading":
        """Take the values of `--format`, `--field`, `--offsets` and `--label`."""
        pairs = (option.partition("=") for option in fields or ())
        return cls(format, {role: name for role, _, name in pairs}, offsets, label)
