import pytest
import torch

from modeling_softlexicon.crf_recursions import length_mask
from modeling_softlexicon.encoders import Convolutions


@pytest.mark.parametrize("width", [1, 8, 13])
def test_convolutions_read_the_same_in_training_as_in_tagging(width):
    torch.manual_seed(0)
    layer, inputs = Convolutions(5, 4, [1, 2, 16], dropout=0.0), torch.randn(2, width, 5)
    lengths = torch.tensor([width, (width + 1) // 2])
    inside = length_mask(lengths, width)
    torch.testing.assert_close(layer.train()(inputs, lengths)[inside], layer.eval()(inputs, lengths)[inside])
