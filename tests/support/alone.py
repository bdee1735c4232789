"""Run in a new process: open checkpoints as if only torch and transformers were installed.

Reads `{"models", "texts"}`. Writes the entities of each model, and of the copy that it saves again.
"""

import json
import os
import sys
import tempfile

OURS = ["softlexicon", "datasets_scripts", "modeling_softlexicon", "tokenization_lexicon"]
OTHERS = ["numba", "datasets", "accelerate", "gensim", "jieba", "onnxruntime", "scipy", "sklearn", "pandas"]
OTHERS += ["opencc"]
if os.environ["PYTHONPATH"]:  # an old transformers, which today's release of this package breaks
    OTHERS += ["kernels"]
sys.modules.update(dict.fromkeys(OURS + OTHERS))

from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer, pipeline  # noqa: E402

job, results = json.load(sys.stdin), []
for name in job["models"]:
    model = AutoModel.from_pretrained(name, trust_remote_code=True)
    twin = AutoModelForTokenClassification.from_pretrained(name, trust_remote_code=True)
    assert type(model).__name__ == type(twin).__name__ == "SoftLexiconForTokenClassification"
    with tempfile.TemporaryDirectory() as copy:
        model.save_pretrained(copy)
        AutoTokenizer.from_pretrained(name, trust_remote_code=True).save_pretrained(copy)
        results.append(
            [
                pipeline("token-classification", model=each, trust_remote_code=True)(job["texts"])
                for each in (name, copy)
            ]
        )
json.dump(results, sys.stdout)
