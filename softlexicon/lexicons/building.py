"""A lexicon with the counts and vectors that raw text gave it, kept in a folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from safetensors.numpy import load_file, save_file

from datasets_scripts.errors import InputError
from softlexicon.lexicons.vector_files import Vectors
from softlexicon.lexicons.vectors import match_rows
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
