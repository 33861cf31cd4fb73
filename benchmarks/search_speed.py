"""The time of a warm query, as a whole process, over hours of long recordings and of clips."""

import os
import statistics

from harness import ORATURE, measured, options, report, rows, samples_of, write_wav

from orature.audio.stream import SAMPLE_RATE


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[1, 10])
    settings = parser.parse_args()
    folder, work = settings.data.resolve() / "mboshi", settings.work / "search"
    clips = [folder / row["path"] for row in rows(folder / "test.tsv")]
    query, joined = work / "query.wav", work / "joined.wav"
    write_wav(query, [samples_of(clips[0])[SAMPLE_RATE // 2 : SAMPLE_RATE]])
    seconds = write_wav(joined, map(samples_of, clips))
    for hours in settings.hours:
        for name, recordings in (("long", [joined]), ("clips", clips)):
            # Links to the same audio share their frames, but each has its own entry in the index.
            archive = work / f"{name}-{hours}"
            for copy in range(round(hours * 3600 / seconds)):
                (archive / str(copy)).mkdir(parents=True, exist_ok=True)
                for recording in recordings:
                    if not (link := archive / str(copy) / recording.name).exists():
                        os.symlink(recording, link)
            for kind, asked in (("spoken", query), ("typed", "mwana")):
                command = (*ORATURE, "search", asked, archive, "-o", work / "hits.tsv", "--force")
                first, *warm = (measured(*command, cache=work / "cache") for _ in range(4))
                report(
                    hours=hours,
                    archive=name,
                    query=kind,
                    first_seconds=first.seconds,
                    seconds=statistics.median(cost.seconds for cost in warm),
                    megabytes=warm[0].megabytes,
                )


if __name__ == "__main__":
    main()
