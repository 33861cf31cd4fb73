"""Make the voice network that Orature ships.

    cd recipes
    python -m voice_model --data DATA -o ../src/orature/voices/data

DATA is as for `phone_models`. It takes about ten minutes on two cores, and 10 GB of memory.
"""

import argparse
import json
from pathlib import Path

import torch

from orature.acoustic.examples import Standardiser
from orature.acoustic.network import Standalone
from orature.encoder.encoder import Encoder
from orature.files import write_text
from orature.torch_export import int8_onnx
from orature.voices.network import NETWORK_FILE, RESPONSE_FILE
from voice_model.material import training_clips, turns_of
from voice_model.towers import LANGUAGE, VOICE, Both, trained


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the voice network.")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", "-o", type=Path, required=True)
    options, encoder = parser.parse_args(), Encoder.named()
    turns = turns_of(training_clips(options.data), encoder)
    standardiser = Standardiser.of([turn.frames for turn in turns[::5]])
    codes = [standardiser.codes(turn.frames) for turn in turns]
    voice = trained(VOICE, codes, [turn.voice for turn in turns])
    language = trained(LANGUAGE, codes, [turn.language for turn in turns])
    network = Standalone(Both(voice, language), standardiser)
    write_text(options.output / RESPONSE_FILE, json.dumps(encoder.response()) + "\n")
    example = torch.zeros(1, 9, len(standardiser.mean))
    (options.output / NETWORK_FILE).write_bytes(int8_onnx(network, example, "MatMul"))


if __name__ == "__main__":
    main()
