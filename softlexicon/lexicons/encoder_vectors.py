"""Character vectors from a pretrained encoder, so that a small model starts with some of its knowledge."""

import os
from pathlib import Path

import torch
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from datasets_scripts.corpus import HUB_PREFIX
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from modeling_softlexicon.bert_features import character_token_ids
from modeling_softlexicon.configuration_softlexicon import SoftLexiconConfig
from softlexicon.lexicons.vector_files import Vectors


def is_encoder(source: PathLike) -> bool:
    return os.fspath(source).startswith(HUB_PREFIX) or Path(source).is_dir()


@torch.no_grad()
def encoder_vectors(source: PathLike) -> Vectors:
    """Give the main components of its input vectors, as many as a character has by default."""
    name = os.fspath(source).removeprefix(HUB_PREFIX)
    if Path(name).is_dir() and not Path(name, "config.json").is_file():
        raise InputError(f"{name} has no config.json, so it is no encoder. Give one, or a file of vectors.")
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    *by_code, unknown, _, _ = character_token_ids(tokenizer, variants="").tolist()
    rows = {chr(code): row for code, row in enumerate(by_code) if row != unknown and chr(code).strip()}
    table = AutoModel.from_pretrained(name, trust_remote_code=False).get_input_embeddings().weight
    directions = normalize(table[list(rows.values())].float())
    directions -= directions.mean(0)
    _, _, axes = torch.linalg.svd(directions, full_matrices=False)
    return Vectors(list(rows), (directions @ axes[: SoftLexiconConfig.character_size].T).numpy())
