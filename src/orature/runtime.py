"""ONNX Runtime sessions, set up the same way everywhere."""

from pathlib import Path
from typing import TypeAlias

import onnxruntime

from orature.errors import OratureError

onnxruntime.disable_telemetry_events()

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(path: Path) -> Session:
    """A one-thread session: running one per core is faster than sharing the cores within a call."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Every input has another length, so a planned memory layout is never reused.
    options.enable_mem_pattern = False
    try:
        return Session(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The runtime's errors share no narrower base class.
        raise OratureError(f"{path}: not a usable network ({error}). Copy it again.") from error
