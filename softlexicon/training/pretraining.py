"""`build_lexicon`: the part of training that needs only raw text."""

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder, require_free_folder
from modeling_softlexicon.configuration_softlexicon import SoftLexiconConfig
from softlexicon.lexicons import defaults as lexicons
from softlexicon.lexicons.building import BuiltLexicon
from softlexicon.lexicons.vectors import SIZE_SETTINGS, train_vectors
from softlexicon.training.raw_text import Paths, unlabeled_texts
from softlexicon.training.recipes import make_recipe
from tokenization_lexicon.vocabulary import Vocabulary


def build_lexicon(
    output: PathLike,
    unlabeled: Paths,
    lexicon: lexicons.TermSources = (),
    default_lexicon: str = "both",
    preset: str = "default",
    seed: int = 42,
    **settings: object,
) -> None:
    """Count words in raw text, train vectors on it, and write a folder for `train(lexicon=...)`."""
    require_free_folder(output)
    recipe = make_recipe(preset, settings)
    config, texts = SoftLexiconConfig(**recipe.config), unlabeled_texts(unlabeled)
    terms = lexicons.read_all_terms(lexicon) + lexicons.default_lexicon(default_lexicon)
    vocabulary = Vocabulary().extended(texts, terms)
    if not vocabulary.characters:
        raise InputError("The unlabelled files hold no text. Give files with one text a line.")
    sizes = {table: getattr(config, size) for table, size in SIZE_SETTINGS.items()}
    vectors = train_vectors(sizes, texts, vocabulary, recipe.vector_epochs, seed)
    with new_folder(output) as folder:
        BuiltLexicon(vocabulary, vectors, lexicons.name_sources(default_lexicon, lexicon)).save(folder)
