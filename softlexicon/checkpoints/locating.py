"""From a model's name to its folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from pathlib import Path

from safetensors import SafetensorError

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike

STARTER = "starter"


def starter_path() -> Path:
    """The folder of the pretrained checkpoint, for the Auto classes and the stock `Trainer`."""
    return Path(__file__).with_name(STARTER)


def locate(model: PathLike, revision: str | None = None) -> Path:
    """Give the folder of a checkpoint, downloading it if `model` is a Hub id."""
    folder = Path(model)
    if os.fspath(model) == STARTER and not (folder / "config.json").exists():
        return starter_path()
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


@contextmanager
def blaming_damage(model: PathLike) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except (
        SafetensorError,
        JSONDecodeError,
        UnicodeError,
        RuntimeError,
        OSError,
        TypeError,
        KeyError,
    ) as error:
        raise InputError(f"The model at {model} is damaged ({error}). Copy it again.") from error


def require_backend(backend: str) -> None:
    if backend not in ("torch", "onnx"):
        raise ValueError(f"The backend is {backend!r}; it must be torch or onnx.")
