"""What self-training and `review` add to a recogniser trained on twenty minutes."""

import random
from dataclasses import asdict, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from harness import (
    ORATURE,
    Clip,
    first_minutes,
    measured,
    options,
    report,
    rows,
    samples_of,
    trained,
    write_table,
    write_wav,
)
from scipy.signal import resample_poly

import orature
from orature.audio.stream import SAMPLE_RATE, duration
from orature.lm.ngram import Sentence
from orature.lm.text import Text
from orature.recognizer.further import Basis
from orature.recognizer.language import build_language
from orature.recognizer.tuning import tune
from orature.selftraining.criteria import CRITERIA
from orature.selftraining.setting import Setting

MINUTES = 20


class Trial:
    """A corpus cut into a seed and the rest. Models and transcripts are kept, and reused."""

    def __init__(self, corpus: Path, work: Path) -> None:
        self.corpus, self.work = corpus, work / "selftraining" / corpus.name
        self.work.mkdir(parents=True, exist_ok=True)
        self.dev, self.test = corpus / "dev.tsv", corpus / "test.tsv"
        self.first, self.rest = first_minutes(corpus, MINUTES)
        self.table = write_table(self.work / "seed.tsv", self.first)
        self.audio = write_table(self.work / "audio.tsv", ((path, "") for path, _ in self.rest))
        self.seed = self.train("seed", [])

    def train(self, name: str, more: list[Clip]) -> Path:
        if not (self.work / name).exists():
            table = write_table(self.work / f"{name}.tsv", self.first + more)
            orature.train(table, self.work / name, dev=self.dev)
        return self.work / name

    def heard(self, model: Path) -> Path:
        if not (table := model.with_name(f"{model.name}-heard.tsv")).exists():
            orature.transcribe(model, self.test, table)
        return table

    def compare(self, heard: Path, against: Path | None = None, **facts: object) -> orature.Score:
        score = orature.score(self.test, heard, against=self.heard(against or self.seed))
        report(
            system=heard.stem, wer=score.wer, cer=score.cer, against=asdict(score.against), **facts
        )
        return score

    def selftrain(self, name: str, audio: Path | None = None, **settings: object) -> None:
        model = self.work / name
        self.work.joinpath(f"{name}-heard.tsv").unlink(missing_ok=True)
        result = orature.selftrain(
            self.seed, audio or self.audio, self.table, model, force=True, **settings
        )
        self.compare(self.heard(model), gained=result.gained, rounds=[*map(asdict, result.rounds)])


def recovery(trial: Trial, data: Path, work: Path) -> None:
    oracle, oracle_cost = trained(data, trial.corpus.name, work)
    model = trial.work / "default"
    cost = measured(
        *ORATURE, "selftrain", trial.seed, trial.audio, "--corpus", trial.table, "-o", model
    )
    new, best = trial.compare(trial.heard(model)), trial.compare(trial.heard(oracle))
    share = (new.against.wer - new.wer) / (new.against.wer - best.wer)
    report(recovery=share, **vars(cost), oracle_seconds=oracle_cost.seconds)


def bounds(trial: Trial, data: Path, work: Path) -> None:
    """The paper's Table 1: true text in the language model. Its LSTM is left as it was."""
    oracle, _ = trained(data, trial.corpus.name, work)
    for model, table in ((trial.seed, trial.table), (oracle, trial.corpus / "train.tsv")):
        basis = Basis.of(
            model, table, trial.dev, (), orature.TierChoice(), None, orature.Progress()
        )
        old = basis.model
        rest, test = (
            [old.rules.apply(t).words for t in texts]
            for texts in ([t for _, t in trial.rest], [row["text"] for row in rows(trial.test)])
        )
        known = old.decoder.word_models[0].knows
        closed = [[word if known(word) else "<garbage>" for word in words] for words in test]
        texts: dict[str, list[Sentence]] = (
            {"all-text": rest}
            if model == trial.seed
            else {"test-lm": closed, "test-lm-no-oov": test}
        )
        # Tuning on dev with its own sentences in the model lets the weights trust that model.
        dev = [] if model == trial.seed else basis.dev_sentences
        for name, more in texts.items():
            said = (
                dev
                if "no-oov" in name
                else [[w if known(w) else "<garbage>" for w in s] for s in dev]
            )
            text = Text.of([*basis.text.sentences, *more, *said])
            language = build_language(
                text, None, old.speller, old.decoder.units, old.decoder.recurrent
            )
            decoder = tune(language, basis.for_tuning(old.head), orature.Progress()).decoder
            heard = trial.work / f"{name}.tsv"
            orature.transcribe(replace(old, decoder=decoder), trial.test, heard, force=True)
            trial.compare(heard, model)


