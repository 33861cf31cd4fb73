"""Save a PyTorch module as ONNX."""

import logging
import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic


def export_onnx(module: torch.nn.Module, example: torch.Tensor, path: Path) -> None:
    """The first two axes of `example` are batch and time; the saved network takes any of each."""
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but takes a second where its successor takes many.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            (example,),
            str(path),
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={name: {0: "batch", 1: f"{name}_length"} for name in ("input", "output")},
            opset_version=17,
            dynamo=False,
        )


def int8_onnx(module: torch.nn.Module, example: torch.Tensor, operator: str) -> bytes:
    """The module as an ONNX network in which one kind of operator has int8 weights."""
    with tempfile.TemporaryDirectory() as scratch:
        exact, quantised = Path(scratch, "exact.onnx"), Path(scratch, "int8.onnx")
        export_onnx(module, example, exact)
        logging.disable(logging.WARNING)  # The quantiser gives its advice to the root logger.
        try:
            quantize_dynamic(
                exact,
                quantised,
                op_types_to_quantize=[operator],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
        finally:
            logging.disable(logging.NOTSET)
        return quantised.read_bytes()
