"""Train the universal recogniser, and the English and Mandarin ones from it."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from orature.acoustic.examples import Example, Standardiser
from orature.acoustic.head import WEIGHTS_FILE
from orature.acoustic.network import Network, load_network, save_head, with_units
from orature.acoustic.trainer import Budget, Trainer
from orature.cli.console import ConsoleProgress
from orature.encoder.encoder import Encoder
from orature.encoder.frames import FRAMES_PER_SECOND
from orature.parallel import ordered_map
from orature.phone_recognition.inventory import Inventory
from orature.phone_recognition.letters import mixture
from orature.phone_recognition.reading import Phone
from orature.phonetics.alphabets import ALPHABETS
from orature.phonetics.features import is_phone
from orature.phonetics.ipa import base_letters
from orature.spelling.tokens import BOUNDARY, unit_inventory
from phone_models.material import DEV_LANGUAGES, Clip, encoded
from phone_models.readings import Words

COPIES = 5
# The two large sets have few voices or one accent, so only some of their clips join each copy.
_ONE_IN = {"commonvoice": 1, "english-accented": 3, "mandarin": 4}
_RAREST_PHONE = 25
# Hours heard in all, counting repeats, and seconds in a step.
_BUDGETS = {"ipa": (120, 192), "english": (10, 96), "mandarin": (10, 96)}


def labelled(clips: Sequence[Clip], name: str) -> dict[Clip, Words]:
    labels = ordered_map(lambda clip: clip.words(name), clips)
    return {clip: words for clip, words in zip(clips, labels, strict=True) if words}


def unit_ids(words: Words, units: Sequence[str]) -> list[int]:
    """A rare phone loses its diacritics, and is left out if it is rare even so."""
    said = [phone for word in words for phone in (*word, BOUNDARY)]
    nearest = (phone if phone in units else base_letters(phone) for phone in said)
    return [units.index(phone) for phone in nearest if phone in units[1:]]


def train_universal(labels: dict[Clip, Words], encoder: Encoder, folder: Path) -> list[str]:
    copies = [copy for copy in _copies(labels) if copy[0].language not in DEV_LANGUAGES]
    dev = [(clip, 0) for clip in labels if clip.language in DEV_LANGUAGES]
    heard = Counter(p for clip, n in copies if not n for word in labels[clip] for p in word)
    common = [phone for phone, count in heard.items() if count >= _RAREST_PHONE and is_phone(phone)]
    units = unit_inventory([*common, *map(base_letters, common)])
    standardiser = Standardiser.of([encoded(encoder, *copy) for copy in copies[::20]])
    examples = (_examples(part, labels, encoder, standardiser, units) for part in (copies, dev))
    _train("ipa", *examples, units, None, standardiser, folder)
    return units


def train_foreign(
    name: str,
    labels: dict[Clip, Words],
    ipa_labels: dict[Clip, Words],
    encoder: Encoder,
    folder: Path,
    ipa: list[str],
) -> list[str]:
    """It also hears other languages, written in its own units, so that it works on them too."""
    others = [c for c in ipa_labels if c.corpus == "commonvoice" and c not in labels]
    others = [clip for clip in others if clip.language not in DEV_LANGUAGES]
    copies = _copies(labels) + [(clip, index % COPIES) for index, clip in enumerate(others)]
    labels = labels | _as_heard({clip: ipa_labels[clip] for clip in others}, ALPHABETS[name])
    universal, standardiser = load_network(folder / "ipa", ipa)
    units = unit_inventory(ALPHABETS[name])
    start = with_units(universal, units, mixture(units, ALPHABETS[name], ipa))
    examples = _examples(copies, labels, encoder, standardiser, units)
    # Nothing is tuned here, so the check for convergence may use training clips.
    _train(name, examples, examples[::25], units, start, standardiser, folder)
    (folder / name / WEIGHTS_FILE).unlink()
    return units


def _as_heard(labels: dict[Clip, Words], alphabet: dict[str, list[str]]) -> dict[Clip, Words]:
    units = {"".join(phones): unit for unit, phones in alphabet.items()}
    inventory = Inventory(list(units))

    def heard(word: list[str]) -> list[str]:
        phones = [Phone(symbol, 0, 0, 1) for symbol in word if is_phone(symbol)]
        return [units[phone.symbol] for phone in inventory.fitted(phones)]

    return {clip: list(filter(None, map(heard, words))) for clip, words in labels.items()}


def _copies(labels: dict[Clip, Words]) -> list[tuple[Clip, int]]:
    return [
        (clip, number)
        for number in range(COPIES)
        for index, clip in enumerate(labels)
        if (index + number) % _ONE_IN[clip.corpus] == 0
    ]


def _examples(
    copies: Sequence[tuple[Clip, int]],
    labels: dict[Clip, Words],
    encoder: Encoder,
    standardiser: Standardiser,
    units: Sequence[str],
) -> list[Example]:
    def example(copy: tuple[Clip, int]) -> Example:
        codes = standardiser.codes(encoded(encoder, *copy))
        return Example(codes, np.array(unit_ids(labels[copy[0]], units)))

    return list(ordered_map(example, copies))


def _train(
    name: str,
    examples: list[Example],
    dev: list[Example],
    units: list[str],
    start: Network | None,
    standardiser: Standardiser,
    folder: Path,
) -> None:
    hours, seconds = _BUDGETS[name]
    budget = Budget(hours * 3600 // seconds, seconds * FRAMES_PER_SECOND)
    progress = ConsoleProgress()
    trainer = Trainer(examples, dev, units, budget, start=start, progress=progress)
    (folder / name).mkdir(parents=True, exist_ok=True)
    save_head(trainer.train(), standardiser, folder / name, small=True)
    shutil.rmtree(trainer.checkpoints)
