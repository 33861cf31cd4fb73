"""Make the phone models that Orature ships, or a set for another encoder.

    pip install -c constraints.txt ".[recipes]"      # and eSpeak NG, from the system's packages
    cd recipes
    ORATURE_CACHE_GB=10 python -m phone_models --data DATA -o FOLDER [--encoder NAME]

DATA holds `commonvoice/all.tsv`, `english-accented/train.tsv` and `mandarin/train.tsv`.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from orature.encoder.encoder import DEFAULT_ENCODER, Encoder
from orature.files import content_digest, write_text
from orature.phone_recognition.models import FORMAT_VERSION, MANIFEST
from orature.phonetics.alphabets import ALPHABETS
from phone_models.material import shippable
from phone_models.recognisers import labelled, train_foreign, train_universal
from phone_models.sounds import train_sounds


def write_manifest(folder: Path, encoder: Encoder, units: dict[str, list[str]]) -> None:
    networks = sorted(folder.rglob("*.onnx"))
    manifest = {
        "format_version": FORMAT_VERSION,
        "encoder": asdict(encoder.origin),
        "encoder_response": encoder.response(),
        "files": {file.relative_to(folder).as_posix(): content_digest(file) for file in networks},
        "units": units,
    }
    write_text(folder / MANIFEST, json.dumps(manifest, ensure_ascii=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Make phone models.")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", "-o", type=Path, required=True)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    options = parser.parse_args()
    encoder, clips, folder = Encoder.named(options.encoder), shippable(options.data), options.output
    labels = labelled(clips, "ipa")
    units = {"ipa": train_universal(labels, encoder, folder)}
    for name in ALPHABETS:
        own = labelled(clips, name)
        units[name] = train_foreign(name, own, labels, encoder, folder, units["ipa"])
    train_sounds(labels, encoder, folder, units["ipa"])
    write_manifest(folder, encoder, units)


if __name__ == "__main__":
    main()
