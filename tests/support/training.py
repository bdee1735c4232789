"""What the tests of training share."""

import socket

import torch
from safetensors.torch import load_file

from tests.support.common import SMALL

QUICK = SMALL | {
    "epochs": 1,
    "default_lexicon": "none",
    "lexicon": [("胆囊", 0, ("Ana",)), ("切除术", 0, ())],
}
QUICK_OPTIONS = [
    "--epochs=1",
    "--no-default-lexicon",
    *(f"--set={name}={value}" for name, value in SMALL.items()),
]


def weights(folder):
    return load_file(folder / "model.safetensors")


def same_weights(one, other):
    return all(torch.equal(value, weights(other)[name]) for name, value in weights(one).items())


def torchrun(python, *arguments):
    """Run two real processes on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"
    return python(
        *launcher, f"--master-port={port}", *arguments, GLOO_SOCKET_IFNAME="lo", CUDA_VISIBLE_DEVICES=""
    )
