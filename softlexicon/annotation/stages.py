"""What may follow tagging. A stage adds its fields to the entities of one record."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.records import Record
from datasets_scripts.term_lists.words import split_source
from softlexicon.terms.coding.suggester import CodeSuggester
from softlexicon.terms.elements import ElementSplitter
from tokenization_lexicon.lexicon import TermLike

Stage = Callable[[Record], None]


class Elements:
    def __init__(self, terms: Iterable[TermLike]) -> None:
        self.splitter = ElementSplitter(terms)

    def __call__(self, record: Record) -> None:
        splits = self.splitter.split_all(entity["word"] for entity in record["entities"])
        for entity, elements in zip(record["entities"], splits, strict=True):
            entity["elements"] = elements


class Codes:
    """Codes the entities whose label has a table."""

    def __init__(
        self, tables: Mapping[str, PathLike], examples: Mapping[str, PathLike], aliases: Path | None, top: int
    ) -> None:
        self.top = top
        self.suggesters = {
            label: CodeSuggester(table, examples.get(label, ()), aliases or ())
            for label, table in tables.items()
        }

    def __call__(self, record: Record) -> None:
        for entity in record["entities"]:
            if suggester := self.suggesters.get(entity["label"]):
                entity["parts"] = suggester.suggest(entity["word"], self.top)


def files_by_label(option: str, sources: Sequence[str], labels: Sequence[str]) -> dict[str, PathLike]:
    files = {}
    for source in sources:
        label, path = split_source(source)
        if label is None or label not in labels or label in files or source.endswith("="):
            raise InputError(
                f"{option} {source}: write TYPE=FILE, once a type, with one of {', '.join(labels)}."
            )
        files[label] = path
    return files
