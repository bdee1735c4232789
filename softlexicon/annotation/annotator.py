"""The one way from records to annotated records, shared by the commands and the server."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.sources import split_columns
from datasets_scripts.quoting import brief
from datasets_scripts.records import Entity, Record
from softlexicon.annotation import distributed
from softlexicon.annotation.options import UNKNOWN, Options, Stages
from softlexicon.annotation.tagging import Lot, lots_of, tag_records
from softlexicon.checkpoints.locating import locate
from softlexicon.checkpoints.opening import open_tagger
from softlexicon.lexicons.defaults import read_all_terms

if TYPE_CHECKING:
    from softlexicon.context.attributes import Context
    from softlexicon.terms.coding.suggester import CodeSuggester, Coding
    from softlexicon.terms.elements import ElementSplitter


class Annotator:
    """Tags records with a model, then runs the stages asked for. Any thread may call it.

    A stage is imported and built when first needed, and those in `options` at once.
    """

    def __init__(self, model: PathLike, options: Options | None = None) -> None:
        self.options = options = options or Options()
        device = distributed.own_device() if options.backend == "torch" else None
        force, block = read_all_terms(options.force), read_all_terms(options.block)
        self.folder = locate(model)
        self.tagger = open_tagger(self.folder, device, options.backend, force, block, options.outermost)
        if unknown := [label for label in options.labels if label not in self.tagger.labels]:
            choices = ", ".join(self.tagger.labels)
            raise InputError(f"The model has no type {brief(unknown[0])}. Give --label one of {choices}.")
        self.finish([])

    def __call__(self, records: Iterable[Mapping[str, object]]) -> Iterator[Record]:
        """Yield a record for each, in order, reading well ahead."""
        return chain.from_iterable(self.annotate_all(lots_of(records)))

    def annotate_all(self, lots: Iterable[Lot]) -> Iterator[list[Record]]:
        """Annotate each lot in turn. Under `torchrun`, only the first process yields any."""
        each = distributed.map_shared if distributed.is_shared() else map
        return each(self.annotate, lots)

    def annotate(self, lot: Lot) -> list[Record]:
        return self.finish(self.tag(lot))

    def tag(self, lot: Lot) -> list[Record]:
        """Give new records with every entity that the model finds. `finish` comes next."""
        return list(tag_records(self.tagger, lot))

    def finish(self, records: list[Record], stages: Stages | None = None) -> list[Record]:
        """Run the stages, by default those of the options, and drop unwanted entities, in place."""
        stages = stages or self.options.stages
        attributes = self.options.wanted_attributes
        if stages.context or stages.codes or attributes:  # first: a scope runs across unwanted entities too
            records = list(self.context.stream(records, self.options.date_column))
        if self.options.labels or self.options.min_score or attributes:
            for record in records:
                self._drop_unwanted(record)
        if stages.elements:
            self._add_elements(records)
        if stages.codes:
            self._add_codes(records)
        return records

    def code(self, names: Sequence[str], label: str | None = None, top: int | None = None) -> list["Coding"]:
        """Code bare names by one label's table. With only one table, the label may be left out."""
        tables = self.suggesters
        if label is None and len(tables) == 1:
            (label,) = tables
        if label not in tables:
            raise InputError(f"Name the label whose table to use: one of {', '.join(tables)}.")
        return list(tables[label].code_all(names, top or self.options.top))

    def stamp(self) -> str:
        """Changes with the options, with a file of theirs or of the model, and with this code."""
        sources = [self.folder, *(Path(split_columns(each).path) for each in self.options.files)]
        files = [Path(__file__), *(file for source in sources for file in (source, *source.rglob("*")))]
        states = [(str(file), file.stat()) for file in sorted(filter(Path.is_file, files))]
        return repr([self.options, *((name, state.st_size, state.st_mtime_ns) for name, state in states)])

    @cached_property
    def suggesters(self) -> dict[str, "CodeSuggester"]:
        if not self.options.code_table:
            raise InputError("There is no code table. Start with --code-table TYPE=FILE.")
        from softlexicon.annotation.coding import read_suggesters

        return read_suggesters(self.options, self.tagger.labels)

    @cached_property
    def context(self) -> "Context":
        from softlexicon.context.attributes import Context

        return Context(self.options.cues)

    @cached_property
    def _splitter(self) -> "ElementSplitter":
        from softlexicon.terms.elements import ElementSplitter

        return ElementSplitter([*self.tagger.lexicon, *read_all_terms(self.options.lexicon)])

    def _drop_unwanted(self, record: Record) -> None:
        found, labels = record["entities"], self.options.labels
        record["entities"] = list(filter(self._is_wanted, found))
        if self.options.marks_dropped:  # a label that is left out altogether is no gap in the others
            dropped = [
                each
                for each in found
                if (not labels or each["label"] in labels) and not self._is_wanted(each)
            ]
            if dropped:
                record["unreviewed"] = [[entity["start"], entity["end"]] for entity in dropped]

    def _is_wanted(self, entity: Entity) -> bool:
        options, attributes = self.options, entity.get("attributes", {})
        return (
            (not options.labels or entity["label"] in options.labels)
            and entity.get("score", 1.0) >= options.min_score
            and all(attributes.get(key, UNKNOWN) in kept for key, kept in options.wanted_attributes.items())
        )

    def _add_elements(self, records: list[Record]) -> None:
        mentions = [(record["text"], entity) for record in records for entity in record["entities"]]
        splits = self._splitter.split_all(text[entity["start"] : entity["end"]] for text, entity in mentions)
        for (_, entity), elements in zip(mentions, splits, strict=True):
            entity["elements"] = elements

    def _add_codes(self, records: list[Record]) -> None:
        from softlexicon.annotation.coding import add_codes

        for label, suggester in self.suggesters.items():
            add_codes(records, label, suggester, self.options.top)
