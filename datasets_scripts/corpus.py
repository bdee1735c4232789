"""The one way in for labelled text."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, as_input_error, ending_of, name_of, require_file
from datasets_scripts.files.telling import SAMPLES, tell
from datasets_scripts.formats import brat, ccks2017
from datasets_scripts.formats.collecting import Collector, Corpus
from datasets_scripts.formats.reading import Reading
from datasets_scripts.formats.registry import read_format
from datasets_scripts.quoting import brief
from datasets_scripts.records import Record

if TYPE_CHECKING:
    import datasets

__all__ = ["Corpus", "Reading", "load_corpus", "load_hub_dataset", "read_corpus", "read_dataset"]

HUB_PREFIX = "hf:"  # explicit, so that a mistyped path is never sent to a server
_OF_OBJECTS = ("label-studio", "doccano", "jsonl")

Source = PathLike | Corpus | Iterable[object]

logger = logging.getLogger(__name__)


def read_corpus(paths: Source, label: str | None = None, *, reading: Reading | None = None) -> Corpus:
    """Read labelled text in any supported format, afresh on every call, and log what was understood.

    `paths` is a file, a brat folder or `hf:owner/name[:config][@split]`, a list of these, a
    `datasets.Dataset`, or a list of records or of `tokens` with `ner_tags`. `label` names the type of
    mentions that have none. `reading` settles what the content leaves open.
    """
    reading = reading or Reading()
    reading = replace(reading, label=reading.label or label)
    if isinstance(paths, Corpus):
        return paths
    if isinstance(paths, Mapping):
        raise InputError(
            f"A mapping with the keys {brief(list(paths))} is not a corpus. "
            'Pass one split, such as dataset["train"], or a list of records.'
        )
    if hasattr(paths, "features"):
        return _with_records(_read_dataset(paths, "the dataset", reading), "the dataset")
    items = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    sources = [item for item in items if isinstance(item, str | os.PathLike)]
    if not items or len(sources) < len(items):
        places = [(f"record {number}", record) for number, record in enumerate(items, 1)]
        return _with_records(_read_objects(places, reading), "the list")
    once_each = {pair_of(source) or number: source for number, source in enumerate(sources)}.values()
    read = [(name_of(each), _with_records(_read_source(each, reading), name_of(each))) for each in once_each]
    whole = Corpus()
    for _, alike in groupby(read, lambda pair: pair[1].understood):
        names, corpus = [], Corpus()
        for name, own in alike:
            names.append(name)
            corpus.extend(own)
        _tell(names, corpus)
        whole.extend(corpus)
    return whole


def pair_of(source: PathLike) -> tuple[Path, Path] | None:
    """Give both files of a document that is kept in two. `folder/*` names each such document twice."""
    return ccks2017.pair_of(Path(source)) or brat.pair_of(Path(source))


def load_corpus(
    paths: Source, label: str | None = None, *, reading: Reading | None = None
) -> "datasets.Dataset":
    """Read as `read_corpus` does, into a `datasets.Dataset` of records. Repairs are logged."""
    import datasets

    from datasets_scripts.formats.features import LABELLED_RECORD, UNREVIEWED

    corpus = read_corpus(paths, label, reading=reading)
    for what, count in corpus.notes.items():
        logger.warning("%s: %d", what, count)
    records, features = corpus.records, LABELLED_RECORD
    if any("unreviewed" in record for record in records):
        records = [{"unreviewed": [], **record} for record in records]
        features = datasets.Features({**features, "unreviewed": UNREVIEWED})
    try:
        return datasets.Dataset.from_list(records, features)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The text {brief(error.object)} holds half of a surrogate pair, which a Dataset cannot store. "
            "Replace that character, or use read_corpus."
        ) from None


def load_hub_dataset(name: str) -> Mapping[str, "datasets.Dataset"]:
    """Load the splits of `owner/name` or `owner/name:config`."""
    import datasets

    repository, _, config = name.partition(":")
    if Path(repository).exists():  # `datasets` would read it through its cache
        raise InputError(f"{repository} is a local path. Name its files instead of a dataset.")
    try:
        return datasets.load_dataset(repository, config or None)
    except (OSError, RuntimeError, ValueError, datasets.exceptions.DatasetsError) as error:
        raise InputError(
            f"The Hub dataset {name} cannot be loaded: {error}\n"
            "Check its name, the network and your login, or download its files and name them."
        ) from error


def samples_of(records: Sequence[Record]) -> Iterator[str]:
    """Show mentions from across the records, with the text around them, so that a shift stands out."""
    mentions = [(record["text"], entity) for record in records for entity in record["entities"]]
    for text, entity in mentions[:: max(1, len(mentions) // SAMPLES)][:SAMPLES]:
        start, end = entity["start"], entity["end"]
        yield f"{text[max(0, start - 3) : start]}[{text[start:end]}]{text[end : end + 3]} {entity['label']}"


def _tell(names: Sequence[str], corpus: Corpus) -> None:
    labels = [entity["label"] for record in corpus.records for entity in record["entities"]]
    counts = {
        "records": len(corpus.records),
        "mentions": len(labels),
        "labels": len(set(labels)),
        "texts with no mention": sum(not record["entities"] for record in corpus.records),
    }
    name = f"{names[0]} and {len(names) - 1:,} more" if names[1:] else names[0]
    counted = ", ".join(f"{what}: {count:,}" for what, count in counts.items())
    tell(f"{name}: read as {corpus.understood[0]}; {counted}", samples_of(corpus.records))


def _with_records(corpus: Corpus, name: str) -> Corpus:
    if not corpus.records:
        dropped = "".join(f" ({what}: {count})" for what, count in corpus.notes.items())
        raise InputError(f"{name} holds no records{dropped}. Give at least one labelled text.")
    return corpus


def _read_source(source: PathLike, reading: Reading) -> Corpus:
    if str(source).startswith(HUB_PREFIX):
        name, _, split = str(source).removeprefix(HUB_PREFIX).replace("\\", "/").partition("@")
        splits = load_hub_dataset(name)
        if (split := split or "train") not in splits:
            raise InputError(f"{name} has no split {split!r}. Add one of @{', @'.join(splits)}.")
        return _read_dataset(splits[split], str(source), reading)
    collector = Collector(Path(source), reading)
    if not collector.path.is_dir():
        require_file(source)
    if ending_of(source) == ".parquet" and (dataset := _nested_parquet(collector.path)):
        return _read_dataset(dataset, str(source), reading)
    if collector.is_text and not collector.head and not pair_of(source):
        return Corpus()
    return read_format(collector)


def _nested_parquet(path: Path) -> "datasets.Dataset | None":
    """A Parquet file with a column of lists holds records. Any other is a table."""
    import datasets
    import pyarrow.parquet

    with as_input_error(path, "Export it again."):
        table = pyarrow.parquet.read_table(path)
        return datasets.Dataset(table) if any(map(pyarrow.types.is_nested, table.schema.types)) else None


def read_dataset(dataset: "datasets.Dataset", name: str, label: str | None) -> Corpus:
    """Read one split of a dataset on the Hub, and log what was understood."""
    corpus = _read_dataset(dataset, name, Reading(label=label))
    if corpus.records:
        _tell([name], corpus)
    return corpus


def _read_dataset(dataset: "datasets.Dataset", name: str, reading: Reading) -> Corpus:
    """A `ClassLabel` names numbered tags."""
    lists = {key: each.feature for key, each in (dataset.features or {}).items() if hasattr(each, "feature")}
    names = {key: dict(enumerate(each.names)) for key, each in lists.items() if hasattr(each, "names")}
    rows = (
        row | {key: [own.get(tag, str(tag)) for tag in row[key] or ()] for key, own in names.items()}
        for row in dataset.with_format(None)
    )
    return _read_objects([(f"{name}, row {number}", row) for number, row in enumerate(rows, 1)], reading)


def _read_objects(objects: list[tuple[str, object]], reading: Reading) -> Corpus:
    collector = Collector(Path(), reading if reading.format in _OF_OBJECTS else replace(reading, format=None))
    collector.objects = objects
    return read_format(collector, _OF_OBJECTS) if objects else Corpus()
