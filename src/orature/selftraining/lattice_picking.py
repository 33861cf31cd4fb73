"""Pick sentences from the lattices of another recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from orature.corpus.read import Sources, as_paths
from orature.corpus.rows import read_rows
from orature.corpus.texts import read_sentences
from orature.decoding.lattices import read_lattices
from orature.errors import OratureError
from orature.files import PathLike, write_text
from orature.output.tables import check_table, tab_separated
from orature.selftraining.criteria import Picker, checked_criteria
from orature.selftraining.guesses import Guess, judged
from orature.selftraining.structures import read_tags
from orature.text.rules import Rules

# The paper's best, since the default of `selftrain` is made for Orature's own confidences.
_DEFAULT_CRITERIA = ("risk", "three-words", "word-risk")


@dataclass(frozen=True)
class Pick:
    """A lattice's string of least risk. `picked` is what to learn from it, if anything."""

    id: str
    text: str
    posterior: float
    risk: float
    word_risks: list[float]
    picked: str


def pick(
    lattices: PathLike,
    output: PathLike | None = None,
    *,
    text: Sources = (),
    dev: PathLike | None = None,
    criteria: str | Sequence[str] = (),
    tags: PathLike | None = None,
    force: bool = False,
) -> list[Pick]:
    """Judge each word lattice in a file of OpenFst text, and pick those worth learning from.

    `text` is what the recogniser was trained on, for the "unknown" and "structure" criteria. `dev`
    is a table with the `id` and true `text` of some lattices, on which thresholds are then set.
    """
    rules, names = Rules(), checked_criteria(criteria or _DEFAULT_CRITERIA)
    if output is not None:
        check_table(
            output, force, as_paths([lattices, *filter(None, (dev, tags))]) + as_paths(text)
        )
    known = [words for path in as_paths(text) for words in read_sentences(path, rules)]
    if not known and {"unknown", "structure"} & set(names):
        raise OratureError("New words and structures need the training text. Give it by --text.")
    picker = Picker(names, known, read_tags(Path(tags), rules) if tags else None)
    rows = read_rows(Path(dev), ("id", "text")) if dev else ()
    truths = {row.get("id"): rules.apply(row["text"]).words for _, row in rows if "text" in row}
    guesses: list[tuple[str, Guess]] = []
    for name, strings, posteriors in read_lattices(Path(lattices)):
        risks = cdist(strings, strings, scorer=Levenshtein.distance, dtype=np.float64) @ posteriors
        guesses.append((name, judged(strings[risks.argmin()], strings, posteriors)))
    pairs = [(guess, truths[name]) for name, guess in guesses if name in truths]
    if dev and not pairs:
        raise OratureError(f"{dev}: gives no lattice a text. It needs the columns `id` and `text`.")
    picked = picker.pick([guess for _, guess in guesses], pairs)
    picked = [
        [] if name in truths else words for (name, _), words in zip(guesses, picked, strict=True)
    ]
    picks = [
        Pick(
            name,
            " ".join(guess.words),
            guess.posterior,
            guess.risk,
            guess.word_risks,
            " ".join(words),
        )
        for (name, guess), words in zip(guesses, picked, strict=True)
    ]
    if output is not None:
        cells = (
            (
                p.id,
                p.text,
                p.posterior,
                p.risk,
                " ".join(f"{r:.3f}" for r in p.word_risks),
                p.picked,
            )
            for p in picks
        )
        write_text(Path(output), tab_separated([Pick.__annotations__, *cells]))
    return picks
