"""Between the user's labels, which the model shows, and the CRF's states, which stay inside."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from .crf import ConstrainedCRF, Lattice
from .tags import SCHEMES, continue_words, scheme_of, spans_to_tags, split_tag, tags_to_spans


class Targets(NamedTuple):
    """What `forward` was given to learn from."""

    labels: Tensor | None
    inner_tags: Tensor | None
    allowed_states: Tensor | None


def log_likelihood(lattices: list[Lattice], targets: Targets, tags: list[str], crf: ConstrainedCRF) -> Tensor:
    """Sum each row's log-likelihood over the layers."""
    labels, inner_tags, allowed_states = targets
    outer, *inner = lattices
    if allowed_states is not None:
        layers = zip(lattices, allowed_states.unbind(1), strict=True)
        return torch.stack([lattice.partial_log_likelihood(allowed) for lattice, allowed in layers]).sum(0)
    assert labels is not None
    paths = gold_paths(labels, outer.lengths, tags, crf)
    total = outer.log_likelihood(paths)
    for layer, lattice in enumerate(inner):
        if inner_tags is not None:
            total = total + lattice.log_likelihood(gold_paths(inner_tags[:, layer], outer.lengths, tags, crf))
        else:  # flat labels tell only that nothing lies outside their entities
            is_outside = torch.as_tensor(crf.label_of < 0, device=paths.device)
            total = total + lattice.partial_log_likelihood((paths > 0)[..., None] | is_outside)
    return total


def gold_paths(labels: Tensor, lengths: Tensor, tags: list[str], crf: ConstrainedCRF) -> Tensor:
    """Turn label ids, in which -100 continues the word before it, into well-formed paths."""
    state_ids = {state: index for index, state in enumerate(crf.states)}
    paths = []
    for row, length in zip(labels.tolist(), lengths.tolist(), strict=True):
        spans, _ = tags_to_spans(continue_words(row[:length], tags))
        paths.append([state_ids[state] for state in spans_to_tags(spans, len(row), crf.scheme)])
    return torch.tensor(paths, device=lengths.device)


def _tag_of_state(tags: list[str], crf: ConstrainedCRF) -> list[int]:
    """The id of the tag that shows each state."""
    shown = SCHEMES[scheme_of(tags)]
    if crf.scheme == "BIO" and shown != SCHEMES["BIO"]:
        raise ValueError('BIO states cannot show where an entity ends. Use BIO labels, or crf_scheme="BMES".')
    prefix_of = dict(zip(SCHEMES[crf.scheme], shown, strict=True)) | {"O": "O"}
    ids = {split_tag(tag): index for index, tag in enumerate(tags)}
    # A label list may lack a tag that its corpus never needed; any tag of that label then stands in.
    stand_ins = {label: index for (_, label), index in ids.items()}
    return [
        ids.get((prefix_of[prefix], label), stand_ins[label]) for prefix, label in map(split_tag, crf.states)
    ]


def label_logits(lattice: Lattice, tags: list[str], crf: ConstrainedCRF) -> Tensor:
    """Give logits whose argmax is the best path, with a softmax as near the marginals as that allows."""
    tag_of_state = torch.tensor(_tag_of_state(tags, crf), device=lattice.scores.device)
    marginals = lattice.marginals() @ one_hot(tag_of_state, len(tags)).double()
    chosen = tag_of_state[lattice.best_paths][..., None]
    # The nearest such distribution levels the chosen tag with the rivals above it, at their common mean.
    rivals = marginals.scatter(2, chosen, 0).sort(descending=True).values
    pooled = marginals.gather(2, chosen) + pad(rivals.cumsum(2), (1, 0))
    level = (pooled / torch.arange(1, len(tags) + 2, device=pooled.device)).amax(2, keepdim=True)
    levelled = marginals.minimum(level * (1 - 1e-4)).scatter(2, chosen, level.clamp(min=1e-6))
    return levelled.clamp(min=1e-30).log().float()
