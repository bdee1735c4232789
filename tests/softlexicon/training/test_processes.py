import json

import softlexicon
from tests.support.training import QUICK_OPTIONS, torchrun

WATCHED = """
import json, os, sys
from pathlib import Path
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.optim.optimizer import register_optimizer_step_pre_hook
from softlexicon.cli import main

seen = {"inputs": [], "gradients": []}

def note_inputs(module, inputs):
    if type(module).__name__ == "LexiconEmbeddings" and module.training:
        seen["inputs"].append(inputs[0].sum().item())

def note_gradients(optimizer, *_):
    groups = optimizer.param_groups
    seen["gradients"].append(sum(p.grad.abs().sum().item() for group in groups for p in group["params"]))

register_module_forward_pre_hook(note_inputs)
register_optimizer_step_pre_hook(note_gradients)
try:
    main()
finally:
    Path(__file__).with_name(f"seen-{os.environ['RANK']}.json").write_text(json.dumps(seen))
"""


def test_two_processes_read_different_batches_and_share_gradients(python, checkpoint, records, tmp_path):
    script, data, raw = (tmp_path / name for name in ("watched.py", "data.jsonl", "raw.jsonl"))
    script.write_text(WATCHED)
    softlexicon.write_records(records[:80], data)
    softlexicon.write_records(records[80:161], raw)
    options = "-o", tmp_path / "model", "--teacher", checkpoint, "--unlabeled", raw, *QUICK_OPTIONS
    log = torchrun(python, script, "train", data, *options).stderr
    assert log.count("Epoch 1/1") == log.count("Saved the best epoch") == log.count("in 2 processes") == 1
    one, other = (json.loads((tmp_path / f"seen-{rank}.json").read_text()) for rank in (0, 1))
    assert one["inputs"] != other["inputs"]
    assert one["gradients"] == other["gradients"] and len(one["gradients"]) > 1 and all(one["gradients"])
    assert not (tmp_path / "model.training").exists()
    assert softlexicon.load(tmp_path / "model").model.crf.transitions.any()
