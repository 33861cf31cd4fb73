"""Turn sentences of the matrix language into mixed ones."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

from orature.files import read_text, write_text
from orature.lm.ngram import Sentence
from orature.mixing.phrases import Phrase, segmented

SWITCHER_FILE = "phrases.json"


class Option(NamedTuple):
    """A translation, with what it adds to the log odds of switching it and the next phrase."""

    embedded: str
    times: int
    own: float
    carried: float


@dataclass(frozen=True)
class Switcher:
    log_frequencies: Mapping[str, float]
    options: Mapping[str, Sequence[Option]]
    after_switch: float
    seen: Mapping[tuple[str, str], Option] = field(default_factory=dict)
    """Every pair of phrases in the parallel text. It is not saved."""

    def phrases(self, words: Sentence, random: Random) -> list[Phrase]:
        """For a sentence with no translation, the table stands in for one."""
        phrases = []
        for phrase in segmented(words, self.log_frequencies):
            options = self.options.get(phrase)
            drawn = options and random.choices(options, [option.times for option in options])
            phrases.append(Phrase(phrase, drawn[0].embedded if drawn else ""))
        return phrases

    def sample(self, phrases: Sequence[Phrase], random: Random) -> list[str]:
        """Switch each phrase by its chance (the paper's equation 8), and write out the words."""
        said: list[str] = []
        switched, carried = False, 0.0
        for phrase in phrases:
            if not phrase.embedded:
                # A particle with no counterpart is lost inside a switch, and may end one.
                switched = switched and random.random() < 0.5
                said += [] if switched else [phrase.matrix]
                continue
            option = self.seen.get(phrase[:2]) or next(
                o for o in self.options[phrase.matrix] if o.embedded == phrase.embedded
            )
            lead = phrase.lead if switched else ""
            odds = math.exp(min(option.own + carried + self.after_switch * switched, 30))
            switched, carried = random.random() < odds / (1 + odds), option.carried
            said += [lead, phrase.embedded] if switched else [phrase.matrix]
        return " ".join(said).split()

    def save(self, folder: Path) -> None:
        facts = self.log_frequencies, self.options, self.after_switch
        write_text(
            folder / SWITCHER_FILE, json.dumps(facts, ensure_ascii=False, separators=(",", ":"))
        )

    @classmethod
    def load(cls, folder: Path) -> "Switcher":
        frequencies, options, after_switch = json.loads(read_text(folder / SWITCHER_FILE))
        listed = {phrase: [Option(*option) for option in own] for phrase, own in options.items()}
        return cls(frequencies, listed, after_switch)
