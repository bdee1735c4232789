"""The model card. It names no local path and quotes no text."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from huggingface_hub import EvalResult, ModelCard, ModelCardData

TEMPLATE = Path(__file__).with_name("model_card.md")
HUB_ID = re.compile(r"([\w-]+/)?[\w.-]+", re.ASCII)  # the Hub refuses a card with any other
CCKS2019 = "CCKS2019 (Yidu-S4K, labelled by Yidu Cloud's medical team)"
DATA_CREDITS = {
    "starter": "the starter set, which is model-written and model-labelled; expect far less on real records",
    "ccks2019": f"{CCKS2019}, with its swapped characters restored",
    "ccks2019-published": f"{CCKS2019} as published, with six characters swapped: not for real text",
}


def public_name(model: object) -> str | None:
    """A Hub id may be shown; a folder may not."""
    if isinstance(model, str) and HUB_ID.fullmatch(model) and model != "starter" and not Path(model).exists():
        return model
    return None


def write_card(
    folder: Path,
    name: str,
    scores: Mapping[str, object],
    dataset: str | None,
    base_model: str | None,
    **facts: object,
) -> None:
    """`name` is what `from_pretrained` will be given. `facts` fill the template."""
    dataset_id, _, dataset_config = (dataset or "").removeprefix("hf:").partition("@")[0].partition(":")
    results = [
        EvalResult(
            task_type="token-classification",
            dataset_type=dataset_id if HUB_ID.fullmatch(dataset_id) else "private",
            dataset_config=dataset_config or None,
            dataset_name=dataset or "The trainer's own data",
            dataset_split="validation",
            metric_type=metric,
            metric_value=round(cast(float, scores[metric]), 4),
        )
        for metric in ("precision", "recall", "f1")
    ]
    metadata = ModelCardData(
        language="zh",
        library_name="transformers",
        pipeline_tag="token-classification",
        tags=["softlexicon", "ner", "medical"],
        base_model=base_model,
        model_name=name.rpartition("/")[2],
        eval_results=results,
    )
    data = DATA_CREDITS.get(dataset or "", dataset or "the trainer's own data")
    template = TEMPLATE.read_text("utf-8")
    card = ModelCard.from_template(metadata, None, template, name=name, scores=scores, data=data, **facts)
    (folder / "README.md").write_text(f"{card}\n", "utf-8")
