"""ONNX Runtime sessions, set up the same way everywhere."""

from pathlib import Path

import onnxruntime

from orature.errors import OratureError

onnxruntime.disable_telemetry_events()


class Session(onnxruntime.InferenceSession):  # type: ignore[misc]
    """It can be sent to a cluster's workers."""

    def __init__(self, content: bytes, options: onnxruntime.SessionOptions) -> None:
        super().__init__(content, options, providers=["CPUExecutionProvider"])
        self._content = content

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return open_session, (self._content,)


def open_session(network: Path | bytes) -> Session:
    """A one-thread session: running one per core is faster than sharing the cores within a call."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Every input has another length, so a planned memory layout is never reused.
    options.enable_mem_pattern = False
    # A network can name other files as its weights. None lies below a file.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", __file__
    )
    try:
        content = network if isinstance(network, bytes) else network.read_bytes()
        return Session(content, options)
    except Exception as error:  # The runtime's errors share no narrower base class.
        name = network if isinstance(network, Path) else "Part of the model"
        raise OratureError(f"{name} is not a usable network ({error}). Copy it again.") from error
