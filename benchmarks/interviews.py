"""Speakers and the contact language, on conversations that are joined from real clips."""

import random
import shutil
import statistics
import time
import zlib
from collections import defaultdict
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
from conversations import Clip, Said, clips_of, conversation, diarisation_errors, on_ticks
from harness import ORATURE, measured, options, report

import orature
from orature.encoder.listen import Listener
from orature.progress import QUIET
from orature.voices.learning import learn_voices, speech_in
from orature.voices.model import VOICE_FILES

# The shipped network heard none of the first five, and none of the chosen speakers of the rest.
_UNHEARD, _CONTACT = ("cs", "el", "hu", "id", "pa-IN"), ("fr", "es", "de", "ru")
_EXAMPLES = 10


def main() -> None:
    given = options(__doc__).parse_args()
    data, work = given.data, given.work.resolve() / "interviews"
    work.mkdir(parents=True, exist_ok=True)
    voice = defaultdict(list)
    for clip in clips_of(data / "commonvoice" / "all.tsv"):
        if clip.language in _UNHEARD or zlib.crc32(clip.speaker.encode()) % 3 == 0:
            voice[clip.language].append(clip)
    examples, questions = _apart(voice["fr"], _EXAMPLES)
    if not (work / "model").exists():
        corpus = _table(work / "train.tsv", clips_of(data / "mboshi" / "train.tsv")[:400])
        orature.train(corpus, work / "model", other_language=[clip.path for clip in examples])
    model = orature.Model.load(work / "model")

    answers = clips_of(data / "mboshi" / "test.tsv")
    for seed in range(3):
        _mboshi(model, conversation(work / "mboshi.wav", answers + questions, seed), work)
    _unknown_speakers(model, clips_of(data / "english-accented" / "test.tsv"), "accented", work)
    _unknown_speakers(model, [clip for name in _UNHEARD for clip in voice[name]], "voice", work)
    _common_voice(model, voice, "major", [(a, b) for a in _UNHEARD for b in _CONTACT], work)
    _common_voice(model, voice, "unheard", list(permutations(_UNHEARD, 2)), work)
    _added_time(work)


def _mboshi(model: orature.Model, said: list[Said], work: Path) -> None:
    found = _found(model, work / "mboshi.wav")
    truth, named = _speakers(said, found)
    own, known = (np.isin(labels, model.voices.names) for labels in (truth, named))
    report(
        known_speaker=_percent(named[own] == truth[own]),
        of_what_was_found=_percent((named == truth)[own & (named != "")]),
        new_voices_given_known_names=_percent(known[~own & (truth != "")]),
        **_set_aside(said, [(s.start, s.end) for s in found if s.language == "other"], "fr"),
    )


def _table(path: Path, clips: list[Clip]) -> Path:
    lines = (f"{clip.path}\t{clip.speaker}\t{clip.text}\n" for clip in clips)
    path.write_text("".join(["path\tspeaker\ttext\n", *lines]), "utf-8")
    return path


def _apart(clips: list[Clip], count: int) -> tuple[list[Clip], list[Clip]]:
    """The first clips, and those of the speakers who have none among them."""
    clips = sorted(clips, key=lambda clip: zlib.crc32(clip.speaker[::-1].encode()))
    heard = {clip.speaker for clip in clips[:count]}
    return clips[:count], [clip for clip in clips if clip.speaker not in heard]


def _found(model: orature.Model, audio: Path) -> tuple[orature.Segment, ...]:
    return orature.transcribe(model, audio).transcripts[0].segments


def _speakers(said: list[Said], found: tuple[orature.Segment, ...]) -> tuple[np.ndarray, ...]:
    spans = (
        [(s.start, s.end, s.clip.speaker) for s in said],
        [(s.start, s.end, s.speaker) for s in found],
    )
    return tuple(on_ticks(each, said[-1].end) for each in spans)


def _percent(flags: np.ndarray) -> float:
    return round(100 * float(flags.mean()), 1)


