"""Find entities in Chinese medical text: `load` a model, or `train` one.

Each name is imported on first use, so that the command line starts without torch.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datasets_scripts.corpora.named import load_named
    from datasets_scripts.corpus import load_corpus, read_corpus
    from datasets_scripts.errors import InputError
    from datasets_scripts.formats.features import PIPELINE_ENTITIES, RECORD_ENTITIES
    from datasets_scripts.formats.reading import Reading
    from datasets_scripts.formats.writing import write_records
    from datasets_scripts.records import Entity, Record
    from datasets_scripts.starter import starter_corpus, starter_lexicon
    from datasets_scripts.term_lists.words import Term, read_terms
    from datasets_scripts.texts import read_texts
    from modeling_softlexicon.tags import spans_to_tags, tag_names, tags_to_spans
    from softlexicon.annotation.tagging import tag_records
    from softlexicon.checkpoints.loading import (
        LexiconTokenizer,
        SoftLexiconConfig,
        SoftLexiconForTokenClassification,
        SoftLexiconPipeline,
        load,
    )
    from softlexicon.checkpoints.locating import starter_path
    from softlexicon.checkpoints.onnx_graphs import export
    from softlexicon.context.attributes import add_context, is_fact
    from softlexicon.evaluation.labels import relabel
    from softlexicon.evaluation.metric import compute_metrics, load_metric
    from softlexicon.evaluation.rows import Scores
    from softlexicon.evaluation.scoring import score
    from softlexicon.lexicons.defaults import default_lexicon
    from softlexicon.reports.highlighting import highlight
    from softlexicon.reports.pages import write_evaluation_page, write_predictions_page
    from softlexicon.terms.coding.suggester import CodeSuggester, Coding
    from softlexicon.terms.discovery import discover_terms
    from softlexicon.terms.elements import ElementSplitter, split_elements
    from softlexicon.training.pretraining import build_lexicon
    from softlexicon.training.run import train

_NAMES = {
    "softlexicon.checkpoints.loading": [
        "LexiconTokenizer",
        "SoftLexiconConfig",
        "SoftLexiconForTokenClassification",
        "SoftLexiconPipeline",
        "load",
    ],
    "softlexicon.checkpoints.locating": ["starter_path"],
    "softlexicon.context.attributes": ["add_context", "is_fact"],
    "softlexicon.evaluation.labels": ["relabel"],
    "softlexicon.evaluation.rows": ["Scores"],
    "softlexicon.training.run": ["train"],
    "softlexicon.training.pretraining": ["build_lexicon"],
    "softlexicon.lexicons.defaults": ["default_lexicon"],
    "softlexicon.annotation.tagging": ["tag_records"],
    "softlexicon.evaluation.scoring": ["score"],
    "softlexicon.evaluation.metric": ["compute_metrics", "load_metric"],
    "softlexicon.checkpoints.onnx_graphs": ["export"],
    "softlexicon.reports.highlighting": ["highlight"],
    "softlexicon.reports.pages": ["write_evaluation_page", "write_predictions_page"],
    "softlexicon.terms.coding.suggester": ["CodeSuggester", "Coding"],
    "softlexicon.terms.discovery": ["discover_terms"],
    "softlexicon.terms.elements": ["ElementSplitter", "split_elements"],
    "datasets_scripts.formats.writing": ["write_records"],
    "datasets_scripts.corpora.named": ["load_named"],
    "datasets_scripts.corpus": ["load_corpus", "read_corpus"],
    "datasets_scripts.formats.reading": ["Reading"],
    "datasets_scripts.formats.features": ["PIPELINE_ENTITIES", "RECORD_ENTITIES"],
    "datasets_scripts.texts": ["read_texts"],
    "datasets_scripts.records": ["Entity", "Record"],
    "datasets_scripts.errors": ["InputError"],
    "datasets_scripts.starter": ["starter_corpus", "starter_lexicon"],
    "datasets_scripts.term_lists.words": ["Term", "read_terms"],
    "modeling_softlexicon.tags": ["spans_to_tags", "tag_names", "tags_to_spans"],
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'softlexicon' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__


def _register_auto_classes() -> None:
    # Where one of these is what imports transformers, its class does not exist yet.
    ours = ("modeling_softlexicon.", "tokenization_lexicon.")
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(ours)]
    if not any(getattr(module.__spec__, "_initializing", False) for module in modules):
        import_module("softlexicon.checkpoints.loading")


class _RegisterAfterTransformers(SourceFileLoader):
    """Importing transformers takes seconds, so the Auto classes are told of ours once somebody else does."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "transformers" else None
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None
        spec.loader = cls(name, spec.loader.path)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register_auto_classes()


if sys.modules.get("transformers"):
    _register_auto_classes()
else:
    sys.meta_path.insert(0, _RegisterAfterTransformers)
