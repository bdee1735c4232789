"""A ranker in one safetensors file: the table and aliases as JSON, and what was learned as arrays."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple, TypeGuard

import numpy as np
import safetensors.numpy
from scipy.sparse import csr_array

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike, require_file
from datasets_scripts.files.outputs import open_output
from softlexicon.terms.coding.history import Shares
from softlexicon.terms.coding.learning import Learned
from softlexicon.terms.coding.memory import Labelled
from softlexicon.terms.coding.network import Network
from softlexicon.terms.coding.units import Views

ENDING = ".safetensors"
FORMAT = 1


class Saved(NamedTuple):
    table: list[tuple[str, str]]
    aliases: list[tuple[str, str]]
    shares: dict[str, Shares]
    learned: Learned | None


def is_saved(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(ENDING)


def require_ending(path: PathLike) -> None:
    if not is_saved(path):
        raise InputError(f"{path}: end the name of a saved ranker in {ENDING}.")


def save_ranker(path: PathLike, saved: Saved) -> None:
    require_ending(path)
    shares = {key: list(entries.items()) for key, entries in saved.shares.items()}
    text = json.dumps({"format": FORMAT, "table": saved.table, "aliases": saved.aliases, "shares": shares})
    arrays = {"json": np.frombuffer(text.encode(), np.uint8)}
    if saved.learned:
        ((units, owners), labels), first, second = saved.learned
        arrays["owners"] = owners
        for name, matrix in (("units", units), ("labels", labels)):
            parts = {"indices": matrix.indices, "indptr": matrix.indptr, "shape": np.array(matrix.shape)}
            arrays |= {f"{name}.{part}": array for part, array in parts.items()}
        for name, network in (("first", first), ("second", second)):
            arrays |= {f"{name}.{part}": array for part, array in network._asdict().items()}
    with open_output(path, binary=True) as stream:
        stream.write(
            safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
        )


def load_ranker(path: PathLike) -> Saved:
    require_file(path)
    try:
        arrays = safetensors.numpy.load_file(path)
        stored = json.loads(arrays["json"].tobytes())
        if stored["format"] == FORMAT:
            shares = {key: dict(entries) for key, entries in stored["shares"].items()}
            return Saved(
                stored["table"], stored["aliases"], shares, _learned(arrays) if "owners" in arrays else None
            )
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is not a whole saved ranker. Write one with `softlexicon code --save`."
        ) from None
    raise InputError(f"{path} was saved by a newer version. Upgrade softlexicon, or learn it again.")


def _learned(arrays: Mapping[str, np.ndarray]) -> Learned:
    def ones(name: str) -> csr_array:
        indices, bounds, shape = (arrays[f"{name}.{part}"] for part in ("indices", "indptr", "shape"))
        matrix = csr_array((np.ones(len(indices), np.float32), indices, bounds), tuple(shape))
        matrix.check_format()
        return matrix

    networks = (
        Network(*(arrays[f"{name}.{part}"] for part in Network._fields)) for name in ("first", "second")
    )
    return Learned(Labelled(Views(ones("units"), arrays["owners"]), ones("labels")), *networks)
