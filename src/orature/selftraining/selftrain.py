"""Improve a recogniser on untranscribed audio."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

import numpy as np

from orature.acoustic.head import Head
from orature.corpus.read import Sources
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.decoding.rescoring import losses
from orature.encoder.cache import cache_folder
from orature.errors import OratureError
from orature.files import PathLike, content_digest
from orature.lm.mixture import MIXED_FILES
from orature.lm.ngram import GARBAGE, Floats
from orature.progress import QUIET, Progress
from orature.recognizer.further import Basis, new_folder
from orature.recognizer.model import MANIFEST
from orature.recognizer.tuning import Tuned
from orature.scoring.score import Score
from orature.selftraining.report import Round, report_page
from orature.selftraining.rounds import Learner, Teaching
from orature.selftraining.setting import DEFAULT_HOURS, Setting

TARGETS = ("both", "language", "acoustic")
DEFAULT_ROUNDS = 5
_CURVE = "Wrong words, by round"
# Speech in another language gets 0.4 to 0.8 of dev's confidence.
_LEAST_LIKENESS, _ERRORS_IF_UNLIKE = 0.85, 3


@dataclass(frozen=True)
class SelfTraining:
    """`before` and `dev` are the dev scores of the seed and of the model that was saved."""

    model: Path
    gained: bool
    before: Score
    dev: Score
    rounds: list[Round]
    problems: list[str]


def selftrain(
    model: PathLike,
    audio: Sources,
    corpus: Sources,
    output: PathLike,
    *,
    dev: Sources | None = None,
    text: Sources = (),
    retrain: str = "both",
    criteria: str | Sequence[str] = (),
    tags: PathLike | None = None,
    rounds: int = DEFAULT_ROUNDS,
    hours: float = DEFAULT_HOURS,
    tiers: TierChoice = ANY_TIER,
    effort: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> SelfTraining:
    """Teach `model` its own best guesses at `audio`, and save the result as the folder `output`.

    `corpus` and `text` are what the model was trained on. `retrain` is "both", "language" or
    "acoustic". `criteria` say which guesses to pick, and `tags` is CoNLL-U for the "structure"
    criterion. It stops before `rounds` if dev error stops falling, and saves a copy of the seed if
    nothing is clearly better on dev. The same call, made again after an interruption, resumes.
    With the address of a Dask `cluster`, the decoding is done there.
    """
    if retrain not in TARGETS:
        raise OratureError(f"“{retrain}” cannot be retrained. Use {', '.join(TARGETS)}.")
    folder = new_folder(output, model, force)
    if Path(model, MIXED_FILES[0]).exists():
        raise OratureError(f"{model}: was made by `mix`. Self-train the plain model, and mix that.")
    setting = Setting.of(
        model, audio, corpus, dev, text, criteria, tags, hours, tiers, jobs, progress
    )
    setting = replace(setting, cluster=cluster)
    basis = setting.basis
    if retrain != "acoustic" and basis.lacks_text():
        advice = (
            "The model knows text that is not given here. Give all of it by --corpus and --text"
        )
        if retrain == "language":
            raise OratureError(f"{advice}.")
        progress.note(f"{advice}, to retrain its language model too.")
        retrain = "acoustic"
    teaching = Teaching(setting, _work_folder(setting, retrain, effort, seed), effort, seed)
    if teaching.work.exists():
        progress.note("Resuming the self-training that was interrupted.")

    start = Learner(basis.folder, Tuned(basis.model.decoder, basis.heard()))
    before = basis.score(start.tuned.heard)
    history = [Round(0, 0.0, 0, 0.0, before.wer, before.cer)]
    best = start
    progress.measure(_CURVE, before.wer)
    for number in range(1, rounds + 1):
        learner, outcome = _round(teaching, best, number, retrain)
        history.append(outcome)
        progress.note(str(outcome))
        progress.measure(_CURVE, outcome.wer)
        if _costs(basis, learner).sum() >= _costs(basis, best).sum():
            break
        best = learner
    if best.weight:
        final = teaching.with_new_language(best.head, best.picked, None)
        # The seed's LSTM can be kept only if it has the same tokens.
        fits = best.tuned.decoder.tokens.ids == basis.model.decoder.tokens.ids
        best = min([final, best][: 1 + fits], key=lambda learner: _costs(basis, learner).sum())

    after = basis.score(best.tuned.heard)
    gains = _costs(basis, start) - _costs(basis, best)
    unlike = history[-1].number and history[1].likeness < _LEAST_LIKENESS
    if unlike:
        progress.note("The model is far less sure of this audio than of dev. Is it the language?")
    # Tuning alone wins a little on dev, so a gain must exceed its standard error, or several.
    needed = gains.std() * len(gains) ** 0.5 * (_ERRORS_IF_UNLIKE if unlike else 1)
    gained = bool(gains.sum() > needed) and after.wer <= before.wer and after.cer <= before.cer
    best, after = (best, after) if gained else (start, before)
    facts = {"dev_cer": after.cer, "dev_wer": after.wer, "written_words": basis.written_words}
    report = report_page(history, after, gained, setting.picker.criteria, sum(setting.pool.seconds))
    basis.save(
        folder, replace(basis.model, decoder=best.tuned.decoder), best.head, facts, report, force
    )
    shutil.rmtree(teaching.work, ignore_errors=True)
    return SelfTraining(folder, gained, before, after, history, basis.gatherer.problems)


def _round(
    teaching: Teaching, teacher: Learner, number: int, retrain: str
) -> tuple[Learner, Round]:
    setting, decoder = teaching.setting, teacher.tuned.decoder
    guesses = teaching.guesses(teacher, number)
    dev = setting.dev_guesses(Head(teacher.head), decoder)
    picked = setting.picker.pick(guesses, dev)
    ours, theirs = (
        [chance for guess in part for chance in guess.confidences]
        for part in (guesses, [guess for guess, _ in dev])
    )
    likeness = fmean(ours) / fmean(theirs) if ours and theirs else 1.0
    learner = teacher
    if any(picked):
        head = (
            teacher.head
            if retrain == "language"
            else teaching.new_head(teacher, guesses, picked, number)
        )
        if retrain == "acoustic":
            learner = teaching.with_same_language(teacher, head)
        else:
            learner = teaching.with_new_language(head, picked, decoder.recurrent)
    score = setting.basis.score(learner.tuned.heard)
    shares = (sum(word != GARBAGE for word in words) / max(len(words), 1) for words in picked)
    minutes = float(np.dot([*shares], setting.pool.seconds)) / 60
    return learner, Round(
        number, minutes, sum(map(bool, picked)), learner.weight, score.wer, score.cer, likeness
    )


def _costs(basis: Basis, learner: Learner) -> Floats:
    pairs = zip(learner.tuned.heard, basis.dev_sentences, strict=True)
    return np.array([losses([heard], [truth]).item() for heard, truth in pairs])


def _work_folder(setting: Setting, *options: object) -> Path:
    """Named for all that the result depends on."""
    basis = setting.basis
    facts = version("orature"), content_digest(basis.folder / MANIFEST), setting.picker, basis.text
    digest = hashlib.sha256(repr((*facts, basis.dev_sentences, *options)).encode())
    transcribed = (window for s in (*basis.samples, *basis.dev) for window in s.windows)
    for window in (*transcribed, *setting.pool.windows):
        digest.update(window.frames.low.tobytes())
    # Guesses give away what was said, so other accounts may not read them.
    (parent := cache_folder() / "selftraining").mkdir(0o700, parents=True, exist_ok=True)
    return parent / digest.hexdigest()[:16]
