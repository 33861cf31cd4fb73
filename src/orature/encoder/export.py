"""Make an encoder of any model that Transformers can load."""

from pathlib import Path
from typing import Any

import torch
import transformers

from orature.encoder.whisper import used_layers, whisper_graph
from orature.errors import OratureError
from orature.torch_export import int8_onnx

_WAVEFORM_MODELS = ("wav2vec2", "hubert", "wavlm", "unispeech", "unispeech-sat", "data2vec-audio")


def export(name: str) -> tuple[bytes, str, str | None]:
    """As `fetch`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in ("whisper", *_WAVEFORM_MODELS):
            raise OratureError(
                f"{name}: is a {config.model_type} model. Give a Whisper or wav2vec 2.0 model."
            )
        revision = None if Path(name).is_dir() else _revision(name)
        model = transformers.AutoModel.from_pretrained(
            name, revision=revision, dtype=torch.float32, attn_implementation="eager"
        )
    except (OSError, ValueError) as error:
        raise OratureError(
            f"{name}: the encoder cannot be fetched ({str(error).splitlines()[0]}). Check the name "
            "and go online once, or give --encoder a folder that holds the model."
        ) from error
    layers = used_layers(config.num_hidden_layers)
    if config.model_type == "whisper":
        weights = {key: value.numpy() for key, value in model.encoder.state_dict().items()}
        return whisper_graph(weights, config.encoder_attention_heads, layers), "spectrum", revision
    example = torch.linspace(-1, 1, 16_000)[None]
    return int8_onnx(_LowerLayers(model, layers), example, "MatMul"), "waveform", revision


def _revision(name: str) -> str:
    return Path(transformers.utils.cached_file(name, "config.json") or "").parent.name


class _LowerLayers(torch.nn.Module):
    def __init__(self, model: Any, layers: tuple[int, int]) -> None:
        super().__init__()
        self.model = model
        self._outputs: list[torch.Tensor] = []
        model.encoder.layers = model.encoder.layers[: max(layers)]
        for layer in layers:
            model.encoder.layers[layer - 1].register_forward_hook(self._keep)

    def _keep(self, _layer: object, _inputs: object, output: Any) -> None:
        self._outputs.append(output[0] if isinstance(output, tuple) else output)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        self._outputs.clear()
        self.model((samples - samples.mean()) / (samples.std() + 1e-5))
        return torch.cat(self._outputs, dim=2)
