"""What one run of `predict` reads and writes. It is checked before a model is loaded."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import STANDARD_INPUT, PathLike
from datasets_scripts.files.outputs import require_not_input
from datasets_scripts.formats.writing import choose_form
from softlexicon.annotation import distributed
from softlexicon.annotation.options import Options

ONE_TABLE_FORMS = ("csv", "tsv")
FACT_FORMS = ("xlsx", *ONE_TABLE_FORMS, "jsonl")


@dataclass(frozen=True)
class Job:
    model: str
    options: Options = field(default_factory=Options)
    files: Sequence[Path] = ()
    texts: Sequence[str] = ()
    columns: Sequence[str] = ()
    output: Path | None = None
    to: str | None = None
    page: Path | None = None
    group_by: Sequence[str] = ()
    review: int | None = None
    keep_going: bool = False
    resume: bool = True

    def __post_init__(self) -> None:
        if self.texts and self.files:
            raise InputError("Give files or --text, not both.")
        reads_standard_input = not self.texts and (not self.files or Path(STANDARD_INPUT) in self.files)
        if distributed.is_shared() and reads_standard_input:
            raise InputError(
                "Under torchrun every process reads the input, so give files, not standard input."
            )
        if self.review and (self.group_by or self.options.min_score or self.options.wanted_attributes):
            raise InputError(
                "--review writes texts with all of their entities. "
                "Leave out --group-by, --min-score, --assertion, --subject and --time."
            )
        form = self.form
        if self.group_by and (form not in FACT_FORMS or (form != "jsonl" and not self.output_file)):
            raise InputError("--group-by writes JSON Lines, or an --output that ends in .xlsx, .csv or .tsv.")
        if distributed.is_first_process():
            self._check_outputs()

    @property
    def form(self) -> str:
        return choose_form(self.output, self.to)

    @property
    def annotator_options(self) -> Options:
        is_review_sheet = self.form in ("xlsx", *ONE_TABLE_FORMS) and not self.group_by
        return replace(self.options, marks_dropped=is_review_sheet)

    @property
    def key_columns(self) -> list[str]:
        """The fields that every record must have."""
        return [*self.group_by, *filter(None, [self.options.date_column])]

    @property
    def output_file(self) -> Path | None:
        """None where the output is a stream: standard output, a pipe or a device."""
        if self.output is None or str(self.output) == "-":
            return None
        return None if self.output.exists() and not self.output.is_file() else self.output.resolve()

    def _check_outputs(self) -> None:
        if self.page and self.output and self.page.resolve() == self.output.resolve():
            raise InputError("--html and --output name the same file. Give each its own.")
        outputs = [self.output, self.page]
        if self.group_by and self.output_file and self.form in ONE_TABLE_FORMS:
            outputs.append(second_file(self.output_file))
        inputs: list[PathLike] = [self.model, *self.files, *self.options.files]
        for path in filter(None, outputs):
            if path.is_dir():
                raise InputError(f"{path} is a folder. Give the name of a file to write.")
            require_not_input(path, inputs)
        if self.page and not self.page.exists():  # it is written last, perhaps hours from now
            folder = next(filter(Path.exists, self.page.resolve().parents))
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise InputError(f"{self.page} cannot be written in {folder}. Choose another place.")


def second_file(path: Path) -> Path:
    """Where a form with room for one table keeps the second."""
    return path.with_suffix(f".other{path.suffix}")
