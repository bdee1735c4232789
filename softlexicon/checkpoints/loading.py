"""Opening a checkpoint with the installed code, never with the code that it carries."""

import torch
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from modeling_softlexicon.configuration_softlexicon import SoftLexiconConfig
from modeling_softlexicon.modeling_softlexicon import SoftLexiconForTokenClassification
from modeling_softlexicon.pipeline_softlexicon import SoftLexiconPipeline
from modeling_softlexicon.torch_backend import TorchBackend
from softlexicon.checkpoints.locating import blaming_damage, locate, require_backend
from tokenization_lexicon.tokenization_lexicon import LexiconTokenizer

__all__ = [
    "LexiconTokenizer",
    "SoftLexiconConfig",
    "SoftLexiconForTokenClassification",
    "SoftLexiconPipeline",
    "load",
    "locate",
]

AutoConfig.register(SoftLexiconConfig.model_type, SoftLexiconConfig, exist_ok=True)
AutoModel.register(SoftLexiconConfig, SoftLexiconForTokenClassification, exist_ok=True)
AutoModelForTokenClassification.register(SoftLexiconConfig, SoftLexiconForTokenClassification, exist_ok=True)
AutoTokenizer.register(SoftLexiconConfig, LexiconTokenizer, exist_ok=True)


def load(
    model: PathLike,
    device: str | int | torch.device | None = None,
    backend: str = "torch",
    revision: str | None = None,
    dtype: str | torch.dtype | None = None,
    **options: object,
) -> SoftLexiconPipeline:
    """Make a pipeline from `starter`, a folder or a Hub id. It runs on a GPU if there is one.

    `backend="onnx"` uses the graph that `softlexicon export` added. `options` become the pipeline's defaults.
    """
    require_backend(backend)
    folder = locate(model, revision)
    with blaming_damage(model):
        network = SoftLexiconForTokenClassification.from_pretrained(folder, dtype=dtype)
        tokenizer = LexiconTokenizer.from_pretrained(folder)
    if device is None:
        device = "cuda" if torch.cuda.is_available() and backend == "torch" else "cpu"
    runner = None
    if backend == "onnx":
        from softlexicon.checkpoints.onnx_backend import OnnxBackend, graphs_of
        from softlexicon.checkpoints.onnx_inputs import TorchInputs

        if device not in ("cpu", -1, torch.device("cpu")):
            raise InputError('The ONNX back end runs on the CPU. Leave out `device`, or use backend="torch".')
        graphs = graphs_of(folder)
        runner = OnnxBackend(folder, graphs, TorchInputs(TorchBackend(network, tokenizer), graphs))
    return SoftLexiconPipeline(
        network, tokenizer, runner, task="token-classification", device=device, **options
    )
