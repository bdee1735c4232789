"""Users' files of vectors."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, require_file
from datasets_scripts.files.telling import tell
from datasets_scripts.quoting import visible
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH

MAX_LINE_BYTES = 1 << 20
PICKLE_MARK = b"\x80"

_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_Row = tuple[bytes, np.ndarray]


class Vectors(NamedTuple):
    keys: list[str]
    values: np.ndarray


def read_vectors(path: PathLike, allow_pickle: bool = False) -> Vectors:
    """Read word2vec text, with or without its header line, or word2vec binary, compressed or not.

    gensim's own format is a pickle, which can run any code, so it is read only with `allow_pickle`.
    """
    from gensim.utils import open as open_unpacked

    require_file(path)
    try:
        with open_unpacked(Path(path).resolve(), "rb") as file:
            first = file.readline(MAX_LINE_BYTES)
            if not first.startswith(PICKLE_MARK):
                rows = list(_word2vec_rows(first.removeprefix(BOM_UTF8), file))
            elif allow_pickle:
                rows = _pickled_rows(path)
            else:
                raise InputError(
                    f"{path} is a pickle, as gensim's own files are, and opening one can run any code. "
                    "If you trust its maker, add --allow-pickle. Otherwise ask for word2vec text or binary."
                )
        vectors = _usable(rows, path)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # unpacking and unpickling raise errors of any kind
        raise InputError(
            f"{path} is not a whole file of vectors ({visible(str(error))[:200]}). "
            "Give word2vec text or word2vec binary, in UTF-8."
        ) from error
    skipped = len(rows) - len(vectors.keys)
    note = f"; keys skipped as blank, too long or cut inside a character: {skipped:,}" if skipped else ""
    tell(f"{path}: {len(vectors.keys):,} vectors of {vectors.values.shape[1]} values{note}.", vectors.keys)
    return vectors


def _pickled_rows(path: PathLike) -> list[_Row]:
    from gensim.utils import SaveLoad

    loaded = SaveLoad.load(str(Path(path).resolve()))
    table = getattr(loaded, "wv", loaded)
    return list(zip(map(str.encode, table.index_to_key), table.vectors, strict=True))


def _word2vec_rows(first: bytes, file: IO[bytes]) -> Iterator[_Row]:
    """gensim's reader fails on a key that is or holds a space, as published files have them."""
    if b"\r" in first.rstrip():
        raise ValueError("its lines end in CR alone; convert them to LF")
    lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
    header = re.fullmatch(rb"\s*(\d+)\s+(\d+)\s*", first)
    if not header:
        numbers = takewhile(_NUMBER.fullmatch, reversed(first.split()[1:]))
        yield from _text_rows(chain([first], lines), len(list(numbers)), 1)
        return
    count, size = map(int, header.groups())
    start = file.tell()
    last = next(filter(bytes.strip, lines), b"").split()[1:][-2:]
    file.seek(start)
    is_text = bool(last) and all(map(_NUMBER.fullmatch, last))
    found = 0
    for row in _text_rows(lines, size, 2) if is_text else _binary_rows(file, size):
        found += 1
        yield row
    if found < count:
        raise ValueError(f"its first line promises {count:,}, and it holds {found:,}")


def _text_rows(lines: Iterable[bytes], size: int, first_number: int) -> Iterator[_Row]:
    for number, line in enumerate(lines, first_number):
        if not line.strip():
            continue
        parts = line.rsplit(maxsplit=size)
        key = parts.pop(0) if len(parts) > size else b""
        key_lost = not key and not line[:1].isspace()
        value_in_key = re.search(rb"\s-?\d+\.\d+$", key)
        if not size or len(parts) < size or key_lost or value_in_key:
            raise ValueError(f"line {number} is not a key and {size or 'its'} numbers")
        yield key, np.array(parts, np.float32)


def _binary_rows(file: IO[bytes], size: int) -> Iterator[_Row]:
    content, start = file.read(), 0
    while (space := content.find(b" ", start)) >= 0:
        yield content[start:space].strip(b"\n"), np.frombuffer(content, "<f4", size, space + 1)
        start = space + 1 + 4 * size


def _usable(rows: list[_Row], path: PathLike) -> Vectors:
    """word2vec cuts a long key at a byte, so a few may not decode. Many mean another encoding."""
    kept, undecoded = {}, 0
    for raw_key, values in rows:
        try:
            key = raw_key.decode().strip()
        except UnicodeDecodeError:
            undecoded += 1
            continue
        if 0 < len(key) <= MAX_WORD_LENGTH and key not in kept:
            kept[key] = values
    if undecoded > max(1, len(rows) // 20):
        raise InputError(f"{path}: {undecoded:,} of {len(rows):,} keys are not UTF-8. Convert it to UTF-8.")
    table = np.array(list(kept.values()), np.float32)
    if not table.size or not np.isfinite(table).all():
        raise InputError(f"{path} holds no vectors, or values that are not finite. Give another file.")
    return Vectors(list(kept), table)
