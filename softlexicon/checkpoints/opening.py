"""A checkpoint as the annotator sees it, whichever back end runs it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from datasets_scripts.files.lines import PathLike
from tokenization_lexicon.lexicon import Lexicon, TermLike


class EntityFinder(Protocol):
    @property
    def labels(self) -> list[str]: ...

    @property
    def lexicon(self) -> Lexicon: ...

    def __call__(self, texts: Iterable[str], /) -> Iterable[Sequence[Mapping[str, Any]]]:
        """Give each text's entities as the Hugging Face pipeline shapes them."""


def open_tagger(
    model: PathLike,
    device: str | None = None,
    backend: str = "torch",
    force: Sequence[TermLike] = (),
    block: Sequence[TermLike] = (),
) -> EntityFinder:
    from softlexicon.checkpoints.loading import load

    return load(model, device, backend, force=force or None, block=block or None)
