"""Two real processes on loopback."""

import softlexicon
from tests.support.training import torchrun


def test_two_processes_go_on_with_a_stopped_run_and_tag_as_one_does(python, command, records, tmp_path):
    source, one, two = (tmp_path / name for name in ("in.jsonl", "one.jsonl", "two.jsonl"))
    arguments = "predict", "starter", source, "--backend=onnx", "-o"
    softlexicon.write_records(records * 20, source)  # four lots
    whole = source.read_bytes()
    source.write_bytes(whole[: len(whole) // 2] + b"{")
    command(*arguments, two, fails=True)
    source.write_bytes(whole)
    assert torchrun(python, "-m", "softlexicon", *arguments, two).stderr.count("Going on") == 1
    command(*arguments, one)
    assert len(two.read_bytes().splitlines()) == 20 * len(records)
    assert one.read_bytes() == two.read_bytes()
