"""ONNX Runtime sessions, set up the same way everywhere."""

from pathlib import Path
from typing import TypeAlias

import onnxruntime

from orature.errors import OratureError

onnxruntime.disable_telemetry_events()

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(network: Path | bytes) -> Session:
    """A one-thread session: running one per core is faster than sharing the cores within a call."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Every input has another length, so a planned memory layout is never reused.
    options.enable_mem_pattern = False
    try:
        content = network if isinstance(network, bytes) else network.read_bytes()
        return Session(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The runtime's errors share no narrower base class.
        name = network if isinstance(network, Path) else "Part of the model"
        raise OratureError(f"{name} is not a usable network ({error}). Copy it again.") from error
