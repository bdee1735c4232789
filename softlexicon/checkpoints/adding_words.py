"""A copy of a checkpoint with more words in its lexicon."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder
from softlexicon.checkpoints.loading import load, locate
from tokenization_lexicon.lexicon import TermLike


def add_words(model: PathLike, terms: Iterable[TermLike], output: Path) -> int:
    """Write the copy to the new folder `output`, and count the words that were new."""
    source = locate(model)
    if source.resolve() in output.resolve().parents:
        raise InputError(f"{output} is inside the model. Choose a folder beside it.")
    with new_folder(output) as folder:
        pipeline = load(source, device="cpu")
        added = pipeline.tokenizer.add_words(terms)
        saved_anew = shutil.ignore_patterns(".*", "*.py", "*.safetensors")
        shutil.copytree(source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True, ignore=saved_anew)
        pipeline.save_pretrained(folder)  # all of it: an older model's code cannot run today's tokenizer
    return added
