"""Save a PyTorch module over one sequence as ONNX."""

import warnings
from pathlib import Path

import torch


def export_onnx(module: torch.nn.Module, example: torch.Tensor, path: Path) -> None:
    """`example` has a batch of one, and its second axis is time, which may have any length."""
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but takes a second where its successor takes many.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            (example,),
            str(path),
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": {1: "input_length"}, "output": {1: "output_length"}},
            opset_version=17,
            dynamo=False,
        )
