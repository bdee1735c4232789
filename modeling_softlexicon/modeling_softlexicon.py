"""The model: vectors, an encoder and a CRF, which from outside is an ordinary token classifier."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel
from transformers.modeling_outputs import TokenClassifierOutput
from transformers.utils import can_return_tuple, logging

from .bert_features import BertFeatures, Reader, character_token_ids
from .configuration_softlexicon import SoftLexiconConfig
from .crf import ConstrainedCRF
from .crf_recursions import length_mask
from .embeddings import LexiconEmbeddings
from .encoders import ByteDropout, Encoder
from .label_mapping import Targets, label_logits, log_likelihood
from .learning_watch import LearningWatch
from .private_model import PrivateByDefault
from .tags import PREFIXES, tag_names

if (
    TYPE_CHECKING
):  # these travel with a checkpoint; before 5.10, transformers copies only what this file names
    from .backends import Backend  # noqa: F401
    from .compiling import compiled  # noqa: F401
    from .constraints import Constraints  # noqa: F401
    from .crf_kernels import decode  # noqa: F401
    from .embedding_kernels import Tables  # noqa: F401
    from .pipeline_softlexicon import SoftLexiconPipeline  # noqa: F401
    from .rendering import Rendering  # noqa: F401
    from .sentences import SENTENCE_END  # noqa: F401
    from .states import States  # noqa: F401
    from .tagger import Tagger  # noqa: F401
    from .torch_backend import TorchBackend  # noqa: F401
    from .windows import Window  # noqa: F401

logger = logging.get_logger("transformers.softlexicon")

PAD_ID = 0x110000
VECTOR_DEVIATION = 0.3


class SoftLexiconForTokenClassification(PrivateByDefault, PreTrainedModel):
    """Tags characters from their vectors and word sets. Make a new one with `from_tokenizer`."""

    config_class = SoftLexiconConfig
    base_model_prefix = "softlexicon"
    accepts_loss_kwargs = False
    _auto_class = "AutoModelForTokenClassification"
    _keep_in_fp32_modules_strict = ["crf"]  # noqa: RUF012

    def __init__(self, config: SoftLexiconConfig) -> None:
        config.check()
        super().__init__(config)
        config.label2id = {tag: index for index, tag in config.id2label.items()}
        self.embeddings = LexiconEmbeddings(config)
        self.bert = BertFeatures(config.bert) if config.bert else None
        self.dropout = ByteDropout(config.dropout)
        self.encoder = Encoder(config, self.embeddings.size + (self.bert.size if self.bert else 0))
        self._make_head(config.entity_labels or config.labels_in_tags())
        self.watch = LearningWatch()
        self.post_init()

    def _make_head(self, labels: list[str]) -> None:
        self.config.entity_labels = labels
        self.crf = ConstrainedCRF(labels, self.config.crf_scheme)
        self.inner_crfs = nn.ModuleList(
            ConstrainedCRF(labels, self.config.crf_scheme) for _ in range(self.config.entity_layers - 1)
        )
        self.classifier = nn.Linear(self.encoder.size, len(self.crfs) * len(self.crf.states))

    @property
    def crfs(self) -> list[ConstrainedCRF]:
        return [self.crf, *cast(Iterable[ConstrainedCRF], self.inner_crfs)]

    def _init_weights(self, module: nn.Module) -> None:
        # The library guards torch's initialisers here against loaded weights.
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=VECTOR_DEVIATION)
        elif isinstance(module, nn.Linear | nn.LSTM | nn.Conv2d):
            module.reset_parameters()
        elif isinstance(module, ConstrainedCRF):
            for parameter in module.parameters():
                nn.init.constant_(parameter, 0)

    @classmethod
    def from_tokenizer(
        cls,
        tokenizer: Any,
        labels: Iterable[str] | Mapping[int, str],
        bert: str | None = None,
        **settings: Any,
    ) -> "SoftLexiconForTokenClassification":
        """Make an untrained model that fits a `LexiconTokenizer`.

        Args:
            labels: Tags in id order (`O`, `B-手术`, ...), or entity labels alone, which get BIO tags.
            bert: The name or folder of a pretrained encoder whose output joins the input.
            settings: Values of `SoftLexiconConfig`.
        """
        tags = [labels[index] for index in sorted(labels)] if isinstance(labels, Mapping) else list(labels)
        if "O" not in tags and not all(tag[:1] in PREFIXES and tag[1:2] == "-" for tag in tags):
            tags = tag_names(tags)
        for name in settings.keys() - SoftLexiconConfig.__dataclass_fields__.keys():
            raise ValueError(f"SoftLexiconConfig has no setting {name!r}.")
        if settings.get("segment_words", "none") != "none" and not tokenizer.segmented:
            raise ValueError("segment_words needs a tokenizer made with segmented=True.")
        if bert is not None:
            token_ids = character_token_ids(AutoTokenizer.from_pretrained(bert), tokenizer.lexicon.variants)
            pretrained = AutoModel.from_pretrained(bert, dtype=torch.float32)
            pretrained.pooler = None
            # Dropout inside attention rules out the fused kernel, and makes a CPU step half as long again.
            settings["bert"] = pretrained.config.to_diff_dict() | {"attention_probs_dropout_prob": 0.0}
            settings["bert"].pop("_name_or_path", None)
        settings = {"renders_text": True} | settings | tokenizer.vocabulary.layout()
        model = cls(SoftLexiconConfig(id2label=dict(enumerate(tags)), pad_token_id=PAD_ID, **settings))
        model.embeddings.start(tokenizer.vocabulary.character_rows())
        if model.bert:
            model.bert.model.load_state_dict(pretrained.state_dict())
            model.bert.token_ids.copy_(token_ids)
        return model

    @classmethod
    def from_pretrained(cls, *args: object, output_loading_info: bool = False, **kwargs: object) -> Any:
        """Load a checkpoint. With another `id2label`, only the labels that stay keep their weights."""
        model, report = super().from_pretrained(*args, output_loading_info=True, **kwargs)
        if missing := sorted(report["missing_keys"]):
            raise ValueError(
                f"The checkpoint has no weights for {', '.join(missing[:3])}. Copy the model again."
            )
        if (labels := model.config.labels_in_tags()) != sorted(model.crf.labels):
            logger.warning(f"The model has a new output layer, for {', '.join(labels)}. Train it before use.")
            model.relabel(labels)
        return (model, report) if output_loading_info else model

    @torch.no_grad()
    def relabel(self, labels: list[str], layers: int | None = None) -> None:
        """Make the output layer and the CRFs anew, keeping what they knew of labels and layers that stay.

        Unless `layers` says otherwise, a model that keeps no label becomes flat.
        """
        crfs, classifier = self.crfs, self.classifier
        shares_labels = not set(labels).isdisjoint(self.crf.labels)
        self.config.entity_layers = layers or (len(crfs) if shares_labels else 1)
        self._make_head(labels)
        self.classifier.to(classifier.weight).train(self.training)
        for crf in self.crfs:
            crf.to(crfs[0].transitions).train(self.training)
        if not shares_labels:  # O alone would only outweigh every new label
            return
        kept = [state for state in self.crf.states if state in crfs[0].states]
        new, old = (torch.tensor(list(map(crf.states.index, kept))) for crf in (self.crf, crfs[0]))
        for layer, crf in enumerate(self.crfs):
            source = min(layer, len(crfs) - 1)  # a new layer starts as a copy of the last
            rows, old_rows = new + layer * len(crf.states), old + source * len(crfs[0].states)
            self.classifier.weight[rows] = classifier.weight[old_rows]
            self.classifier.bias[rows] = classifier.bias[old_rows]
            crf.start_transitions[new] = crfs[source].start_transitions[old]
            crf.end_transitions[new] = crfs[source].end_transitions[old]
            crf.transitions[new[:, None], new] = crfs[source].transitions[old[:, None], old]

    def inputs(
        self, features: dict[str, Tensor], lengths: Tensor, bert_reader: Reader | None = None
    ) -> Tensor:
        """Give each character's input to the encoder."""
        parts = self.embeddings(features["input_ids"], features)
        if self.bert:
            parts = [
                *parts,
                self.bert(features["input_ids"], lengths, bert_reader).to(self.classifier.weight.dtype),
            ]
        return torch.cat(parts, 2)

    def emissions(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Give the CRFs' inputs side by side, for tagging."""
        return self.classifier(self.encoder(inputs, lengths))

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        bigram_ids: Tensor | None = None,
        set_slots: Tensor | None = None,
        set_word_ids: Tensor | None = None,
        set_weights: Tensor | None = None,
        segment_ids: Tensor | None = None,
        segment_starts: Tensor | None = None,
        labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
        inner_tags: Tensor | None = None,
        allowed_states: Tensor | None = None,
        **kwargs: object,
    ) -> TokenClassifierOutput:
        """Take the tokenizer's output, padded on the right.

        `labels` has an id of `id2label` for each character; -100 continues the word before it. The loss
        is the mean negative log-likelihood of a text. `logits` has a column for each label: its argmax is
        the best path and its softmax is near the marginals. It has no gradient, and a training step omits it.

        Where entities nest, both are of the outermost layer, and `inner_tags` is [rows, layers - 1, width].
        For partly labelled text, give in place of both `allowed_states`, [rows, layers, width, states], from
        `crf.allowed`. The loss then sums over every path that it allows.
        """
        width = input_ids.shape[1]
        if attention_mask is None:
            attention_mask = input_ids != PAD_ID
        lengths = attention_mask.long().sum(1)
        if not torch.equal(attention_mask.bool(), length_mask(lengths, width)):
            raise ValueError(
                "attention_mask must cover the start of each row, with no holes. Pad on the right."
            )
        if width == 0:
            nothing = self.crf.transitions.new_zeros(*input_ids.shape, self.config.num_labels)
            return TokenClassifierOutput(
                loss=None if labels is None else 0 * self.crf.transitions.sum(), logits=nothing
            )
        given = {
            "input_ids": input_ids,
            "attention_mask": attention_mask,
            "bigram_ids": bigram_ids,
            "set_slots": set_slots,
            "set_word_ids": set_word_ids,
            "set_weights": set_weights,
            "segment_ids": segment_ids,
            "segment_starts": segment_starts,
        }
        try:
            inputs = self.inputs({name: value for name, value in given.items() if value is not None}, lengths)
        except KeyError as name:
            raise ValueError(
                f"The model needs {name}. Pass all that the tokenizer gives: model(**inputs)."
            ) from None
        if torch.is_autocast_enabled("cpu"):  # at once, so that dropout and copies move half the bytes
            inputs = inputs.to(torch.get_autocast_dtype("cpu"))
        features = self.encoder(self.dropout(inputs), lengths)
        emissions = self.classifier(self.dropout(features))

        by_layer = emissions.chunk(len(self.crfs), 2)
        lattice = self.crf(by_layer[0], lengths)
        loss, logits = None, None
        if labels is not None or allowed_states is not None:
            inner = [crf(own, lengths) for crf, own in zip(self.crfs[1:], by_layer[1:], strict=True)]
            targets = Targets(labels, inner_tags, allowed_states)
            likelihood = log_likelihood([lattice, *inner], targets, self.config.tags, self.crf)
            loss = -likelihood.mean().float().to(emissions.device)
            if self.training and not self.bert:
                self.watch.see(self.classifier.weight)
        if loss is None or not self.training:
            logits = label_logits(lattice, self.config.tags, self.crf).to(emissions.device)
        wants_features = (
            self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        )
        return TokenClassifierOutput(
            loss=loss, logits=logits, hidden_states=(features,) if wants_features else None
        )
