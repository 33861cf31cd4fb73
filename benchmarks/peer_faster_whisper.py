"""faster-whisper at its fastest: base, int8, batched, greedy, the language given, on every core.

peer_faster_whisper.py convert FOLDER
peer_faster_whisper.py run FOLDER AUDIO LANGUAGE
"""

import os
import sys


def convert(folder: str) -> None:
    from ctranslate2.converters import TransformersConverter

    beside = ["tokenizer.json", "preprocessor_config.json"]
    TransformersConverter("openai/whisper-base", copy_files=beside).convert(
        folder, quantization="int8"
    )


def run(folder: str, audio: str, language: str) -> None:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(
        folder, "cpu", compute_type="int8", cpu_threads=len(os.sched_getaffinity(0))
    )
    segments, _ = BatchedInferencePipeline(model).transcribe(audio, language, beam_size=1)
    print(sum(len(segment.text.split()) for segment in segments), "words")


if __name__ == "__main__":
    {"convert": convert, "run": run}[sys.argv[1]](*sys.argv[2:])