def criteria(trial: Trial, *_: Path) -> None:
    """The paper's Table 2, in one round each."""
    # Every run begins with the seed's guesses at the same audio, so they are made once.
    decode, made = Setting.guesses, []

    def once(*arguments):
        made[:] = made or decode(*arguments)
        return made

    Setting.guesses = once
    for names in (*CRITERIA, "risk,three-words,word-risk"):
        trial.selftrain(names, retrain="language", criteria=names, rounds=1)
    for target in ("language", "acoustic", "both"):
        trial.selftrain(target, retrain=target, rounds=1)


def unhelpful(trial: Trial, data: Path, _work: Path) -> None:
    trial.selftrain("swahili", data / "swahili" / "train.tsv")
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    pitches = 110 * 2 ** (np.random.default_rng(0).integers(30, size=(1200, 3, 1)) / 12)
    notes = (
        sum(np.sin(2 * np.pi * k * chord * time).mean(0) / k for k in range(1, 7))
        for chord in pitches
    )
    write_wav(trial.work / "music.wav", (note * np.exp(-3 * time) / 3 for note in notes))
    write_wav(trial.work / "silence.wav", [np.zeros(600 * SAMPLE_RATE)])
    for name in ("music", "silence"):
        trial.selftrain(name, trial.work / f"{name}.wav")


def review(trial: Trial, *_: Path) -> None:
    """The corpus's own transcripts stand in for a person's corrections."""
    chosen = {
        each.path for each in orature.review(trial.seed, trial.audio, minutes=MINUTES).transcripts
    }
    reviewed = trial.train("review", [clip for clip in trial.rest if clip[0] in chosen])
    shuffled = random.Random(0).sample(trial.rest, len(trial.rest))
    ends = list(accumulate(duration(path) for path, _ in shuffled))
    for minutes in (MINUTES, 2 * MINUTES):
        drawn = trial.train(
            f"random-{minutes}", shuffled[: sum(end <= 60 * minutes for end in ends)]
        )
        trial.compare(trial.heard(reviewed), drawn, random_minutes=minutes)


def bunches(trial: Trial, *_: Path) -> None:
    found = orature.bunches(
        trial.seed, trial.audio, trial.table, trial.work / "bunches.html", force=True
    )
    report(baseline=found.baseline, wers=[min(found.wers), max(found.wers)], **found.correlations)


def telephone_copy(corpus: Path, work: Path) -> Path:
    """The first 80 minutes of each table, passed through 8 kHz and 8-bit μ-law."""
    copy = work / "telephone" / f"{corpus.name}-telephone"
    for table in (
        name for name in ("train.tsv", "dev.tsv", "test.tsv") if not (copy / name).exists()
    ):
        lines = ["path\ttext\tseconds\n"]
        listed = rows(corpus / table)
        ends = accumulate(float(row["seconds"]) for row in listed)
        for row in (row for row, end in zip(listed, ends, strict=True) if end <= 80 * 60):
            narrow = resample_poly(samples_of(corpus / row["path"]), 1, 2).clip(-1, 1)
            codes = np.rint(127 * np.log1p(255 * abs(narrow)) / np.log(256))
            decoded = np.sign(narrow) * (256 ** (codes / 127) - 1) / 255
            write_wav(copy / f"{row['path']}.wav", [resample_poly(decoded, 2, 1)])
            lines.append(f"{row['path']}.wav\t{row['text']}\t{row['seconds']}\n")
        (copy / table).write_text("".join(lines), "utf-8")
    return copy


def main() -> None:
    parts = {
        part.__name__: part for part in (recovery, bounds, criteria, unhelpful, review, bunches)
    }
    parser = options(__doc__)
    parser.add_argument("corpus")
    parser.add_argument("part", choices=[*parts, "telephone"])
    args = parser.parse_args()
    corpus, work = args.data.resolve() / args.corpus, args.work.resolve()
    if args.part == "telephone":
        Trial(telephone_copy(corpus, work), work).selftrain("default")
    else:
        parts[args.part](Trial(corpus, work), args.data, work)


if __name__ == "__main__":
    main()
