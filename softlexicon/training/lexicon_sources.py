"""The words and vectors that a run starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.term_lists.words import Term
from softlexicon.lexicons import defaults
from softlexicon.lexicons.building import BuiltLexicon
from softlexicon.lexicons.defaults import TermSources
from softlexicon.lexicons.encoder_vectors import encoder_vectors, is_encoder
from softlexicon.lexicons.vector_files import read_vectors
from softlexicon.lexicons.vectors import SIZE_SETTINGS
from tokenization_lexicon.lexicon import Lexicon
from tokenization_lexicon.vocabulary import Vocabulary


@dataclass(frozen=True)
class LexiconSources:
    built: BuiltLexicon  # a folder's or a model's vocabulary, with any vectors that were given
    own_terms: list[Term]
    default_terms: list[Term]
    names: list[str]  # for the model card
    later_terms: list[Term] = field(default_factory=list)  # they join the lexicon after training

    @property
    def merged_terms(self) -> list[Term]:
        """The user's terms in one shape, each with the types of all its lists."""
        return [Term(*row) for row in Lexicon(self.own_terms)]

    def withholding(self, labels: set[str]) -> "LexiconSources":
        """Keep the terms of these types from training. A model that saw them would only copy them."""
        early, later = [], []
        for term in self.merged_terms:
            if types := tuple(name for name in term.types if name in labels):
                later.append(term._replace(types=types))
            else:
                early.append(term)
        return replace(self, own_terms=early, later_terms=later)

    def vocabulary(self, texts: Iterable[str], counted_only: Iterable[str], labels: list[str]) -> Vocabulary:
        """Count the training `texts` last, so that the words that training sees come first."""
        keys = {table: vectors.keys for table, vectors in self.built.vectors.items()}
        characters = [key for key in keys.get("characters", ()) if len(key) == 1]
        terms = self.own_terms + self.default_terms
        counted = self.built.vocabulary.extended(
            counted_only, terms, labels, keys.get("words", ()), characters
        )
        return counted.extended(texts)


def read_sources(
    lexicon: TermSources,
    default_lexicon: str,
    vectors: Mapping[str, PathLike],
    allow_pickle: bool,
    inherited: Vocabulary | None,
) -> LexiconSources:
    """`inherited` is the vocabulary of a model that trains further."""
    sources = defaults.as_list(lexicon)
    folders = [source for source in sources if not isinstance(source, tuple) and Path(source).is_dir()]
    if len(folders) > 1:
        raise InputError(
            "Give one built lexicon at most. `softlexicon lexicon build` can join their sources."
        )
    if inherited and (folders or vectors):
        raise InputError("A model that trains further keeps its own vectors. Give it term lists only.")
    if inherited:
        built = BuiltLexicon(inherited, sources=["the model that it started from"])
    else:
        built = BuiltLexicon.load(Path(folders[0])) if folders else BuiltLexicon()
    for table, path in vectors.items():
        if table not in SIZE_SETTINGS:
            raise InputError(f"There are no {table!r} vectors. Use {', '.join(SIZE_SETTINGS)}.")
        is_taken = table == "characters" and is_encoder(path)
        built.vectors[table] = encoder_vectors(path) if is_taken else read_vectors(path, allow_pickle)
    if inherited or folders:  # these have made their own choice
        default_lexicon = "none"
    return LexiconSources(
        built,
        list(defaults.read_all_terms([source for source in sources if source not in folders])),
        list(defaults.default_lexicon(default_lexicon)),
        built.sources + defaults.name_sources(default_lexicon, [*sources, *vectors.values()]),
    )
