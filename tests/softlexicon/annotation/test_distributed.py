"""Two real processes on loopback."""

import socket

import softlexicon
from tests.support.common import SMALL


def torchrun(python, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = (
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    )
    return python(
        *launcher, "-m", "softlexicon", *arguments, GLOO_SOCKET_IFNAME="lo", CUDA_VISIBLE_DEVICES=""
    )


def test_two_processes_train_one_model(python, records, tmp_path):
    softlexicon.write_records(records[:80], tmp_path / "data.jsonl")
    settings = [f"--set={name}={value}" for name, value in SMALL.items()]
    log = torchrun(
        python,
        "train",
        tmp_path / "data.jsonl",
        "-o",
        tmp_path / "model",
        "--epochs=2",
        "--no-default-lexicon",
        *settings,
    ).stderr
    assert log.count("Epoch 2/2") == log.count("Saved the best epoch") == log.count("in 2 processes") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.jsonl", "model"]
    assert softlexicon.load(tmp_path / "model").model.crf.transitions.any()


def test_two_processes_tag_as_one_does(python, command, checkpoint, records, tmp_path):
    softlexicon.write_records(records * 15, tmp_path / "in.jsonl")  # three chunks
    torchrun(python, "predict", checkpoint, tmp_path / "in.jsonl", "-o", tmp_path / "two.jsonl")
    command("predict", checkpoint, tmp_path / "in.jsonl", "-o", tmp_path / "one.jsonl")
    one, two = (softlexicon.load_corpus(tmp_path / name)[:] for name in ("one.jsonl", "two.jsonl"))
    assert len(two["text"]) == 15 * len(records)
    assert one == two
