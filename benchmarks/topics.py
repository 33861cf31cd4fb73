"""The default topic model on the Mboshi answers: accuracy, calibration, keywords and time."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
from harness import ORATURE, measured, options, report, rows, samples_of, write_table, write_wav

import orature
from orature.audio.stream import SAMPLE_RATE

PAUSE = np.zeros(int(0.3 * SAMPLE_RATE), np.float32)
FEWEST_ANSWERS, LEAST_SHARE = 3, 0.5

Words = list[tuple[str, float, float]]


def joined_answers(data: Path, work: Path, split: str) -> tuple[Path, dict[Path, Words]]:
    """A table of the answers as recordings, and each one's timed words without their tones."""
    timed: dict[str, Words] = {}
    for row in rows(data / "mboshi" / "word-times.tsv"):
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", row["word"]))
        timed.setdefault(Path(row["path"]).name, []).append(
            (word, float(row["start"]), float(row["end"]))
        )
    lines, words = ["path\tspeaker\ttopic"], {}
    for row in rows(data / "mboshi-topics" / f"{split}.tsv"):
        path, parts = work / f"{row['id']}.wav", []
        for clip in (data / "mboshi-topics" / name for name in row["clips"].split()):
            at = sum(map(len, parts)) / SAMPLE_RATE
            words.setdefault(path, []).extend(
                (w, at + a, at + b) for w, a, b in timed.get(clip.name, ())
            )
            parts += [samples_of(clip), PAUSE]
        write_wav(path, parts[:-1])
        lines.append(f"{path}\t{row['speaker']}\t{row['topic']}")
    (table := work / f"{split}.tsv").write_text("\n".join(lines), "utf-8")
    return table, words


def keyword_share(model: Path, table: Path, words: dict[Path, Words]) -> float:
    """A word is tied to a topic if half of the answers that hold it are on that topic."""
    holders: dict[str, Counter[str]] = {}
    for row in rows(table):
        for word in {word for word, _, _ in words[Path(row["path"])]}:
            holders.setdefault(word, Counter())[row["topic"]] += 1
    found = set()
    for keyword in (keyword for keyword in orature.topic_keywords(model) if keyword.rank <= 3):
        covered = Counter(
            word
            for place in keyword.occurrences
            for word, start, end in words[Path(place.path)]
            if min(end, place.end) - max(start, place.start)
            >= (max(end, place.end) - min(start, place.start)) / 2
            if holders[word][keyword.topic]
            >= max(FEWEST_ANSWERS, LEAST_SHARE * holders[word].total())
        )
        if covered.total() > len(keyword.occurrences) / 2:
            found.add((keyword.topic, covered.most_common(1)[0][0]))
    return 100 * len(found) / (3 * len({row["topic"] for row in rows(table)}))


def main() -> None:
    settings = options(__doc__).parse_args()
    data, work = settings.data.resolve(), settings.work.resolve() / "topics"
    (train, words), (test, _) = (joined_answers(data, work, split) for split in ("train", "test"))
    command = (*ORATURE, "topics", "train", train, "-o", work / "model", "--force")
    cold, warm = (measured(*command, cache=cache) for cache in [work / "cache"] * 2)
    score = orature.evaluate_topics(test, work / "model")
    segments = [t.segments[0] for t in orature.predict_topics(work / "model", test).transcripts]
    right = np.equal([segment.text for segment in segments], [row["topic"] for row in rows(test)])
    sure = np.array([segment.confidence for segment in segments])
    bins = (sure * 5).clip(max=4).astype(int)
    write_table(
        other := work / "other.tsv",
        ((data / "swahili" / row["path"], "") for row in rows(data / "swahili/dev.tsv")),
    )
    foreign = [
        t.text == "none of these" for t in orature.predict_topics(work / "model", other).transcripts
    ]
    report(
        accuracy=score.accuracy,
        interval=score.interval,
        keyword_f1=score.keyword_f1,
        calibration_error=abs(np.bincount(bins, sure - right)).sum() / len(sure),
        none_on_topic=np.mean([segment.text == "none of these" for segment in segments]),
        none_for_swahili=np.mean(foreign),
        top_three_keywords=keyword_share(work / "model", train, words),
        cold=vars(cold),
        warm=vars(warm),
    )


if __name__ == "__main__":
    main()
