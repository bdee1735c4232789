"""The token-classification pipeline: whole texts in, entities with the CRF's probabilities out."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, cast

import torch
from transformers import TokenClassificationPipeline

from .backends import Backend
from .constraints import Constraints
from .private_model import PrivateByDefault
from .tagger import Entity, Tagger, chunks
from .torch_backend import TorchBackend

if TYPE_CHECKING:  # before 5.10, transformers copies only the files that this one names
    from .bert_features import Reader  # noqa: F401
    from .compiling import compiled  # noqa: F401
    from .configuration_softlexicon import SoftLexiconConfig  # noqa: F401
    from .crf_kernels import decode  # noqa: F401
    from .crf_recursions import viterbi  # noqa: F401
    from .embedding_kernels import Tables  # noqa: F401
    from .embeddings import PLANE  # noqa: F401
    from .encoders import Encoder  # noqa: F401
    from .rendering import Rendering  # noqa: F401
    from .sentences import SENTENCE_END  # noqa: F401
    from .states import States  # noqa: F401
    from .tags import Span  # noqa: F401
    from .windows import Window  # noqa: F401

Terms = list[str | Sequence]


class SoftLexiconPipeline(PrivateByDefault, TokenClassificationPipeline):
    """Finds entities in texts of any length.

    A string gives a list of `{"entity_group", "word", "start", "end", "score"}`, and a list gives a list of
    those. A dataset, or any other iterable of texts or of rows with a `text`, gives an iterator in its order.

    Beyond the stock arguments, `force` takes typed terms that are always entities and `block` takes terms
    that never are. `outermost=True` leaves out entities that lie inside others.
    `aggregation_strategy="none"` gives the stock pipeline's tag for each character.
    """

    def __init__(
        self, model: Any, tokenizer: object, backend: Backend | None = None, **kwargs: object
    ) -> None:
        self.backend = backend or TorchBackend(model, tokenizer)
        self._kept: tuple[tuple[Terms, Terms], Constraints] | None = None
        # The library would choose Apple's GPU, which has no float64 and aborts under several threads.
        if kwargs.get("device") is None and not torch.cuda.is_available():
            kwargs["device"] = model.device
        super().__init__(model=model, tokenizer=tokenizer, **kwargs)
        vocabulary = getattr(self.tokenizer, "vocabulary", None)
        if (
            vocabulary is None
            or vocabulary.layout()["tokenizer_fingerprint"] != self.model.config.tokenizer_fingerprint
        ):
            raise ValueError(
                "This tokenizer belongs to another model. Use the one that was saved with the model."
            )

    def check_model_type(self, supported_models: object) -> None:
        """The stock check knows only the library's own models."""

    def _sanitize_parameters(
        self,
        force: Iterable | None = None,
        block: Iterable | None = None,
        outermost: bool | None = None,
        **kwargs: object,
    ) -> tuple[dict, dict, dict]:
        kwargs.pop("stride", None)  # long texts are covered whole without it
        preprocess, forward, postprocess = super()._sanitize_parameters(**kwargs)
        if "is_split_into_words" not in kwargs:
            preprocess.pop("is_split_into_words")
        for name, terms in (("force", force), ("block", block)):
            if terms is not None:  # the lexicon refuses a string or a mapping, by name
                forward[name] = terms if isinstance(terms, str | Mapping) else list(terms)
        if outermost is not None:
            forward["outermost"] = outermost
        return preprocess, forward, postprocess

    def _forward(self, model_inputs: object, **ignored: object) -> object:
        return super()._forward(model_inputs)

    def _constraints(self, terms: tuple[Terms, Terms]) -> Constraints | None:
        """Long lists take time to index, so the last ones are kept."""
        if not any(terms):
            return None
        kept = self._kept
        if kept is None or kept[0] != terms:
            kept = self._kept = terms, Constraints(*map(self.tokenizer.featurizer.exact_lexicon, terms))
        return kept[1]

    def __call__(
        self, inputs: Any, batch_size: int | None = None, num_workers: int | None = None, **kwargs: Any
    ) -> Any:
        preprocess, forward, postprocess = self._sanitize_parameters(**kwargs)
        options = self._preprocess_params | self._postprocess_params | preprocess | postprocess
        asked = self._forward_params | forward
        constraints = self._constraints((asked.get("force", []), asked.get("block", [])))
        if self.model.training:  # as `Trainer.train` leaves it
            self.model.eval()
        if getattr(options.get("aggregation_strategy"), "value", None) == "none":
            if constraints:
                raise ValueError('force and block apply to entities. Leave out aggregation_strategy="none".')
            return super().__call__(inputs, batch_size=batch_size, num_workers=num_workers, **kwargs)

        is_list = isinstance(inputs, list | tuple)
        is_split = options.get("is_split_into_words", False)
        is_single = isinstance(inputs, str | Mapping) or (
            is_split and is_list and all(isinstance(word, str) for word in inputs)
        )
        if not is_single and not hasattr(inputs, "__iter__") and not hasattr(inputs, "__getitem__"):
            raise TypeError(f"Expected a text, or a list or dataset of texts, not {type(inputs).__name__}.")
        if hasattr(inputs, "columns"):  # iterating a data frame gives its column names
            raise TypeError("Expected texts, not a table. Pass its column of text: frame[name].")
        tagger = Tagger(
            self.backend, constraints, batch_size or self._batch_size, asked.get("outermost", False)
        )
        results = self._stream([inputs] if is_single else inputs, tagger, options)
        return next(results) if is_single else list(results) if is_list else results

    def _stream(self, inputs: Iterable, tagger: Tagger, options: dict) -> Iterator[list[Entity]]:
        ignored = options.get("ignore_labels", ["O"])
        for chunk in chunks(inputs, options.get("is_split_into_words", False)):
            texts = [item if isinstance(item, str) else "".join(item) for item in chunk]
            for item, text, entities in zip(chunk, texts, tagger(texts), strict=True):
                if "O" not in ignored:
                    entities = _with_gaps(text, entities)
                if ignored != ["O"]:
                    entities = [entity for entity in entities if entity["entity_group"] not in ignored]
                if not isinstance(item, str):
                    _count_delimiters(entities, item, options["delimiter"])
                yield entities


def _with_gaps(text: str, entities: list[Entity]) -> list[Entity]:
    """Add the stretches between entities, with no score, for callers who do not ignore O."""
    gaps, reached = [], 0
    for start, end in [*((entity["start"], entity["end"]) for entity in entities), (len(text), len(text))]:
        if reached < start:
            gap = {"entity_group": "O", "word": text[reached:start], "start": reached, "end": start}
            gaps.append(cast(Entity, gap | {"score": None}))
        reached = max(reached, end)
    return sorted(entities + gaps, key=lambda entity: entity["start"])


def _count_delimiters(entities: list[Entity], words: list[str], delimiter: str) -> None:
    """Move offsets into `delimiter.join(words)`, where the stock pipeline has them."""
    word_ends = list(accumulate(map(len, words)))
    for entity in entities:
        entity["start"] += len(delimiter) * bisect_right(word_ends, entity["start"])
        entity["end"] += len(delimiter) * bisect_right(word_ends, entity["end"] - 1)
