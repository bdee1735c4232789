"""A checkpoint as the annotator sees it, whichever back end runs it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from datasets_scripts.files.lines import PathLike
from modeling_softlexicon.backends import Backend
from modeling_softlexicon.constraints import Constraints
from modeling_softlexicon.tagger import Entity, Tagger, chunks
from softlexicon.checkpoints.locating import blaming_damage, locate, require_backend
from tokenization_lexicon.features import Featurizer
from tokenization_lexicon.lexicon import Lexicon, TermLike


class EntityFinder(Protocol):
    """A pipeline, or what `open_tagger` gives."""

    def __call__(self, texts: Iterable[str], /) -> Iterable[Sequence[Entity]]: ...


@dataclass
class OpenTagger:
    tagger: Tagger
    lexicon: Lexicon

    @property
    def labels(self) -> list[str]:
        return self.tagger.labels

    def __call__(self, texts: Iterable[str], /) -> Iterator[list[Entity]]:
        for chunk in chunks(texts):
            yield from self.tagger(chunk)


def open_tagger(
    model: PathLike,
    device: str | None = None,
    backend: str = "torch",
    force: Sequence[TermLike] = (),
    block: Sequence[TermLike] = (),
    outermost: bool = False,
) -> OpenTagger:
    runner, featurizer = _open(model, device, backend)
    constraints = Constraints(*map(featurizer.exact_lexicon, (force, block))) if force or block else None
    return OpenTagger(Tagger(runner, constraints, outermost=outermost), featurizer.vocabulary.lexicon)


def _open(model: PathLike, device: str | None, backend: str) -> tuple[Backend, Featurizer]:
    """Importing torch and transformers takes seconds, so ONNX Runtime does without them where it can."""
    require_backend(backend)
    folder = locate(model)
    if backend == "onnx":
        from softlexicon.checkpoints.onnx_backend import OnnxBackend, StoredConfig, StoredInputs, graphs_of

        with blaming_damage(model):
            if not (config := StoredConfig.read(folder)).needs_torch:
                inputs = StoredInputs(folder, config)
                return OnnxBackend(folder, graphs_of(folder), inputs), inputs.featurizer
    from softlexicon.checkpoints.loading import load

    pipeline = load(folder, device, backend)
    return pipeline.backend, pipeline.tokenizer.featurizer
