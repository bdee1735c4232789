"""Opening a checkpoint with the installed code, never with the code that it carries."""

import os
from json import JSONDecodeError
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from modeling_softlexicon.configuration_softlexicon import SoftLexiconConfig
from modeling_softlexicon.modeling_softlexicon import SoftLexiconForTokenClassification
from modeling_softlexicon.pipeline_softlexicon import SoftLexiconPipeline
from tokenization_lexicon.tokenization_lexicon import LexiconTokenizer

__all__ = [
    "LexiconTokenizer",
    "SoftLexiconConfig",
    "SoftLexiconForTokenClassification",
    "SoftLexiconPipeline",
    "load",
]

AutoConfig.register(SoftLexiconConfig.model_type, SoftLexiconConfig, exist_ok=True)
AutoModel.register(SoftLexiconConfig, SoftLexiconForTokenClassification, exist_ok=True)
AutoModelForTokenClassification.register(SoftLexiconConfig, SoftLexiconForTokenClassification, exist_ok=True)
AutoTokenizer.register(SoftLexiconConfig, LexiconTokenizer, exist_ok=True)


def locate(model: PathLike, revision: str | None = None) -> Path:
    """Give the folder of a checkpoint, downloading it if `model` is a Hub id."""
    folder = Path(model)
    if not folder.exists():
        # Only `owner/name` can be an id, so that a mistyped folder is not sent to the Hub.
        parts = os.fspath(model).split("/")
        if not isinstance(model, str) or len(parts) != 2 or Path(parts[0]).exists() or "\\" in model:
            raise InputError(
                f"There is no model at {model}. Give a checkpoint's folder, or a Hub id as owner/name."
            )
        from huggingface_hub import snapshot_download

        try:
            folder = Path(
                snapshot_download(model, revision=revision, ignore_patterns=["*.bin", "checkpoint-*"])
            )
        except Exception as error:  # the client's errors share no narrower class
            raise InputError(
                f"{model} is no folder here, and the Hub did not give it ({type(error).__name__}). "
                "Check the name and, for a private model, run `hf auth login`."
            ) from error
    for name in ("config.json", "vocabulary.json", "tokenizer_config.json"):
        if not (folder / name).is_file():
            raise InputError(f"{model} has no {name}. Give the folder that `softlexicon train` wrote, whole.")
    return folder


def load(
    model: PathLike,
    device: Any = None,
    backend: str = "torch",
    revision: str | None = None,
    dtype: Any = None,
    **options: Any,
) -> SoftLexiconPipeline:
    """Make a pipeline from a folder or a Hub id. It runs on a GPU if there is one.

    `backend="onnx"` uses the graph that `softlexicon export` added. `options` become the pipeline's defaults.
    """
    if backend not in ("torch", "onnx"):
        raise ValueError(f"The backend is {backend!r}; it must be torch or onnx.")
    folder = locate(model, revision)
    try:
        network = SoftLexiconForTokenClassification.from_pretrained(folder, dtype=dtype)
        tokenizer = LexiconTokenizer.from_pretrained(folder)
    except PermissionError:
        raise
    except (SafetensorError, JSONDecodeError, UnicodeError, RuntimeError, OSError, TypeError) as error:
        raise InputError(f"The model at {model} is damaged ({error}). Copy it again.") from error
    if device is None:
        device = "cuda" if torch.cuda.is_available() and backend == "torch" else "cpu"
    pipeline = SoftLexiconPipeline(
        model=network, tokenizer=tokenizer, task="token-classification", device=device, **options
    )
    if backend == "onnx":
        from softlexicon.checkpoints.onnx_graphs import run_by_onnx

        pipeline.tagger.model = run_by_onnx(network, folder)
    return pipeline
