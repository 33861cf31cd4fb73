"""PocketSphinx's English phone recogniser: TABLE OUT.tsv, in a process for each core."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from harness import rows, samples_of, write_table
from pocketsphinx import Decoder, get_model_path

from orature.parallel import core_count
from orature.phonetics.alphabets import ARPABET


@cache
def decoder() -> Decoder:
    # The settings of CMUSphinx's guide to phoneme recognition.
    phones = get_model_path("en-us/en-us-phone.lm.bin")
    return Decoder(allphone=phones, lm=None, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL")


def recognise(path: Path) -> str:
    decoder().start_utt()
    sound = (samples_of(path).clip(-1, 1) * 32767).astype("<i2").tobytes()
    decoder().process_raw(sound, full_utt=True)
    decoder().end_utt()
    return " ".join(part.word for part in decoder().seg() or () if part.word in ARPABET)


if __name__ == "__main__":
    table, output = map(Path, sys.argv[1:])
    paths = [table.parent / row["path"] for row in rows(table)]
    with ProcessPoolExecutor(core_count()) as pool:
        write_table(output, zip(paths, pool.map(recognise, paths), strict=True))
