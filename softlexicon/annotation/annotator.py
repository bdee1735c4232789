"""The one way from records to annotated records, shared by the commands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Record
from datasets_scripts.term_lists.words import split_source
from softlexicon.annotation import distributed
from softlexicon.annotation.stages import Codes, Elements, Stage, files_by_label
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.opening import open_tagger
from softlexicon.lexicons.defaults import read_all_terms


@dataclass(frozen=True)
class Options:
    """The options of `predict` that decide what a record gets. Lists of files hold `[TYPE=]FILE`."""

    backend: str = "torch"
    force: Sequence[str] = ()
    block: Sequence[str] = ()
    elements: bool = False
    lexicon: Sequence[str] = ()
    code_table: Sequence[str] = ()
    examples: Sequence[str] = ()
    aliases: Path | None = None
    top: int = 5

    def __post_init__(self) -> None:
        if (self.lexicon and not self.elements) or ((self.examples or self.aliases) and not self.code_table):
            raise InputError("--lexicon needs --elements; --examples and --aliases need --code-table.")

    @property
    def files(self) -> list[PathLike]:
        """What these options read, and so no output may replace."""
        lists = [*self.force, *self.block, *self.lexicon, *self.code_table, *self.examples]
        return [*(split_source(source)[1] for source in lists), *filter(None, [self.aliases])]


class Annotator:
    """Tags records with a model, then runs the stages that `options` ask for."""

    def __init__(self, model: PathLike, options: Options | None = None) -> None:
        options = options or Options()
        device = distributed.own_device() if options.backend == "torch" else None
        force, block = read_all_terms(options.force), read_all_terms(options.block)
        self.tagger = open_tagger(model, device, options.backend, force, block)
        self.stages: list[Stage] = []
        if options.elements:
            self.stages.append(Elements([*self.tagger.lexicon, *read_all_terms(options.lexicon)]))
        if options.code_table:
            tables = files_by_label("--code-table", options.code_table, self.tagger.labels)
            examples = files_by_label("--examples", options.examples, list(tables))
            self.stages.append(Codes(tables, examples, options.aliases, options.top))

    def __call__(self, records: Iterable[Mapping[str, object]]) -> Iterator[Record]:
        """Yield a record for each, in order. Under `torchrun`, only the first process yields any."""
        tag = distributed.tag_shared if distributed.is_shared() else tag_records
        for record in tag(self.tagger, records):
            for stage in self.stages:
                stage(record)
            yield record
