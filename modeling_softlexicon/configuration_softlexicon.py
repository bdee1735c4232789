"""The config. Each model of the two papers is a set of its values."""

from dataclasses import is_dataclass

from transformers import PretrainedConfig

from .private_model import PrivateByDefault
from .tags import split_tag

FORMAT_VERSION = 2
MAX_LABELS = 100  # the CRF's time grows with their square
MODEL_CLASS = "modeling_softlexicon.SoftLexiconForTokenClassification"
CHOICES = {
    "segment_words": ("none", "words", "fused"),
    "sequence_encoder": ("lstm", "attention", "parallel", "series", "convolutions"),
    "crf_scheme": ("BMES", "BIO"),
}


class SoftLexiconConfig(PrivateByDefault, PretrainedConfig):
    """Settings of `SoftLexiconForTokenClassification`.

    Args:
        use_characters, use_bigrams, use_word_sets: Which vectors a character's input holds.
        segment_words: `words` adds the vector of the character's word on the best path. `fused` does too, and
            gives a word without a vector the mean of its characters' vectors.
        bert: The config of an encoder whose output joins the input, as a dict.
        sequence_encoder: A BiLSTM, self-attention, both side by side (`parallel`) or one after the other
            (`series`), or `convolutions`, with a block for each of `dilations`.
        lstm_size: Units in each direction.
        dropout: On the encoder's input and output.
        character_dropout, word_dropout: The share of characters, and of bigrams and words, that training
            treats as unknown.
        crf_scheme: The CRF's own states, whatever the scheme of `id2label`.
        window_length: The pipeline cuts longer texts, at sentence ends where it can.
        entity_layers: CRFs over the encoder. The first finds the outermost entities, and the others those
            inside them, innermost first.
        renders_text: The pipeline reads HTML and wrapped lines as a person does, and ends entities at other
            line breaks.
        entity_labels: The labels that the output layer was made for.
        tokenizer_fingerprint: Identifies the tokenizer whose ids the vector tables follow.
    """

    model_type = "softlexicon"
    _auto_class = "AutoConfig"

    use_characters: bool = True
    use_bigrams: bool = True
    use_word_sets: bool = True
    segment_words: str = "none"
    character_size: int = 96
    bigram_size: int = 16
    word_size: int = 16
    bert: dict | None = None
    sequence_encoder: str = "lstm"
    lstm_size: int = 128
    attention_size: int = 128
    attention_heads: int = 4
    convolution_size: int = 96
    dilations: list[int] | tuple[int, ...] = (1, 2, 4, 8, 16, 1)
    convolution_dropout: float = 0.05
    dropout: float = 0.35
    character_dropout: float = 0.1
    word_dropout: float = 0.3
    crf_scheme: str = "BMES"
    entity_layers: int = 1
    window_length: int = 250

    # `from_tokenizer` sets these.
    renders_text: bool = False
    character_rows: int = 1
    spare_character_rows: int = 1
    bigram_rows: int = 1
    word_rows: int = 2
    first_word_row: int = 2
    entity_labels: list[str] | None = None
    tokenizer_fingerprint: str | None = None
    format_version: int = FORMAT_VERSION

    if not is_dataclass(PretrainedConfig):  # as in transformers 4 and the first releases of 5

        def __init__(self, **kwargs: object) -> None:
            super().__init__(**kwargs)
            self._complete()

    def __post_init__(self, **kwargs: object) -> None:
        super().__post_init__(**kwargs)
        self._complete()

    @classmethod
    def from_dict(cls, config_dict: dict[str, object], **kwargs: object) -> object:
        """The library would apply `num_labels` before `id2label`, and so name the labels LABEL_0 and on."""
        names = kwargs.get("id2label") or config_dict.get("id2label")
        if (count := kwargs.pop("num_labels", None)) is not None and not (
            isinstance(names, dict) and len(names) == count
        ):
            raise ValueError(f"num_labels is {count}. Name that many tags by passing `id2label`.")
        return super().from_dict(config_dict, **kwargs)

    def _complete(self) -> None:
        if self.entity_labels and sorted(self.entity_labels) != self.labels_in_tags():
            raise ValueError(
                f"id2label differs from the labels that were learned ({', '.join(self.entity_labels)}). "
                "To rename a label, change it in both id2label and entity_labels, keeping its place."
            )
        self.auto_map = {
            "AutoConfig": "configuration_softlexicon.SoftLexiconConfig",
            "AutoModel": MODEL_CLASS,
            "AutoModelForTokenClassification": MODEL_CLASS,
        }
        self.custom_pipelines = {
            "token-classification": {
                "impl": "pipeline_softlexicon.SoftLexiconPipeline",
                "pt": ["AutoModelForTokenClassification"],
            }
        }

    @property
    def tags(self) -> list[str]:
        return [self.id2label[index] for index in range(len(self.id2label))]

    def labels_in_tags(self) -> list[str]:
        try:
            return sorted({split_tag(tag)[1] for tag in self.tags} - {""})
        except ValueError as error:
            raise ValueError(f"{error} Name the labels by passing `id2label`.") from None

    def check(self) -> None:
        """Refuse values that make no model. Overrides given to `from_pretrained` skip `__post_init__`."""
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model has format {self.format_version}, from a later release. Upgrade softlexicon."
            )
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(
                    f"{name} is {getattr(self, name)!r}; it must be one of {', '.join(choices)}."
                )
        for name in ("dropout", "convolution_dropout", "character_dropout", "word_dropout"):
            if not 0 <= getattr(self, name) < 1:
                raise ValueError(f"{name} is {getattr(self, name)}; it must be at least 0 and less than 1.")
        if min(self.window_length, self.entity_layers, *self.dilations) < 1:
            raise ValueError("window_length, entity_layers and each of dilations must be at least 1.")
        if (count := len(self.labels_in_tags())) > MAX_LABELS:
            raise ValueError(
                f"There are {count:,} labels; the limit is {MAX_LABELS}. Merge them, or find broad types "
                "and give the fine ones with a code table."
            )
        if self.attention_size % self.attention_heads:
            raise ValueError("attention_size must be a multiple of attention_heads.")
        if self.segment_words == "fused" and self.character_size != self.word_size:
            raise ValueError(
                "Fusing characters into words needs character_size equal to word_size. "
                "Give both the same size, in vector files and in `lexicon build` too."
            )
        if not self.labels_in_tags() or "O" not in self.tags:
            raise ValueError("The labels must include O and at least one entity tag, such as B-手术.")
