"""Time training and tagging on a CUDA GPU beside the alternatives, with models that it trains for two epochs.

python -m benchmarks.gpu
"""

import tempfile
from pathlib import Path

import torch

import softlexicon

from . import corpora
from .alternatives import stock_bert
from .epochs import compare_epochs, our_epoch
from .tagging import print_tagging, texts_to_tag, time_in_turn


def main() -> None:
    print(
        torch.cuda.get_device_name(), f"with torch {torch.__version__} and {torch.get_num_threads()} threads"
    )
    train, _, test = corpora.parts("ccks2019")
    texts, notes = texts_to_tag(test)
    with tempfile.TemporaryDirectory() as folder:
        presets = {"Default": "default", "`bert`": "bert"}
        epochs = {title: our_epoch(train, Path(folder, name), preset=name) for title, name in presets.items()}
        ours = {title: softlexicon.load(Path(folder, name), "cuda") for title, name in presets.items()}
        ours["`bert`, bfloat16"] = softlexicon.load(Path(folder, "bert"), "cuda", dtype=torch.bfloat16)
    usual = compare_epochs(epochs, ours["Default"], train)
    stock = stock_bert(ours["Default"].model.config.tags, "cuda", 64)
    systems = {"The usual build": usual.tag, **ours, "bert-base-chinese, stock pipeline": stock}
    print_tagging(time_in_turn(systems, texts, notes), texts, notes)


if __name__ == "__main__":
    main()
