"""What several test files share."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INPUTS = ROOT / "tests" / "inputs"
SMALL = {"character_size": 16, "bigram_size": 8, "word_size": 16, "lstm_size": 32, "vector_epochs": 1}


def spans(entities):
    return [
        (entity["start"], entity["end"], entity.get("entity_group") or entity["label"]) for entity in entities
    ]


def approximately(results):
    """What equals these results of the pipeline, but for the rounding of scores."""
    return [
        [entity | {"score": pytest.approx(entity["score"], abs=1e-3)} for entity in found]
        for found in results
    ]


def tag_alone(python, models, texts, **environment):
    job = json.dumps({"models": list(map(str, models)), "texts": texts})
    return json.loads(
        python(ROOT / "tests" / "support" / "alone.py", input=job, **{"PYTHONPATH": ""} | environment).stdout
    )
