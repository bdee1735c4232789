"""The network run by ONNX Runtime, from a checkpoint's files. It imports neither torch nor transformers."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import safe_open

from datasets_scripts.errors import InputError
from modeling_softlexicon.backends import CPU_LIMITS, Batch, run_in_threads
from modeling_softlexicon.embedding_kernels import TABLE_NAMES, Tables
from modeling_softlexicon.states import PARAMETERS, Found, States
from tokenization_lexicon.features import Featurizer
from tokenization_lexicon.vocabulary import FORMAT_VERSION, Vocabulary

try:
    import onnxruntime
except ImportError as error:
    raise InputError(
        'The ONNX back end is not installed. In the checkout, run: pip install ".[onnx]"'
    ) from error

FOLDER = "onnx"
STAMP = "weights.sha256"
# The runtime's int8 kernel takes six rows at a time, and more characters would overflow a core's cache.
RUN_ROWS, RUN_WIDTH = 6, 256

Inputs = Callable[[list[str], np.ndarray], np.ndarray]  # from texts and their lengths to the encoder's input


@dataclass
class StoredConfig:
    """The values of config.json that tagging reads. Format 1 lacks those with defaults."""

    entity_labels: list[str]
    crf_scheme: str
    window_length: int
    segment_words: str
    spare_character_rows: int
    tokenizer_fingerprint: str
    format_version: int
    bert: dict | None = None
    entity_layers: int = 1
    renders_text: bool = False

    @classmethod
    def read(cls, checkpoint: Path) -> Self:
        stored = json.loads((checkpoint / "config.json").read_bytes())
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})

    @property
    def needs_torch(self) -> bool:
        """A later format is left to the model's class too, which refuses it."""
        return bool(self.bert) or self.segment_words != "none" or self.format_version > FORMAT_VERSION


def weights_digest(checkpoint: Path) -> str:
    with (checkpoint / "model.safetensors").open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()


def graphs_of(checkpoint: Path) -> Path:
    """Give the folder of the graphs, if they were made from these weights."""
    stamp, mend = checkpoint / FOLDER / STAMP, f"Run: softlexicon export {checkpoint}"
    if not stamp.is_file():
        raise InputError(f"{checkpoint} has no ONNX graph. {mend}")
    if stamp.read_text("ascii") != weights_digest(checkpoint):
        raise InputError(f"The graph in {stamp.parent} was made from other weights. {mend}")
    return stamp.parent.resolve()


class Graph:
    """A function of `[rows, width, ...]` values and the rows' lengths."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core gets its own batch
        try:
            self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # the runtime's errors share no narrower class
            raise InputError(f"{path} is damaged ({error}). Run `softlexicon export` again.") from error
        self.path = path

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Graph, (self.path,)

    def __call__(self, values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        step = RUN_ROWS * max(RUN_WIDTH // values.shape[1], 1)
        runs = (
            {"values": values[first : first + step], "lengths": lengths[first : first + step]}
            for first in range(0, len(lengths), step)
        )
        return np.concatenate([self.session.run(None, given)[0] for given in runs])


def _weights(checkpoint: Path, names: list[str]) -> dict[str, np.ndarray]:
    """Read those of the named weights that the checkpoint has."""
    with safe_open(checkpoint / "model.safetensors", "numpy") as file:
        stored = set(file.keys())
        return {name: file.get_tensor(name) for name in names if name in stored}


class StoredInputs:
    """The encoder's input from the checkpoint's own vocabulary and vectors."""

    def __init__(self, checkpoint: Path, config: StoredConfig) -> None:
        vocabulary = Vocabulary.load(checkpoint / "vocabulary.json")
        if vocabulary.layout()["tokenizer_fingerprint"] != config.tokenizer_fingerprint:
            raise InputError(f"The tokenizer in {checkpoint} belongs to another model. Copy the model again.")
        exponent = json.loads((checkpoint / "tokenizer_config.json").read_bytes())["count_exponent"]
        self.featurizer = Featurizer(vocabulary, exponent, segmented=False)
        names = {f"embeddings.tables.{table}.weight": table for table in TABLE_NAMES}
        weights = _weights(checkpoint, [*names, "embeddings.character_rows"])
        rows = weights.pop("embeddings.character_rows")
        vectors = {names[name]: table.astype(np.float32) for name, table in weights.items()}
        self.tables = Tables(vectors, rows, config.spare_character_rows)

    def __call__(self, texts: list[str], lengths: np.ndarray) -> np.ndarray:
        return self.tables.embed(*self.featurizer.joined(texts))


class OnnxBackend:
    def __init__(self, checkpoint: Path, graphs: Path, inputs: Inputs) -> None:
        self.config, self.inputs = StoredConfig.read(checkpoint), inputs
        self.limits = CPU_LIMITS[bool(self.config.bert)]
        self.encoder = Graph(graphs / "encoder.onnx")
        self.states = States(self.config.entity_labels, self.config.crf_scheme)
        self.parameters = []
        for crf in ["crf", *(f"inner_crfs.{layer}" for layer in range(self.config.entity_layers - 1))]:
            weights = _weights(checkpoint, [f"{crf}.{name}" for name in PARAMETERS])
            self.parameters.append([weights[f"{crf}.{name}"].astype(np.float32) for name in PARAMETERS])

    def emissions(self, texts: list[str], lengths: np.ndarray) -> np.ndarray:
        return self.encoder(self.inputs(texts, lengths), lengths)

    def entities(self, layer: int, emissions: np.ndarray, lengths: np.ndarray) -> list[Found]:
        return self.states.decode(self.parameters[layer], emissions, lengths)

    def run(self, work: Callable[[Batch], None], batches: list[Batch]) -> None:
        if len(batches) == 1 and not self.config.needs_torch:
            work(batches[0])
        else:
            run_in_threads(work, batches, _threads())


def _threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
