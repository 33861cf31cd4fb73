"""Train a recogniser from transcribed speech."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from orature.acoustic.head import Head
from orature.corpus.read import Sources, as_paths, read_corpus
from orature.corpus.texts import read_sentences
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.encoder.encoder import DEFAULT_ENCODER, Encoder
from orature.encoder.listen import Listener
from orature.encoder.spreading import audio_seconds
from orature.files import PathLike, atomic
from orature.lm.text import Text
from orature.model_folders import check_output
from orature.phone_recognition.letters import read_letters
from orature.phone_recognition.models import PhoneModels
from orature.progress import QUIET, Progress
from orature.recognizer.language import build_language, read_word_model
from orature.recognizer.material import (
    Gatherer,
    announce_training,
    taken_as_examples,
    train_and_dev,
)
from orature.recognizer.model import OWN_FILES, Model, corrected_letters
from orature.recognizer.tuning import DevUtterance, dev_score, tune
from orature.scoring.score import Score
from orature.spelling.lexicon import read_lexicon, tokenised
from orature.spelling.speller import Speller
from orature.spelling.tokens import unit_inventory
from orature.text.rules import Rules, usual_apostrophe
from orature.voices.learning import needed_network, read_examples
from orature.voices.network import VoiceNetwork


@dataclass(frozen=True)
class Training:
    """What came of training. `problems` names the files and rows that had to be passed over."""

    model: Path
    hours: float
    dev: Score
    problems: list[str]


def train(
    corpus: Sources,
    output: PathLike,
    *,
    dev: Sources | None = None,
    text: Sources = (),
    lexicon: PathLike | None = None,
    arpa: PathLike | None = None,
    letters: PathLike | None = None,
    other_language: Sources = (),
    other_language_tiers: Sequence[str] = (),
    warm_start: bool = True,
    encoder: PathLike | None = None,
    phone_models: PathLike | None = None,
    tiers: TierChoice = ANY_TIER,
    rules: Rules | None = None,
    effort: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Training:
    """Train a recogniser on `corpus`, tune it on `dev`, and save it as the folder `output`.

    Without `dev`, about a tenth of the corpus is held out. `text` is more text in the language, a
    sentence on each line, and `arpa` is a word model from another program. With a `lexicon` the
    model hears phones, and otherwise letters. Training begins from the universal phone model,
    unless `warm_start` is off, and `letters` is a table of letters and their IPA to begin with.
    `other_language` is audio in a contact language, which the model will then set aside, and
    `other_language_tiers` names tiers of the corpus that mark such speech.
    `effort` scales the time spent. The same call, made again after an interruption, resumes.
    """
    folder = Path(output).resolve()
    check_output(folder, OWN_FILES, force)
    rules = rules or Rules()
    tiers = replace(tiers, excluded=other_language_tiers)
    transcribed = read_corpus(corpus, tiers)
    held_out = None if dev is None else read_corpus(dev, tiers)
    examples = read_examples(other_language, corpus, other_language_tiers)
    speller = Speller(tokenised(read_lexicon(Path(lexicon), rules)) if lexicon else None)
    more_text = [
        speller.words(words) for path in as_paths(text) for words in read_sentences(path, rules)
    ]
    outside = read_word_model(Path(arpa), rules) if arpa else None
    given = corrected_letters(folder) | (read_letters(Path(letters)) if letters else {})
    models = PhoneModels(phone_models)

    if phone_models or (letters and warm_start):
        listener = Listener(models.encoder(encoder, progress), jobs)
    else:
        listener = Listener(Encoder.named(str(encoder or DEFAULT_ENCODER), progress), jobs)
    network = (needed_network if examples else VoiceNetwork.for_encoder)(listener.encoder)
    announce_training(progress, audio_seconds(transcribed.utterances), jobs, effort)
    gatherer = Gatherer(listener, rules, speller, progress, [])
    samples, dev_samples = train_and_dev(
        gatherer.samples(transcribed, "training"),
        gatherer.samples(held_out, "dev") if held_out else None,
        seed,
        progress,
    )
    voices = gatherer.voices(network, [*samples, *dev_samples], examples) if network else None
    speakers = sorted({sample.utterance.speaker for sample in samples} - {""})
    transcripts = [sample.words for sample in samples]
    seconds, dev_seconds = (sum(s.seconds for s in part) for part in (samples, dev_samples))
    progress.note(f"Training on {seconds / 60:.1f} minutes, with {dev_seconds / 60:.1f} for dev.")
    units = unit_inventory(token for words in transcripts for token in speller.sentence(words))
    listed = (token for ways in speller.lexicon.values() for way in ways for token in way)
    if unheard := sorted(set(unit_inventory(listed)) - set(units)):
        progress.note(f"Never heard, so words with these phones are left out: {' '.join(unheard)}")

    # These import PyTorch, which takes seconds that faulty input should not have to wait for.
    from orature.acoustic.network import save_head
    from orature.acoustic.trainer import Budget, Trainer
    from orature.recognizer.warm_start import begin

    start = begin(
        samples, speller, units, given, models if warm_start else None, listener, progress
    )
    standardiser = start.standardiser
    samples += gatherer.at_other_speeds(samples, seed)
    trainer = Trainer(
        taken_as_examples(samples, standardiser, speller, units),
        taken_as_examples(list(dev_samples), standardiser, speller, units),
        units,
        Budget.for_speech(seconds, effort),
        start=start.network,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
    trained = trainer.train()

    written = Text.of(transcripts).with_outside(more_text, [s.words for s in dev_samples])
    language = build_language(
        written, outside, speller, units, effort=effort, seed=seed, progress=progress
    )
    references = [sample.utterance for sample in dev_samples]
    with atomic(folder) as draft:
        draft.mkdir()
        save_head(trained, standardiser, draft)
        head = Head(draft)
        tuned = tune(language, [DevUtterance.of(s, head) for s in dev_samples], progress)
        decoder, score = tuned.decoder, dev_score(dev_samples, tuned.heard, rules, speakers)
        apostrophe = usual_apostrophe(utterance.text for utterance in transcribed.utterances)
        facts = {"hours": seconds / 3600, "seed": seed, "effort": effort, "speakers": speakers}
        facts |= {"dev_cer": score.cer, "dev_wer": score.wer}
        model = Model(
            listener.encoder, head, decoder, speller, rules, apostrophe, start.letters, voices
        )
        model.save(draft, references, {**facts, "guessed_letters": start.guessed})
        check_output(folder, OWN_FILES, force)
    shutil.rmtree(trainer.checkpoints, ignore_errors=True)
    return Training(folder, seconds / 3600, score, gatherer.problems)
