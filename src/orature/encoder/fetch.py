"""Fetch a pretrained model and make an encoder of it. This happens once for each model."""

import json
from contextlib import suppress
from pathlib import Path

import huggingface_hub
import numpy as np
from safetensors import SafetensorError, safe_open

from orature.encoder.whisper import used_layers, whisper_graph

_PREFIX = "model.encoder."


def fetch(name: str) -> tuple[bytes, str, str | None]:
    """The network, what it takes (`spectrum` or `waveform`), and its revision on the hub."""
    with suppress(OSError, ValueError, LookupError, TypeError, SafetensorError):
        if found := _plain_whisper(name):
            return found
    from orature.encoder.export import export  # It also explains what is wrong, if anything is.

    return export(name)


def _plain_whisper(name: str) -> tuple[bytes, str, str | None] | None:
    """Read straight from its one file, which saves the seconds that PyTorch takes to import."""
    folder, revision = Path(name), None
    if not folder.is_dir():
        folder = Path(huggingface_hub.hf_hub_download(name, "config.json")).parent
        revision = folder.name
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] != "whisper":
        return None
    if revision:
        huggingface_hub.hf_hub_download(name, "model.safetensors", revision=revision)
    with safe_open(folder / "model.safetensors", "numpy") as file:
        keys = [key for key in file.keys() if key.startswith(_PREFIX)]  # noqa: SIM118
        weights = {k.removeprefix(_PREFIX): file.get_tensor(k).astype(np.float32) for k in keys}
    layers = used_layers(config["encoder_layers"])
    return whisper_graph(weights, config["encoder_attention_heads"], layers), "spectrum", revision
