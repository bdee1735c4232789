"""Codes for the entities whose label has a table."""

from collections.abc import Sequence

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.sources import split_source
from datasets_scripts.records import Record
from softlexicon.annotation.options import Options
from softlexicon.terms.coding.parts import MAX_NAME_LENGTH
from softlexicon.terms.coding.suggester import TEXT_BEFORE, CodeSuggester


def read_suggesters(options: Options, labels: Sequence[str]) -> dict[str, CodeSuggester]:
    tables = _files_by_label("--code-table", options.code_table, labels)
    examples = _files_by_label("--examples", options.examples, list(tables))
    return {
        label: CodeSuggester(table, examples.get(label, ()), options.aliases or ())
        for label, table in tables.items()
    }


def add_codes(records: Sequence[Record], label: str, suggester: CodeSuggester, top: int) -> None:
    """A mention too long to be a name gets no code."""
    mentions = [
        (record["text"], entity)
        for record in records
        for entity in record["entities"]
        if entity["label"] == label and entity["end"] - entity["start"] <= MAX_NAME_LENGTH
    ]
    names = [text[entity["start"] : entity["end"]] for text, entity in mentions]
    before = [text[max(0, entity["start"] - TEXT_BEFORE) : entity["start"]] for text, entity in mentions]
    for (_, entity), coding in zip(mentions, suggester.code_all(names, top, before=before), strict=True):
        entity["codes"], entity["parts"] = coding["codes"], coding["parts"]


def _files_by_label(option: str, sources: Sequence[str], labels: Sequence[str]) -> dict[str, PathLike]:
    files = {}
    for source in sources:
        label, path = split_source(source)
        if label is None or label not in labels or label in files or source.endswith("="):
            raise InputError(
                f"{option} {source}: write TYPE=FILE, once a type, with one of {', '.join(labels)}."
            )
        files[label] = path
    return files
