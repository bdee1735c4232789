"""The one way in for labelled text."""

import logging
import os
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import JSON_ENDINGS, looks_like_json, read_json
from datasets_scripts.files.lines import PathLike, ending_of, name_of, read_lines, require_file
from datasets_scripts.files.tables import EXCEL_ENDINGS, TABLE_ENDINGS, NoHeaderError
from datasets_scripts.formats.collecting import Corpus
from datasets_scripts.formats.json_forms import TAG_KEYS, read_objects
from datasets_scripts.formats.reading import Reading
from datasets_scripts.formats.standoff import read_brat, read_brat_folder, read_piped
from datasets_scripts.formats.tagged import is_tag_line, read_conll
from datasets_scripts.formats.term_contexts import read_term_contexts
from datasets_scripts.quoting import brief

if TYPE_CHECKING:
    import datasets

__all__ = ["Corpus", "Reading", "load_corpus", "load_hub_dataset", "read_corpus", "read_dataset"]

HUB_PREFIX = "hf:"  # explicit, so that a mistyped path is never sent to a server

Source = PathLike | Corpus | Iterable[Any]

logger = logging.getLogger(__name__)


def read_corpus(paths: Source, label: str | None = None, *, reading: Reading | None = None) -> Corpus:
    """Read labelled text in any supported form, afresh on every call.

    `paths` is a file, a brat folder or `hf:owner/name[:config][@split]`, a list of these, a
    `datasets.Dataset`, or a list of records or of `tokens` with `ner_tags`. `label` names the type of
    mentions that have none.
    """
    label = label or (reading or Reading()).label
    if isinstance(paths, Corpus):
        return paths
    if isinstance(paths, Mapping):
        raise InputError(
            f"A mapping with the keys {brief(list(paths))} is not a corpus. "
            'Pass one split, such as dataset["train"], or a list of records.'
        )
    if hasattr(paths, "features"):
        return _with_records(read_dataset(paths, "the dataset", label), "the dataset")
    sources: list[Any] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not sources or not all(isinstance(source, str | os.PathLike) for source in sources):
        places = ((f"record {number}", record) for number, record in enumerate(sources, 1))
        return _with_records(read_objects(places, label), "the list")
    corpus = Corpus()
    named = {Path(source) for source in sources}
    for source in sources:
        if ending_of(source) == ".txt" and Path(source).with_suffix(".ann") in named:
            continue  # `brat/*` names each document twice
        corpus.extend(_with_records(_read_source(source, label), name_of(source)))
    return corpus


def load_corpus(paths: Source, label: str | None = None) -> "datasets.Dataset":
    """Read as `read_corpus` does, into a `datasets.Dataset` of records. Repairs are logged."""
    import datasets

    corpus = read_corpus(paths, label)
    for what, count in corpus.notes.items():
        logger.warning("%s: %d", what, count)
    number, string = datasets.Value("int64"), datasets.Value("string")
    entity = {"start": number, "end": number, "label": string}
    features = datasets.Features({"text": string, "entities": datasets.List(entity)})
    try:
        return datasets.Dataset.from_list(corpus.records, features)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The text {brief(error.object)} holds half of a surrogate pair, which a Dataset cannot store. "
            "Replace that character, or use read_corpus."
        ) from None


def load_hub_dataset(name: str) -> Mapping[str, Any]:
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


def _with_records(corpus: Corpus, name: str) -> Corpus:
    if not corpus.records:
        dropped = "".join(f" ({what}: {count})" for what, count in corpus.notes.items())
        raise InputError(f"{name} holds no records{dropped}. Give at least one labelled text.")
    return corpus


def _read_source(source: PathLike, label: str | None) -> Corpus:
    if str(source).startswith(HUB_PREFIX):
        name, _, split = str(source).removeprefix(HUB_PREFIX).replace("\\", "/").partition("@")
        splits = load_hub_dataset(name)
        if (split := split or "train") not in splits:
            raise InputError(f"{name} has no split {split!r}. Add one of @{', @'.join(splits)}.")
        return read_dataset(splits[split], str(source), label)
    path, ending = Path(source), ending_of(source)
    if path.is_dir():
        return read_brat_folder(path)
    require_file(path)
    if ending == ".ann" or (ending == ".txt" and path.with_suffix(".ann").exists()):
        return read_brat(path if ending == ".ann" else path.with_suffix(".ann"))
    try:
        if ending == ".parquet":
            return _read_parquet(path, label)
        if ending in EXCEL_ENDINGS:
            return read_term_contexts(path, label)
        return _read_text_file(path, label)
    except NoHeaderError as error:
        if ending in TABLE_ENDINGS:
            raise InputError(f"{error} Name its columns term (术语) and context (上下文).") from None
        raise InputError(
            f"{name_of(path)}: no labels were found. Give record JSON Lines, a token and its tag a line, "
            "an export of doccano, Label Studio or brat, or a table of terms and contexts."
        ) from None


def _read_text_file(path: Path, label: str | None) -> Corpus:
    """Tell the form from the first lines, since the file's ending says little."""
    lines = list(read_lines(path))
    head = list(islice(filter(str.strip, lines), 20))
    if not head:
        return Corpus()
    if not is_tag_line(head[0]) and looks_like_json(head[0]):
        return read_objects(read_json(lines, path), label)
    if "|||" in head[0]:
        return read_piped(lines, path)
    if 2 * sum(map(is_tag_line, head)) >= len(head):
        return read_conll(lines, path, label)
    if ending_of(path) in JSON_ENDINGS:
        return read_objects(read_json(lines, path), label)
    return read_term_contexts(path, label, lines)


def _read_parquet(path: Path, label: str | None) -> Corpus:
    import datasets
    import pyarrow.parquet

    try:
        return read_term_contexts(path, label)
    except NoHeaderError:
        return read_dataset(datasets.Dataset(pyarrow.parquet.read_table(path)), str(path), label)


def read_dataset(dataset: Any, name: str, label: str | None) -> Corpus:
    """Read a `datasets.Dataset`, whose `ClassLabel` names numbered tags."""
    features = dataset.features or {}
    tags = next((features[key] for key in TAG_KEYS if key in features), None)
    tag_names = getattr(getattr(tags, "feature", None), "names", ())
    rows = enumerate(dataset.with_format(None), 1)
    return read_objects(((f"{name}, row {number}", row) for number, row in rows), label, tag_names)
