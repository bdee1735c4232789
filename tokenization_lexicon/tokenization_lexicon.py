"""The tokenizer: one token a character, with its bigram and its B/M/E/S word sets."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from transformers import AddedToken, BatchEncoding, PreTrainedTokenizer

from .alignment import PAD_ID, PAD_TOKEN, Alignment
from .features import CHARACTER_FEATURES, ENTRY_FEATURES, Featurizer, stack
from .folding import join_codes
from .lexicon import Lexicon, TermLike
from .private_tokenizer import PrivateByDefault
from .vocabulary import Vocabulary
from .word_sets import SETS, spread

if TYPE_CHECKING:  # before 5.10, transformers copies only the files that this one names
    from .lexicon_kernels import AVAILABLE  # noqa: F401
    from .trie import Trie  # noqa: F401
    from .variants import RADICALS  # noqa: F401

Columns = dict[str, Any]  # for each feature, a list of rows or an array


class LexiconTokenizer(PrivateByDefault, PreTrainedTokenizer):
    """Turns text into the features of `SoftLexiconForTokenClassification`.

    `input_ids` are code points. Entry k of the word sets puts the vector `set_word_ids[k]`, times
    `set_weights[k]`, into set `set_slots[k] % 4` (B, M, E, S) of character `set_slots[k] // 4`.

    Args:
        count_exponent: A word's z is `(1 + count) ** count_exponent`.
        segmented: Also emit each character's word on the best path, for models that fuse words.
    """

    vocab_files_names = {"vocabulary_file": "vocabulary.json"}  # noqa: RUF012
    model_input_names = ["input_ids", "attention_mask", "bigram_ids", *ENTRY_FEATURES]  # noqa: RUF012
    _auto_class = "AutoTokenizer"

    def __init__(
        self,
        vocabulary_file: str | None = None,
        count_exponent: float = 0.5,
        segmented: bool = False,
        vocabulary: Vocabulary | None = None,
        **kwargs: object,
    ) -> None:
        if vocabulary is None:
            if vocabulary_file is None:
                raise ValueError(
                    "vocabulary.json is missing. Copy the model's folder again, whole, "
                    "or make a new tokenizer with `LexiconTokenizer.from_corpus`."
                )
            vocabulary = Vocabulary.load(Path(vocabulary_file))
        self.vocabulary, self.count_exponent, self.segmented = vocabulary, count_exponent, segmented
        kwargs |= {
            "pad_token": PAD_TOKEN,
            "added_tokens_decoder": {PAD_ID: AddedToken(PAD_TOKEN, special=True)},
            "split_special_tokens": True,
            "special_tokens_pattern": "none",
        }
        super().__init__(count_exponent=count_exponent, segmented=segmented, **kwargs)

    @classmethod
    def from_corpus(
        cls, texts: Iterable[str], lexicon: Iterable[TermLike], word_types: Iterable[str] = (), **kwargs: Any
    ) -> "LexiconTokenizer":
        """Make a tokenizer from training texts, one a record, and a lexicon.

        `lexicon` holds words or `(word, frequency, types)`; `softlexicon.default_lexicon()` is the usual one.
        `word_types` names types beyond the lexicon's own that words added later may have.
        """
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, one a record, not one string.")
        return cls(vocabulary=Vocabulary().extended(texts, Lexicon(lexicon), word_types), **kwargs)

    @property
    def lexicon(self) -> Lexicon:
        return self.vocabulary.lexicon

    def add_words(self, terms: Iterable[TermLike], type: str | None = None) -> int:
        """Add words that the model uses at once, and count the new ones. `type` types them all."""
        known = len(self.lexicon)
        added = Lexicon(terms)
        self.vocabulary = self.vocabulary.with_words(
            (word, frequency, (type,) if type else types) for word, frequency, types in added
        )
        return len(self.lexicon) - known

    def word_sets(self, text: str) -> list[dict[str, list[str]]]:
        """Show each character's four sets, with the words as the text spells them."""
        matches = self.lexicon.match(join_codes([text])[0])
        sets: list[dict[str, list[str]]] = [{name: [] for name in SETS} for _ in text]
        for slot, match in zip(*spread(matches), strict=True):
            start = matches.starts[match]
            sets[slot // 4][SETS[slot % 4]].append(text[start : start + matches.lengths[match]])
        return sets

    @property
    def featurizer(self) -> Featurizer:
        return Featurizer(self.vocabulary, self.count_exponent, self.segmented)

    def batch(self, texts: list[str]) -> dict[str, np.ndarray]:
        """The short way to `self(texts, padding=True, return_tensors="np")`."""
        return self.featurizer.batch(texts)

    def _encode_plus(
        self,
        text: Any,
        text_pair: object = None,
        *,
        padding_strategy: str = "do_not_pad",
        truncation_strategy: str = "do_not_truncate",
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        return_tensors: str | None = None,
        return_overflowing_tokens: bool = False,
        **options: Any,
    ) -> BatchEncoding:
        if text_pair is not None:
            raise ValueError("LexiconTokenizer takes single texts, not pairs.")
        is_batch = not isinstance(text, str)
        if is_batch and is_split_into_words:
            is_batch = len(text) > 0 and not isinstance(text[0], str)
        limit = None if truncation_strategy == "do_not_truncate" else max_length
        rows = [
            (sample, row)
            for sample, item in enumerate(text if is_batch else [text])
            for row in self._rows(item, is_split_into_words, limit, stride, return_overflowing_tokens)
        ]
        alignments = [row for _, row in rows]
        data: Columns = self.featurizer.features([row.text[row.start : row.end] for row in alignments])
        if options.get("return_special_tokens_mask"):
            data["special_tokens_mask"] = [np.zeros_like(ids) for ids in data["input_ids"]]
        if options.get("return_attention_mask") is False:
            del data["attention_mask"]
        layout = {name: options.get(name) for name in ("pad_to_multiple_of", "padding_side")}
        data = self._padded(data, padding_strategy, max_length, **layout)
        for row, ids in zip(alignments, data["input_ids"], strict=True):
            row.padding = len(ids) - (row.end - row.start)
        if options.get("return_offsets_mapping"):
            data["offset_mapping"] = [row.offsets for row in alignments]
        if options.get("return_length"):
            data["length"] = [len(ids) for ids in data["input_ids"]]
        if return_overflowing_tokens:
            data["overflow_to_sample_mapping"] = [sample for sample, _ in rows]
        data = _as_type(data, return_tensors)
        if not (is_batch or return_tensors or return_overflowing_tokens):
            data = {name: values[0] for name, values in data.items()}
        return BatchEncoding(data, encoding=alignments, tensor_type=return_tensors)

    def _rows(
        self, item: str | Sequence[str], is_split: bool, limit: int | None, stride: int, keep_all: bool
    ) -> list[Alignment]:
        """Truncate one input to a row of `limit` characters, or to as many as cover it."""
        if not is_split and not isinstance(item, str):
            raise TypeError(
                f"Expected a string, not {type(item).__name__}. Set is_split_into_words for words."
            )
        text, words = ("".join(item), list(item)) if is_split else (str(item), None)
        if limit is None or len(text) <= limit:
            return [Alignment(text, words, 0, len(text))]
        if keep_all and stride >= limit:
            raise ValueError(f"stride ({stride}) must be less than max_length ({limit}).")
        starts = range(0, len(text) - stride, limit - stride) if keep_all else [0]
        spans = [(start, min(start + limit, len(text))) for start in starts]
        if self.truncation_side == "left":
            spans = [(len(text) - end, len(text) - start) for start, end in spans]
        return [Alignment(text, words, *span) for span in spans]

    def pad(
        self,
        encoded_inputs: Any,
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_attention_mask: bool | None = None,
        return_tensors: str | None = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Pad a list of examples, a batch or one example. `labels` are padded with -100."""
        if not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {
                name: [example[name] for example in encoded_inputs] for name in encoded_inputs[0]
            }
        is_batch = len(encoded_inputs["input_ids"]) > 0 and np.ndim(encoded_inputs["input_ids"][0]) > 0
        data = {name: values if is_batch else [values] for name, values in encoded_inputs.items()}
        if "attention_mask" not in data and return_attention_mask is not False:
            data["attention_mask"] = [np.asarray(ids) != PAD_ID for ids in data["input_ids"]]
        for ids, labels in zip(data["input_ids"], data.get("labels", ()), strict=False):
            if len(labels) != len(ids):
                raise ValueError(
                    f"{len(labels)} labels for {len(ids)} characters. Give one label a character."
                )
        strategy, _, max_length, _ = self._get_padding_truncation_strategies(
            padding, False, max_length, verbose=verbose
        )
        data = _as_type(
            self._padded(data, strategy, max_length, pad_to_multiple_of, padding_side), return_tensors
        )
        data = data if is_batch else {name: values[0] for name, values in data.items()}
        return BatchEncoding(data, tensor_type=return_tensors)

    def _padded(
        self,
        data: Columns,
        strategy: str,
        max_length: int | None,
        pad_to_multiple_of: int | None,
        padding_side: str | None,
    ) -> Columns:
        if strategy == "do_not_pad":
            return data
        if (padding_side or self.padding_side) != "right":
            raise ValueError('LexiconTokenizer pads on the right only. Set padding_side="right".')
        width = max([*map(len, data["input_ids"]), max_length or 0 if strategy == "max_length" else 0])
        width += -width % (pad_to_multiple_of or 1)
        widths = dict.fromkeys((*CHARACTER_FEATURES, "offset_mapping"), width) | dict.fromkeys(
            ENTRY_FEATURES, 0
        )
        return {
            name: stack(name, rows, widths[name]) if name in widths else rows for name, rows in data.items()
        }

    # The rest is what `PreTrainedTokenizer` asks of a subclass.

    @property
    def is_fast(self) -> bool:
        return True  # to the library this means that offsets and `word_ids()` are there

    @property
    def vocab_size(self) -> int:
        return PAD_ID + 1

    def __len__(self) -> int:
        return self.vocab_size

    def get_vocab(self) -> dict[str, int]:
        """The characters seen in training, folded. Any other character also has its code point for an id."""
        return {character: ord(character) for character in self.vocabulary.characters} | {PAD_TOKEN: PAD_ID}

    def _add_tokens(self, new_tokens: Sequence[object], special_tokens: bool = False) -> int:
        if any(len(str(token)) > 1 and str(token) != PAD_TOKEN for token in new_tokens):
            raise ValueError("Every token is one character. Use `add_words` to add words to the lexicon.")
        return 0

    def _tokenize(self, text: str, **kwargs: object) -> list[str]:
        return list("".join(text))

    def _convert_token_to_id(self, token: str) -> int:
        if len(token) != 1:
            raise ValueError(f"{token!r} is no token: each is one character, and there are no special ones.")
        return ord(token)

    def _convert_id_to_token(self, index: int) -> str:
        return chr(index)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return "".join(tokens)

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = Path(save_directory, f"{filename_prefix + '-' if filename_prefix else ''}vocabulary.json")
        self.vocabulary.save(path)
        return (str(path),)


def _as_type(data: Columns, tensor_type: str | None) -> Columns:
    """Make lists of arrays ready to become tensors, or plain lists if none are wanted."""
    if tensor_type is None:
        return {
            name: [row.tolist() if isinstance(row, np.ndarray) else row for row in data[name]]
            for name in data
        }
    if len(set(map(len, data["input_ids"]))) > 1:
        raise ValueError("Texts of different lengths make no tensor. Pass padding=True.")
    # Texts of one length still differ in their number of entries.
    known = (*CHARACTER_FEATURES, *ENTRY_FEATURES, "offset_mapping")
    return {
        name: stack(name, rows) if name in known and isinstance(rows, list) else rows
        for name, rows in data.items()
    }
