import errno
import os
import signal
import subprocess
import sys

import pytest

from datasets_scripts.files.outputs import FullDiskError, new_folder, open_output
from tests.support.common import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and signals")


@posix
def test_only_its_owner_can_read_an_unfinished_output(tmp_path):
    with open_output(tmp_path / "a.txt"), new_folder(tmp_path / "b"):
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o700] * 2
    (tmp_path / "plain.txt").touch()
    assert (tmp_path / "a.txt").stat().st_mode == (tmp_path / "plain.txt").stat().st_mode


def test_a_folder_is_replaced_only_by_a_complete_one(tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx/old").touch()
    with pytest.raises(FullDiskError, match="disk is full"), new_folder(tmp_path / "onnx", replace=True):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "onnx"]
    with new_folder(tmp_path / "onnx", replace=True) as folder:
        (folder / "new").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["new", "onnx"]


@posix
@pytest.mark.parametrize("library", ["torch", "safetensors", "openpyxl"])
def test_each_library_s_failed_write_is_explained(tmp_path, library):
    import resource

    import safetensors.torch
    import torch

    from tests.support.tables import write_table

    writers = {
        "torch": lambda path: torch.save(torch.zeros(10**6), path),
        "safetensors": lambda path: safetensors.torch.save_file({"a": torch.zeros(10**6)}, path),
        "openpyxl": lambda path: write_table(path, ["text"], [["肝" * 30_000]] * 30),
    }
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, limits[1]))
    try:
        with pytest.raises(FullDiskError), new_folder(tmp_path / "model") as folder:
            writers[library](folder / "a.xlsx")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


WRITE_FOR_EVER = """
import sys, time
from tests.support.tables import write_table
from softlexicon.cli import app, main

def rows():
    yield from [["肝"]] * 1000
    print("writing", flush=True)
    time.sleep(60)

app.command("write")(lambda: write_table("a.xlsx", ["text"], rows()))
sys.argv[1:] = ["write"]
main()
"""


@posix
def test_sigterm_leaves_no_file(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", WRITE_FOR_EVER]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"writing\n"
        assert [path.stat().st_mode & 0o077 for path in tmp_path.iterdir()] == [0, 0]
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())
