"""Write a Whisper encoder's lower layers as an int8 ONNX graph that takes any length.

The graph is laid out directly, so that it holds ONNX Runtime's fused operators and so that the
convolutions, written as matrix products, are quantised too.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from orature.audio.mel import mel_filters

Weights = NDArray[np.float32]

_FUSED = "com.microsoft"
# Seven bits: with eight, the sums overflow on processors that lack VNNI.
_LARGEST_CODE = 63


class _Builder:
    def __init__(self, weights: Mapping[str, Weights]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: object, outputs: Sequence[str] = (), **settings: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = outputs or [f"{kind}_{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, names, outputs, **settings))
        return outputs[0]

    def _constant(self, value: object) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def pair(self, name: str) -> tuple[Weights, Weights]:
        weight = self.weights[f"{name}.weight"]
        return weight, self.weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))

    def linear(self, x: str, weight: Weights, bias: Weights | str) -> str:
        scales = np.abs(weight).max(1) / _LARGEST_CODE + np.float32(1e-12)
        codes = np.rint(weight.T / scales).astype(np.int8, order="C")
        return self.op("DynamicQuantizeMatMul", x, codes, scales, "", bias, domain=_FUSED)

    def linear_after_gelu(self, x: str, weight: Weights, bias: Weights) -> str:
        # A few frames are huge here, and would leave no precision for the rest under one scale.
        x = self.op("Gelu", x)
        peak = self.op("Max", self.op("ReduceMax", x, [2]), 0.2)
        product = self.linear(self.op("Div", x, peak), weight, "")
        return self.op("Add", self.op("Mul", product, peak), bias)

    def neighbours(self, x: str, stride: int) -> str:
        padded = self.op("Pad", x, [0, 1, 0, 0, 1, 0])
        shifts = ((0, -2), (1, -1), (2, 1 << 30))
        parts = [self.op("Slice", padded, [start], [end], [1], [stride]) for start, end in shifts]
        return self.op("Concat", *parts, axis=2)

    def front(self, spectrum: str) -> str:
        (first, first_bias), (second, second_bias) = self.pair("conv1"), self.pair("conv2")
        mel = self.op("Max", self.op("MatMul", spectrum, mel_filters(first.shape[1])), 1e-10)
        mel = self.op("Mul", self.op("Log", mel), float(1 / np.log(10) / 4))
        mel = self.op("Max", mel, self.op("Sub", self.op("ReduceMax", mel), 2.0))
        first, second = (w.transpose(0, 2, 1).reshape(len(w), -1) for w in (first, second))
        x = self.op("MatMul", self.neighbours(self.op("Add", mel, 1.0), 1), first.T.copy())
        x = self.neighbours(self.op("Add", x, first_bias), 2)
        x = self.op("Gelu", self.linear_after_gelu(x, second, second_bias))
        length = self.op("Shape", x, start=1, end=2)
        return self.op(
            "Add", x, self.op("Slice", self.weights["embed_positions.weight"], [0], length)
        )

    def layer(self, x: str, name: str, heads: int) -> str:
        normed = self.op("LayerNormalization", x, *self.pair(f"{name}.self_attn_layer_norm"))
        projections = [self.pair(f"{name}.self_attn.{part}_proj") for part in "qkv"]
        joined = self.linear(normed, *(np.concatenate(p) for p in zip(*projections, strict=True)))
        parts = [f"{name}.{part}" for part in "qkv"]
        self.op("Split", joined, outputs=parts, axis=2, num_outputs=3)
        attended = self.op("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
        x = self.op("Add", x, self.linear(attended, *self.pair(f"{name}.self_attn.out_proj")))
        normed = self.op("LayerNormalization", x, *self.pair(f"{name}.final_layer_norm"))
        wide = self.linear(normed, *self.pair(f"{name}.fc1"))
        return self.op("Add", x, self.linear_after_gelu(wide, *self.pair(f"{name}.fc2")))


def used_layers(count: int) -> tuple[int, int]:
    """The top third of a speech encoder serves its own languages, and the sounds of others less."""
    top = math.ceil(count * 2 / 3)
    return max(top // 2, 1), top


def whisper_graph(weights: Mapping[str, Weights], heads: int, layers: Sequence[int]) -> bytes:
    """From a power spectrum to the outputs of `layers` (counted from 1), side by side."""
    builder = _Builder(weights)
    outputs = [builder.front("input")]
    for index in range(max(layers)):
        outputs.append(builder.layer(outputs[-1], f"layers.{index}", heads))
    builder.op("Concat", *(outputs[layer] for layer in layers), outputs=["frames"], axis=2)
    source, result = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, f"{name}_length", None])]
        for name in ("input", "frames")
    )
    graph = helper.make_graph(builder.nodes, "whisper", source, result, builder.constants)
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())
