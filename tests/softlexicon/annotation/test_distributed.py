"""Two real processes on loopback."""

import softlexicon
from tests.support.training import torchrun


def test_two_processes_tag_as_one_does(python, command, checkpoint, records, tmp_path):
    softlexicon.write_records(records * 15, tmp_path / "in.jsonl")  # three chunks
    torchrun(
        python,
        "-m",
        "softlexicon",
        "predict",
        checkpoint,
        tmp_path / "in.jsonl",
        "-o",
        tmp_path / "two.jsonl",
    )
    command("predict", checkpoint, tmp_path / "in.jsonl", "-o", tmp_path / "one.jsonl")
    one, two = (softlexicon.load_corpus(tmp_path / name)[:] for name in ("one.jsonl", "two.jsonl"))
    assert len(two["text"]) == 15 * len(records)
    assert one == two
