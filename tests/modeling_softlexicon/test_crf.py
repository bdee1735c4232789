from itertools import product

import numpy as np
import pytest
import torch
import torchcrf
from hypothesis import given
from hypothesis import strategies as st

from modeling_softlexicon import crf as crf_module
from modeling_softlexicon import crf_kernels, crf_recursions
from modeling_softlexicon.crf import ConstrainedCRF
from modeling_softlexicon.label_mapping import label_logits
from modeling_softlexicon.tags import spans_to_tags, tag_names, tags_to_spans

ROUTES = [
    "compiled",
    "plain",
    pytest.param("plain on cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
seeds, schemes = st.integers(0, 10**6), st.sampled_from(["BMES", "BIO"])


@pytest.fixture(scope="module", params=ROUTES)
def device(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "compiled":
            patch.setattr(crf_recursions, "HAS_KERNELS", False)
            patch.setattr(crf_module, "HAS_KERNELS", False)
            patch.setattr(crf_module, "read_entities", crf_kernels.read_entities.py_func)
        yield "cuda" if "cuda" in request.param else "cpu"


def random_problem(seed, scheme, lengths, device, spread=2.0):
    torch.manual_seed(seed)
    crf = ConstrainedCRF(["X", "Y"], scheme).double()
    for parameter in crf.parameters():
        parameter.data.normal_()
    emissions = spread * torch.randn(len(lengths), max(lengths), len(crf.states), dtype=torch.float64)
    return crf.to(device), emissions.to(device).requires_grad_(), torch.tensor(lengths, device=device)


def enumerate_paths(crf, emissions):
    """Every well-formed path, as tags, and its score."""
    candidates = map(list, product(crf.states, repeat=len(emissions)))
    tags = [
        path for path in candidates if spans_to_tags(tags_to_spans(path)[0], len(path), crf.scheme) == path
    ]
    paths = torch.tensor([[crf.states.index(tag) for tag in path] for path in tags], device=emissions.device)
    scores = emissions.T.gather(0, paths).sum(1) + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return tags, paths, scores + crf.start_transitions[paths[:, 0]] + crf.end_transitions[paths[:, -1]]


@given(seeds, schemes, st.lists(st.integers(1, 3), min_size=1, max_size=3), st.sampled_from([2.0, 40.0]))
def test_everything_agrees_with_enumeration(device, seed, scheme, lengths, spread):
    crf, emissions, lengths = random_problem(seed, scheme, lengths, device, spread)
    lattice, found = (
        crf(emissions, lengths),
        crf.entities(emissions.float().numpy(force=True), lengths.numpy(force=True)),
    )
    gold, expected, entities = torch.zeros_like(lattice.best_paths), [], []
    for row, length in enumerate(lengths.tolist()):
        tags, paths, scores = enumerate_paths(crf, emissions[row, :length])
        assert lattice.best_paths[row, :length].tolist() == paths[scores.argmax()].tolist()
        gold[row, :length] = paths[seed % len(paths)]
        expected.append(scores.log_softmax(0)[seed % len(paths)])
        for span in tags_to_spans(tags[scores.argmax()])[0]:
            holds = torch.tensor([span in tags_to_spans(path)[0] for path in tags], device=device)
            entities.append((row, *span, pytest.approx(scores.softmax(0)[holds].sum().item(), abs=1e-4)))
    assert [(*place, crf.labels[label], score) for *place, label, score in found] == entities

    weights, inputs = torch.randn_like(torch.stack(expected)), [emissions, *crf.parameters()]
    likelihood = lattice.log_likelihood(gold)
    torch.testing.assert_close(likelihood, torch.stack(expected))
    gradients = [
        torch.autograd.grad(value @ weights, inputs) for value in (likelihood, torch.stack(expected))
    ]
    torch.testing.assert_close(*gradients)


@given(seeds, schemes, st.lists(st.integers(1, 40), min_size=1, max_size=4))
def test_long_rows_agree_with_pytorch_crf(device, seed, scheme, lengths):
    crf, emissions, lengths = random_problem(seed, scheme, lengths, device)
    oracle = torchcrf.CRF(len(crf.states), batch_first=True).double().to(device)
    oracle.load_state_dict(crf.state_dict())
    for parameter, allowed in zip(
        oracle.parameters(), (crf.may_start, crf.may_end, crf.may_follow), strict=True
    ):
        parameter.data[torch.tensor(~allowed)] = -1e4
    lattice = crf(emissions, lengths)
    paths = [path[:length] for path, length in zip(lattice.best_paths.tolist(), lengths, strict=True)]
    assert paths == oracle.decode(emissions, lattice.inside)

    gold = crf(torch.randn_like(emissions), lengths).best_paths
    ours, theirs = lattice.log_likelihood(gold), oracle(emissions, gold, lattice.inside, reduction="none")
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        torch.autograd.grad(ours.sum(), [emissions, *crf.parameters()]),
        torch.autograd.grad(theirs.sum(), [emissions, *oracle.parameters()], materialize_grads=True),
    )


@given(seeds, st.sampled_from(["BIO", "BIOES", "BMES", "BILOU"]))
def test_logits_show_the_best_path_and_the_marginals(device, seed, scheme):
    crf, emissions, lengths = random_problem(seed, "BMES", [12], device, spread=1.0)
    lattice, tags = crf(emissions, lengths), tag_names(["Y", "X"], scheme)
    logits = label_logits(lattice, tags, crf)[0]
    best = tags_to_spans(crf.states[state] for state in lattice.best_paths[0])[0]
    assert [tags[index] for index in logits.argmax(1)] == spans_to_tags(best, 12, scheme)
    if scheme == "BMES":
        marginals = lattice.marginals()[0][:, [crf.states.index(tag) for tag in tags]].float()
        agree = marginals.argmax(1) == logits.argmax(1)
        torch.testing.assert_close(logits.softmax(1)[agree], marginals[agree], atol=1e-3, rtol=0)
        torch.testing.assert_close(logits.exp().sum(1), marginals.sum(1), atol=1e-3, rtol=0)


@given(seeds, schemes, st.lists(st.integers(1, 12), min_size=17, max_size=40))
def test_many_rows_at_once_give_what_each_gives_alone(seed, scheme, lengths):
    crf, emissions, lengths = random_problem(seed, scheme, lengths, "cpu")
    emissions, lengths = emissions.float().numpy(force=True), lengths.numpy()
    alone = [
        (row, *place, pytest.approx(score))
        for row, length in enumerate(lengths)
        for _, *place, score in crf.entities(emissions[row : row + 1, :length], lengths[row : row + 1])
    ]
    assert crf.entities(emissions, lengths) == alone


def test_an_empty_row_adds_nothing(device):
    crf, emissions, lengths = random_problem(0, "BMES", [0, 3], device)
    lattice = crf(emissions, lengths)
    likelihood = lattice.log_likelihood(lattice.best_paths)
    likelihood.sum().backward()
    assert likelihood[0] == 0
    assert not emissions.grad[0].any()
    assert all(parameter.grad.isfinite().all() for parameter in crf.parameters())


def test_half_precision_emissions_are_summed_in_full(device):
    crf, emissions, lengths = random_problem(0, "BMES", [300], device)
    rounded = emissions.bfloat16()
    with torch.autocast(device):
        assert crf(rounded, lengths).log_partition() == crf(rounded.double(), lengths).log_partition()


@given(seeds, schemes, st.lists(st.integers(1, 3), min_size=1, max_size=3), st.booleans())
def test_the_partial_loss_sums_the_paths_that_enumeration_allows(device, seed, scheme, lengths, is_soft):
    crf, emissions, lengths = random_problem(seed, scheme, lengths, device)
    allowed = torch.rand_like(emissions) < 0.6
    allowed[..., 0] = True
    weights = allowed.double().log() - is_soft * torch.rand_like(emissions)
    expected = []
    for row, length in enumerate(lengths.tolist()):
        _, paths, scores = enumerate_paths(crf, emissions[row, :length])
        costs = weights[row, :length].T.gather(0, paths).sum(1)
        expected.append((scores + costs).logsumexp(0) - scores.logsumexp(0))
    found = crf(emissions, lengths).partial_log_likelihood(weights if is_soft else allowed)
    torch.testing.assert_close(found, torch.stack(expected))
    inputs = [emissions, *crf.parameters()]
    gradients = [torch.autograd.grad(value.sum(), inputs) for value in (found, torch.stack(expected))]
    torch.testing.assert_close(*gradients)


def test_partly_labelled_text_pins_its_spans_and_opens_only_the_unknown_labels():
    crf, unknown = ConstrainedCRF(["X", "Y"]), np.array([[False, False], [False, True], [True, True]])
    allowed = [list(np.array(crf.states)[row]) for row in crf.allowed([(2, 3, "X")], unknown)]
    assert allowed == [["O"], ["O", "B-Y", "M-Y", "E-Y", "S-Y"], ["S-X"]]
