"""The token-classification pipeline: whole texts in, entities with the CRF's probabilities out."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from transformers import TokenClassificationPipeline

from .constraints import Constraints
from .tagger import Tagger

CHUNK_CHARACTERS = 500_000  # read this far ahead to find texts of like length
TEXT_OVERHEAD = 20  # so that very short texts also fill a chunk

Entity = dict[str, Any]


class SoftLexiconPipeline(TokenClassificationPipeline):
    """Finds entities in texts of any length.

    A string gives a list of `{"entity_group", "word", "start", "end", "score"}`, and a list gives a list of
    those. A dataset, or any other iterable of texts or of rows with a `text`, gives an iterator in its order.

    Beyond the stock arguments, `force` takes typed terms that are always entities and `block` takes terms
    that never are. `aggregation_strategy="none"` gives the stock pipeline's tag for each character.
    """

    def __init__(self, model: Any, tokenizer: Any, **kwargs: Any) -> None:
        self.tagger = Tagger(model, tokenizer)
        super().__init__(model=model, tokenizer=tokenizer, **kwargs)
        vocabulary = getattr(self.tokenizer, "vocabulary", None)
        if (
            vocabulary is None
            or vocabulary.layout()["tokenizer_fingerprint"] != self.model.config.tokenizer_fingerprint
        ):
            raise ValueError(
                "This tokenizer belongs to another model. Use the one that was saved with the model."
            )

    @property
    def labels(self) -> list[str]:
        return self.model.crf.labels

    @property
    def lexicon(self) -> Any:
        return self.tokenizer.lexicon

    def push_to_hub(self, repo_id: str, *, private: bool = True, **kwargs: Any) -> Any:
        """Push the model and the tokenizer. A new repository is private unless asked otherwise."""
        return super().push_to_hub(repo_id, private=private, **kwargs)

    def check_model_type(self, supported_models: Any) -> None:
        """The stock check knows only the library's own models."""

    def _sanitize_parameters(
        self, force: Any = None, block: Any = None, **kwargs: Any
    ) -> tuple[dict, dict, dict]:
        kwargs.pop("stride", None)  # long texts are covered whole without it
        preprocess, forward, postprocess = super()._sanitize_parameters(**kwargs)
        if "is_split_into_words" not in kwargs:
            preprocess.pop("is_split_into_words")
        for name, terms in (("forced", force), ("blocked", block)):
            if terms is not None:
                forward[name] = self.tokenizer.exact_lexicon(terms)
        return preprocess, forward, postprocess

    def __call__(
        self, inputs: Any, batch_size: int | None = None, num_workers: int | None = None, **kwargs: Any
    ) -> Any:
        preprocess, forward, postprocess = self._sanitize_parameters(**kwargs)
        options = self._preprocess_params | self._postprocess_params | preprocess | postprocess
        terms = self._forward_params | forward
        if self.model.training:  # as `Trainer.train` leaves it
            self.model.eval()
        if getattr(options.get("aggregation_strategy"), "value", None) == "none":
            if terms:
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
        constraints = None
        if terms:
            none = self.tokenizer.exact_lexicon(())
            constraints = Constraints(self.model.crf, terms.get("forced", none), terms.get("blocked", none))
        results = self._stream(
            [inputs] if is_single else inputs, batch_size or self._batch_size, constraints, options
        )
        return next(results) if is_single else list(results) if is_list else results

    def _stream(
        self,
        inputs: Iterable[Any],
        batch_size: int | None,
        constraints: Constraints | None,
        options: dict[str, Any],
    ) -> Iterator[list[Entity]]:
        ignored = options.get("ignore_labels", ["O"])
        for chunk in chunks(inputs, options.get("is_split_into_words", False)):
            texts = [item if isinstance(item, str) else "".join(item) for item in chunk]
            for item, text, entities in zip(
                chunk, texts, self.tagger(texts, batch_size, constraints), strict=True
            ):
                if "O" not in ignored:
                    entities = _with_gaps(text, entities)
                if ignored != ["O"]:
                    entities = [entity for entity in entities if entity["entity_group"] not in ignored]
                if not isinstance(item, str):
                    _count_delimiters(entities, item, options["delimiter"])
                yield entities


def chunks(inputs: Iterable[Any], is_split: bool = False) -> Iterator[list[Any]]:
    """Check the inputs, and group their texts into the lots that are batched together."""
    chunk, size = [], 0
    for number, item in enumerate(inputs):
        if isinstance(item, Mapping):
            if "text" not in item:
                raise ValueError(f"A row has the columns {list(item)} and no `text`. Pass `dataset[column]`.")
            item = item["text"]
        if not isinstance(item, list | tuple if is_split else str):
            wanted = "a list of words" if is_split else "a string"
            raise TypeError(f"Input {number} is {type(item).__name__}, not {wanted}.")
        chunk.append(item)
        size += len(item) + TEXT_OVERHEAD
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _with_gaps(text: str, entities: list[Entity]) -> list[Entity]:
    """Add the stretches between entities, with no score, for callers who do not ignore O."""
    starts, ends = (
        [0, *(entity["end"] for entity in entities)],
        [*(entity["start"] for entity in entities), len(text)],
    )
    gaps = [
        {"entity_group": "O", "word": text[start:end], "start": start, "end": end, "score": None}
        for start, end in zip(starts, ends, strict=True)
        if start < end
    ]
    return sorted(entities + gaps, key=lambda entity: entity["start"])


def _count_delimiters(entities: list[Entity], words: list[str], delimiter: str) -> None:
    """Move offsets into `delimiter.join(words)`, where the stock pipeline has them."""
    word_ends = list(accumulate(map(len, words)))
    for entity in entities:
        entity["start"] += len(delimiter) * bisect_right(word_ends, entity["start"])
        entity["end"] += len(delimiter) * bisect_right(word_ends, entity["end"] - 1)
