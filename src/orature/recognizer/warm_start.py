"""Begin a language's recogniser from the universal phone model."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from orature.acoustic.examples import Standardiser
from orature.acoustic.network import Network, load_network, with_units
from orature.encoder.listen import Listener
from orature.parallel import ordered_map
from orature.phone_recognition.letters import LetterMap, guess_letters, mixture
from orature.phone_recognition.models import PhoneModels
from orature.phone_recognition.transcribe import reader
from orature.progress import Progress
from orature.recognizer.material import Sample
from orature.spelling.speller import Speller
from orature.spelling.tokens import BOUNDARY, unit_of

# A larger corpus is trained for so long that little of the start would be left.
_MOST_SECONDS = 2 * 3600
_LETTERS_TO_GUESS_FROM = 20_000
# The guess takes memory in the square of a sentence's length, and its even pace drifts.
_LONGEST_SENTENCE = 400


@dataclass(frozen=True)
class Start:
    """`letters` is the whole map, and `guessed` is its part that no person gave."""

    network: Network | None
    standardiser: Standardiser
    letters: LetterMap
    guessed: LetterMap


def begin(
    samples: Sequence[Sample],
    speller: Speller,
    units: Sequence[str],
    given: LetterMap,
    models: PhoneModels | None,
    listener: Listener,
    progress: Progress,
) -> Start:
    """What the user has `given` for a letter overrules the guess, under any tone mark too."""
    if models and not models.fit(listener.encoder):
        progress.note(
            "There are no phone weights for this encoder, so training begins from nothing. "
            "Orature's source has a recipe for them, in recipes/phone_models."
        )
        models = None
    frames = [window.frames for sample in samples for window in sample.windows]
    if not models:
        return Start(None, Standardiser.of(frames), given, {})
    guessed = heard_letters(samples, speller, models, listener.jobs)
    typed = {letter.lower(): phones for letter, phones in given.items()} | given
    letters = {u: typed.get(u, typed.get(_plain(u), guessed.get(u, []))) for u in units[2:]}
    if unused := [letter for letter in given if not {letter, letter.lower()} & letters.keys()]:
        progress.note(
            f"In the letter map, but not single letters of the corpus: {' '.join(unused)}"
        )
    own = {unit: phones for unit, phones in letters.items() if unit not in typed}
    letters |= {letter: given[letter] for letter in unused}
    if not given and sum(sample.seconds for sample in samples) > _MOST_SECONDS:
        return Start(None, Standardiser.of(frames), letters, own)
    ipa = models.units["ipa"]
    universal, standardiser = load_network(models.folder / "ipa", ipa)
    return Start(
        with_units(universal, units, mixture(units, letters, ipa)), standardiser, letters, own
    )


def heard_letters(
    samples: Sequence[Sample], speller: Speller, models: PhoneModels, jobs: int | None
) -> LetterMap:
    """The phones that the universal model hears for each letter."""
    read = reader(models)

    def heard(sample: Sample) -> tuple[list[str], list[str]]:
        written = [unit_of(token) for token in speller.sentence(sample.words) if token != BOUNDARY]
        phones = [phone.symbol for window in sample.windows for phone in read(window.frames)]
        return written[:_LONGEST_SENTENCE], phones[
            : len(phones) * _LONGEST_SENTENCE // len(written)
        ]

    stride = sum(len(sample.utterance.text) for sample in samples) // _LETTERS_TO_GUESS_FROM + 1
    return guess_letters(list(ordered_map(heard, samples[::stride], jobs)))


def _plain(unit: str) -> str:
    """Without the marks that usually stand for tone or stress."""
    marks = dict.fromkeys((0x300, 0x301, 0x302, 0x304, 0x30C, 0x30D))
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", unit).translate(marks))
