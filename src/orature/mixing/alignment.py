"""Link the words of sentences to those of their translations, with eflomal in both directions."""

from collections.abc import Sequence
from dataclasses import dataclass

from thot.alignment import EflomalAlignmentModel, SymmetrizationHeuristic, SymmetrizedAlignmentModel

from orature.lm.ngram import Sentence
from orature.mixing.parallel import LONGEST_SENTENCE, Links, Pair, Tokens, words_of
from orature.progress import Progress

# Words are aligned by their beginnings, so that the forms of one stem pool their evidence.
_LETTERS_KEPT = 5
# Where Han words are longer than this on average, the text is not segmented.
_LONGEST_MEAN_WORD = 2.5


@dataclass(frozen=True)
class Aligned:
    matrix: Sentence
    embedded: Sentence
    links: Links


def aligned(pairs: Sequence[Pair], seed: int, progress: Progress) -> list[Aligned]:
    """With links between words. Pairs that are too long, or have no words, get none."""
    sides = [[pair.matrix for pair in pairs], [pair.embedded for pair in pairs]]
    units = (_as_units(side, pairs) for side in sides)
    pairs = [Pair(ours, theirs, p.links) for ours, theirs, p in zip(*units, pairs, strict=True)]
    return [
        Aligned(words_of(pair.matrix), words_of(pair.embedded), _between_words(pair, links))
        for pair, links in zip(pairs, token_links(pairs, seed, progress), strict=True)
    ]


def token_links(pairs: Sequence[Pair], seed: int, progress: Progress) -> list[Links]:
    """The user's own links are kept."""
    links = [pair.links or [] for pair in pairs]
    if all(pair.links is not None for pair in pairs):
        return links
    rows = [
        row
        for row, pair in enumerate(pairs)
        if all(
            0 < sum(map(bool, side)) <= LONGEST_SENTENCE for side in (pair.matrix, pair.embedded)
        )
    ]
    stems = [(_stems(pairs[row].matrix), _stems(pairs[row].embedded)) for row in rows]
    forward = _trained(stems, seed, progress, "Aligning words 1/2")
    backward = _trained([(b, a) for a, b in stems], seed, progress, "Aligning words 2/2")
    both = SymmetrizedAlignmentModel(forward, backward)
    both.heuristic = SymmetrizationHeuristic.GROW_DIAG_FINAL_AND
    for number, row in enumerate(rows):
        if (pair := pairs[row]).links is None:
            ours, theirs = (
                [at for at, t in enumerate(side) if t] for side in (pair.matrix, pair.embedded)
            )
            found = both.get_training_alignment(number)[1].to_numpy().nonzero()
            links[row] = [(ours[a], theirs[b]) for a, b in zip(*found, strict=True)]
    return links


def _as_units(side: list[Tokens], pairs: Sequence[Pair]) -> list[Tokens]:
    sizes = [len(token) for tokens in side for token in tokens if token]
    if sum(sizes) <= _LONGEST_MEAN_WORD * len(sizes):
        return side
    return [
        [[word] for word in words_of(tokens)] if pair.links is None else tokens
        for tokens, pair in zip(side, pairs, strict=True)
    ]


def _stems(tokens: Tokens) -> list[str]:
    return ["".join(token)[:_LETTERS_KEPT] for token in tokens if token]


def _trained(
    pairs: Sequence[tuple[list[str], list[str]]], seed: int, progress: Progress, stage: str
) -> EflomalAlignmentModel:
    model = EflomalAlignmentModel()
    model.deterministic, model.seed, model.emit_training_alignments = True, seed % 2**31, True
    model.num_samplers = 2
    for source, target in pairs:
        model.add_sentence_pair(source, target)
    model.start_training()
    for done in range(1, model.scheduled_iterations + 1):
        model.train()
        progress.update(stage, done / model.scheduled_iterations)
    model.end_training()
    return model


def _between_words(pair: Pair, links: Links) -> Links:
    ours, theirs = _places(pair.matrix), _places(pair.embedded)
    return [(i, j) for a, b in links for i in ours[a] for j in theirs[b]]


def _places(tokens: Tokens) -> list[range]:
    places = [range(0)]
    for token in tokens:
        places.append(range(places[-1].stop, places[-1].stop + len(token)))
    return places[1:]
