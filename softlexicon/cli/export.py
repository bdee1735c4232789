"""`softlexicon export`: add an ONNX graph to a checkpoint."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def export(
    model: Annotated[Path, typer.Argument(help="A model's folder.")],
    fp32: Annotated[bool, typer.Option("--fp32", help="Keep full precision instead of int8.")] = False,
) -> None:
    """Add the graph that `predict --backend onnx` runs to a model's folder."""
    from softlexicon.checkpoints.onnx_graphs import export as export_graph

    print(f"Wrote {export_graph(model, fp32)}", file=sys.stderr)
