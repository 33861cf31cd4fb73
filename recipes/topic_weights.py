"""Make the English weights that the topic CNN begins from.

    pip install -c constraints.txt ".[recipes]"
    python recipes/topic_weights.py --data DATA -o src/orature/topics/data

The weights for phones learn from typed chats, read by a dictionary and then garbled as the English
recogniser garbles real speech. Those for audio learn from spoken coffee orders.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import safetensors.numpy
from phone_models.material import Clip, encoded, rows, shippable
from phone_models.readings import arpabet_words
from rapidfuzz.distance import Levenshtein

from orature.corpus.tiers import ANY_TIER
from orature.phone_recognition.models import PhoneModels
from orature.phone_recognition.pairing import ForeignReader
from orature.phonetics.alphabets import ARPABET
from orature.progress import QUIET
from orature.text.rules import Rules
from orature.topics.classifier import Classifier, Examples
from orature.topics.hearing import STEPWISE_INPUTS
from orature.topics.material import TopicOptions, gather
from orature.topics.methods import GIVEN_PHONES, Method, english_weights_file
from orature.topics.speech import Speech

# A distortion that the recogniser did not meet in training.
_NEW_COPY = 99
_CLIPS = 200

Confusions = dict[str, list[list[str]]]
"""For each phone, everything that was heard in its place, insertions after it included."""


def in_ipa(words: list[list[str]] | None) -> list[str]:
    return [phone for word in words or () for unit in word for phone in ARPABET[unit]]


def confusions_on(clips: list[Clip]) -> Confusions:
    models = PhoneModels()
    encoder, reader, found = models.encoder(), ForeignReader(models, "english"), defaultdict(list)
    for clip in clips:
        said = in_ipa(clip.words("english"))
        heard = [phone.symbol for phone in reader.read_ipa(encoded(encoder, clip, _NEW_COPY))]
        outcomes = [[phone] for phone in said]
        for kind, at, heard_at in Levenshtein.editops(said, heard) if said else ():
            if kind == "insert":
                outcomes[max(at - 1, 0)].append(heard[heard_at])
            else:
                outcomes[at] = [heard[heard_at]] if kind == "replace" else []
        for phone, outcome in zip(said, outcomes, strict=True):
            found[phone].append(outcome)
    return found


def garbled_chats(data: Path) -> Examples:
    english = [clip for clip in shippable(data) if clip.language == "en"]
    confusions, draw, rules = confusions_on(english[:_CLIPS]), random.Random(0), Rules()
    chats = rows(data / "english-dialogues" / "all.tsv.gz")
    texts = [rules.apply(chat["text"]).words for chat in chats]
    readings = {word: in_ipa(arpabet_words(word)) for word in set().union(*texts)}
    answers = [
        Speech.of_phones(
            [h for w in words for p in readings[w] for h in draw.choice(confusions[p] or [[p]])]
        )
        for words in texts
    ]
    topics, labels = np.unique([chat["topic"] for chat in chats], return_inverse=True)
    chats = Examples(answers, labels, len(topics))
    return chats.part(np.flatnonzero([len(answer.phones) for answer in answers]))


def save(classifier: Classifier, file: Path) -> None:
    """The outputs are made anew for each language."""
    kept = {name: array for name, array in classifier.arrays.items() if "." not in name}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(safetensors.numpy.save(kept))


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the topic CNN's English weights.")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", "-o", type=Path, required=True)
    settings = parser.parse_args()
    for name in STEPWISE_INPUTS:
        options = TopicOptions(name, "cnn", transfer=False)
        orders = gather(
            settings.data / "coffee-orders/train.tsv", options, ANY_TIER, None, None, QUIET
        )
        save(orders.method.fit(orders.examples), english_weights_file(name, settings.output))
    chats = Method("cnn", GIVEN_PHONES).fit(garbled_chats(settings.data))
    save(chats, english_weights_file(GIVEN_PHONES, settings.output))


if __name__ == "__main__":
    main()