def _set_aside(said: list[Said], spans: list[tuple[float, float]], other: str) -> dict[str, float]:
    truth = on_ticks([(s.start, s.end, str(s.clip.language == other)) for s in said], said[-1].end)
    aside = on_ticks([(*span, "aside") for span in spans], said[-1].end) != ""
    return {
        "set_aside": _percent(aside[truth == "True"]),
        "wrongly": _percent(aside[truth == "False"]),
    }


def _unknown_speakers(model: orature.Model, clips: list[Clip], name: str, work: Path) -> None:
    own = defaultdict(list)
    for clip in clips:
        own[clip.speaker].append(clip)
    speakers = sorted(speaker for speaker in own if len(own[speaker]) >= 8)
    random.Random(0).shuffle(speakers)
    errors, confused, counts = [], [], []
    for first in range(0, min(len(speakers), 20) - 3, 4):
        audio = work / f"{name}-{first}.wav"
        said = conversation(audio, [c for s in speakers[first : first + 4] for c in own[s][:20]], 0)
        truth, found = _speakers(said, _found(model, audio))
        both = (truth != "") & (found != "")
        errors.append(diarisation_errors(truth, found))
        confused.append(diarisation_errors(np.where(both, truth, ""), np.where(both, found, "")))
        counts.append(len(set(found) - {""}))
    rates = (round(100 * np.divide(*np.sum(each, 0)), 1) for each in (errors, confused))
    report(set=name, **dict(zip(("der", "confusion"), rates, strict=True)), voices_found=counts)


def _common_voice(
    model: orature.Model, voice: dict[str, list[Clip]], name: str, pairs: list, work: Path
) -> None:
    """Forty clips are too few for a recogniser, so this is the language decision alone."""
    listener, results = Listener(model.encoder, speech_only=True), []
    for main, other in pairs:
        (corpus, answers), (examples, questions) = (
            _apart(voice[main], 40),
            _apart(voice[other], _EXAMPLES),
        )
        ours, theirs = ([orature.Utterance(c.path) for c in own] for own in (corpus, examples))
        speech = speech_in(model.voices.network, ours, listener, [], QUIET, "")
        voices = learn_voices(
            model.voices.network, speech, orature.Corpus(theirs), listener, [], QUIET
        )
        said = conversation(work / "voice.wav", answers[:40] + questions[:20], 0)
        heard = next(listener.map(voices.hear, [orature.Utterance(work / "voice.wav")]))
        turns = [(t.start, t.end) for own in voices.set_aside(heard.results[0]) for t in own]
        results.append([*_set_aside(said, turns, other).values()])
    met = sum(aside >= 90 and wrongly <= 2 for aside, wrongly in results)
    aside, wrongly = np.mean(results, 0).round(1).tolist()
    report(
        contact=name, set_aside=aside, wrongly=wrongly, pairs=len(pairs), pairs_that_meet_both=met
    )


def _added_time(work: Path) -> None:
    """Whole commands from an empty cache, against the same model without its voices."""
    plain = work / "plain"
    if not plain.exists():
        model = orature.Model.load(work / "model")
        shutil.copytree(work / "model", plain, ignore=shutil.ignore_patterns(*VOICE_FILES))
        replace(model, voices=None).save(plain, [], {})
    times = defaultdict(list)
    for folder in [plain, work / "model"] * 3:
        command = ("transcribe", folder, work / "mboshi.wav", "-o", work / "out.tsv", "--force")
        times[folder.name].append(measured(*ORATURE, *command).seconds)
    added = statistics.median(times["model"]) / statistics.median(times["plain"]) - 1
    report(**times, added_percent=round(100 * added, 1))
    # Whole runs vary by more than the voices cost, so that part is also timed alone.
    model = orature.Model.load(work / "model")
    listener = Listener(model.encoder, speech_only=True)
    windows = next(listener.map(lambda w: w, [orature.Utterance(work / "mboshi.wav")])).results[0]
    began = time.perf_counter()
    model.voices.turns([[*map(model.voices.hear, windows)]], [False])
    report(voices_alone_on_one_core=round(time.perf_counter() - began, 2))


if __name__ == "__main__":
    main()
