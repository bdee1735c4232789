"""A lexicon with the counts and vectors that raw text gave it, kept in a folder."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from safetensors.numpy import load_file, save_file

from datasets_scripts.errors import InputError
from datasets_scripts.texts import read_texts
from softlexicon.lexicons import defaults as lexicons
from softlexicon.lexicons.vectors import Repeatable, Vectors, match_rows
from tokenization_lexicon.vocabulary import Vocabulary


@dataclass
class BuiltLexicon:
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    vectors: dict[str, Vectors] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)  # of the words, for the model card

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder / "vocabulary.json")
        names, tensors = self.vocabulary.row_names(), {}
        for table, vectors in self.vectors.items():
            tensors[f"{table}.rows"], tensors[table] = match_rows(names[table], vectors)
        save_file(tensors, folder / "vectors.safetensors")
        (folder / "sources.json").write_text(json.dumps(self.sources))

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / "vectors.safetensors").is_file():
            raise InputError(
                f"{folder} is a folder that `softlexicon lexicon build` did not write. Name a file."
            )
        vocabulary, tensors = (
            Vocabulary.load(folder / "vocabulary.json"),
            load_file(folder / "vectors.safetensors"),
        )
        names = vocabulary.row_names()
        keys = {table: [names[table][row] for row in tensors[f"{table}.rows"].tolist()] for table in names}
        return cls(
            vocabulary,
            {table: Vectors(keys[table], tensors[table]) for table in names},
            json.loads((folder / "sources.json").read_bytes()),
        )


def unlabeled_texts(paths: Any, excluded: Iterable[str] = ()) -> Repeatable:
    """Stream the texts of some files, as often as needed, less those that are held out."""
    paths, excluded = lexicons.as_list(paths), {"", *excluded}
    for path in map(Path, paths):
        if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            raise InputError(
                f"{path} is a pipe, and raw text is read several times. Save it to a file first."
            )
    return Repeatable(
        lambda: (row["text"] for path in paths for row in read_texts([path]) if row["text"] not in excluded)
    )
