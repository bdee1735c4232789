import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import softlexicon
from datasets_scripts.starter import parse_inline
from tests.support.common import INPUTS, ROOT, SMALL

os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("SOFTLEXICON_DATA"):
        pytest.skip("SOFTLEXICON_DATA is not set")
    return Path(os.environ["SOFTLEXICON_DATA"])


@pytest.fixture(scope="session")
def records():
    return list(map(parse_inline, (INPUTS / "sentences.txt").read_text("utf-8").splitlines()))


@pytest.fixture(scope="session")
def hard_texts():
    return [json.loads(line)["text"] for line in (INPUTS / "hard_texts.jsonl").read_bytes().splitlines()]


@pytest.fixture(scope="session")
def trained(tmp_path_factory, records):
    """A small model's folder and its dev scores. Its dev records are every tenth of `records`."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    data = [record for number, record in enumerate(records) if number % 10]
    quick = SMALL | {"epochs": 12, "learning_rate": 0.02, "dropout": 0.1}
    return folder, softlexicon.train(data, folder, records[::10], default_lexicon="medical", **quick)


@pytest.fixture(scope="session")
def checkpoint(trained):
    return trained[0]


@pytest.fixture(scope="session")
def ner(checkpoint):
    return softlexicon.load(checkpoint)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, records):
    """A random encoder with room for 64 tokens."""
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    folder = tmp_path_factory.mktemp("bert")
    characters = sorted({character for record in records for character in record["text"].lower()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    set_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=64, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """Run Python in a new process, outside the checkout, and give the finished process."""
    home = tmp_path_factory.mktemp("process")

    def run(*arguments, check=True, input=None, **environment):
        defaults = {"PYTHONPATH": str(ROOT), "HF_MODULES_CACHE": str(home / "modules")}
        process = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=os.environ | defaults | environment,
            cwd=home,
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )
        assert not check or process.returncode == 0, process.stderr
        return process

    return run


@pytest.fixture
def command(monkeypatch, capfd):
    """Run the command line in this process. Give its standard output, or the message of its failure."""
    from softlexicon.cli import main

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["softlexicon", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        output = capfd.readouterr()
        assert bool(stop.value.code) == fails, (stop.value.code, output.err)
        return f"{stop.value.code}{output.err}" if fails else output.out

    return run
