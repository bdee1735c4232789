import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

from softlexicon.training import adversary
from softlexicon.training.adversary import Adversary


class Zeros(torch.nn.Module):
    def forward(self, rows, width):
        return [torch.zeros(rows, width, 2), torch.zeros(rows, width, 1)]


@pytest.fixture
def accelerator():
    AcceleratorState._reset_state(reset_partial_state=True)
    return Accelerator(cpu=True)


def read(opponent, segments, gradient):
    """Give the pushes on a batch whose loss has this gradient."""
    embeddings = Zeros()
    with opponent.pushing(embeddings, torch.tensor(segments), gradient.shape[1]):
        [pushed] = embeddings(*gradient.shape[:2])
        pushed.backward(gradient)
    return pushed.detach()


def test_a_segment_is_pushed_along_its_last_gradient_in_any_batch(accelerator):
    opponent, gradient = Adversary([4, 2, 3], 3, 0.3, accelerator), torch.arange(24.0).view(2, 4, 3) - 12
    assert not read(opponent, [0, 1], gradient).any()
    unread, again = read(opponent, [2, 1], torch.ones(2, 3, 3))
    expected = gradient[1, :2] * 0.3 * 2**0.5 / gradient[1, :2].norm()
    torch.testing.assert_close(again[:2], expected, atol=0.005, rtol=0)
    assert not unread.any()
    assert not again[2].any()


def test_segments_past_the_limit_take_no_memory_and_no_push(accelerator, monkeypatch):
    monkeypatch.setattr(adversary, "MAX_CHARACTERS", 5)
    opponent = Adversary([4, 4, 1], 3, 0.3, accelerator)
    read(opponent, [0, 1, 2], torch.ones(3, 4, 3))
    assert read(opponent, [0, 1, 2], torch.ones(3, 4, 3)).any((1, 2)).tolist() == [True, False, False]
    assert len(opponent.directions) == 5
