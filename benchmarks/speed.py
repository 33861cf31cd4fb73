"""The whole-process time of `transcribe` on 20 minutes of Swahili, beside faster-whisper."""

from statistics import median

from harness import ORATURE, measured, options, peer, report, samples_of, trained, write_wav

import orature


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    model, _ = trained(args.data, "swahili", args.work)
    work = model.parent
    # One recording, since faster-whisper batches within a file and is fastest so.
    clips = orature.read_corpus(args.data / "swahili" / "test.tsv").utterances
    seconds = write_wav(work / "joined.wav", (samples_of(clip.path) for clip in clips))

    whisper = args.work / "faster-whisper-base"
    if not whisper.exists():
        measured(*peer("faster_whisper"), "convert", whisper)
    commands = {
        "orature": (
            *ORATURE,
            "transcribe",
            model,
            work / "joined.wav",
            "-o",
            work / "out",
            "--force",
        ),
        "faster-whisper": (*peer("faster_whisper"), "run", whisper, work / "joined.wav", "sw"),
    }
    rounds = [[measured(*command) for command in commands.values()] for _ in range(args.repeats)]
    times = [median(cost.seconds for cost in costs) for costs in zip(*rounds, strict=True)]
    for name, time, cost in zip(commands, times, rounds[0], strict=True):
        report(system=name, seconds=time, real_time=round(seconds / time), megabytes=cost.megabytes)
    report(audio_seconds=round(seconds), ratio=round(times[1] / times[0], 2))


if __name__ == "__main__":
    main()
