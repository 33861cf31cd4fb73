"""Search across speakers: R-precision for words cut into files, beside DTW on MFCCs."""

import re
import unicodedata
from pathlib import Path

import numpy as np
from harness import options, report, rows, samples_of, write_wav

import orature
from orature.audio.mfcc import mfcc
from orature.audio.stream import SAMPLE_RATE
from orature.scoring.statistics import bootstrap_interval

FEWEST_LETTERS, FEWEST_HOLDERS = 5, 3


def plain(text: str) -> str:
    return re.sub("[\u0300-\u036f ]", "", unicodedata.normalize("NFD", text))


def normalised(path: Path, statistics: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    values = (mfcc(samples_of(path)) - statistics[0]) / statistics[1]
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def warped_cost(query: np.ndarray, clip: np.ndarray) -> float:
    totals = np.zeros(len(clip))
    for costs in 1 - query @ clip.T:
        before = np.pad(totals, (2, 0), mode="edge")
        totals = costs + np.minimum(np.minimum(before[:-2], before[1:-1]), totals)
    return totals.min()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--model", help="a Mboshi model, to search for the typed words too")
    settings = parser.parse_args()
    folder, query = settings.data.resolve() / "mboshi", settings.work / "query.wav"
    clips = {folder / row["path"]: row for row in rows(folder / "test.tsv")}
    model = settings.model and orature.Model.load(settings.model)
    # The peer's features are standardised by speaker, which Orature is not told.
    archives, statistics = {}, {}
    for speaker in ("abiayi", "kouarata"):
        paths = [path for path, row in clips.items() if row["speaker"] == speaker]
        values = np.concatenate([mfcc(samples_of(path)) for path in paths])
        statistics[speaker] = values.mean(0), values.std(0)
        archives[speaker] = {path: normalised(path, statistics[speaker]) for path in paths}
    precisions: dict[str, list[float]] = {}
    seen = set()
    for row in rows(folder / "word-times-test.tsv"):
        source, word = folder / row["path"], plain(row["word"])
        speaker = clips[source]["speaker"]
        archive = archives["abiayi" if speaker == "kouarata" else "kouarata"]
        holders = {path for path in archive if word in plain(clips[path]["text"])}
        usable = speaker in archives and len(word) >= FEWEST_LETTERS
        if not usable or len(holders) < FEWEST_HOLDERS or (word, speaker) in seen:
            continue
        seen.add((word, speaker))
        start, end = (round(float(row[side]) * SAMPLE_RATE) for side in ("start", "end"))
        write_wav(query, [samples_of(source)[start:end]])
        found = {
            "file": orature.search(query, archive),
            "span": orature.search(
                source, archive, start=start / SAMPLE_RATE, end=end / SAMPLE_RATE
            ),
            "phones": orature.search(word.replace("ω", "ɔ").replace("y", "j"), archive),
            **({"word": orature.search(row["word"], archive, model=model)} if model else {}),
        }
        ranked = {name: [hit.path for hit in hits.hits] for name, hits in found.items()}
        pattern = normalised(query, statistics[speaker])
        ranked["mfcc"] = sorted(archive, key=lambda path: warped_cost(pattern, archive[path]))
        for name, paths in ranked.items():
            best = list(dict.fromkeys(paths))[: len(holders)]
            precisions.setdefault(name, []).append(len(holders.intersection(best)) / len(holders))
    for name, values in precisions.items():
        interval = [
            round(bound / 100, 2) for bound in bootstrap_interval(values, [1] * len(values))
        ]
        report(
            query=name, words=len(values), r_precision=round(np.mean(values), 3), within=interval
        )


if __name__ == "__main__":
    main()
