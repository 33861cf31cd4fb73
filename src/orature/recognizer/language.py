"""Build the language models and the search graph from transcripts and other text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orature.decoding.graph import Graph, build_graph
from orature.errors import OratureError
from orature.lm.arpa import read_arpa
from orature.lm.kneser_ney import estimate
from orature.lm.mixture import MixedModel
from orature.lm.ngram import GARBAGE, RESERVED, NgramModel
from orature.lm.recurrent import RecurrentModel
from orature.lm.text import NO_TEXT, Text
from orature.lm.words import WordModel
from orature.progress import QUIET, Progress
from orature.spelling.speller import Speller
from orature.spelling.tokens import BOUNDARY, unit_of
from orature.text.rules import Rules

_TOKEN_ORDER, _MOST_NGRAMS = 10, 3_000_000
_GRAPH_ORDER, _MOST_NGRAMS_IN_GRAPH = 7, 400_000
# A word that is only listed, in a lexicon or an outside model, is likely to be rare.
_LISTED_WEIGHT = 0.2


@dataclass(frozen=True)
class Language:
    """`grammar` is searched, and the other models rescore what is found."""

    units: Sequence[str]
    grammar: NgramModel
    tokens: NgramModel
    recurrent: RecurrentModel
    word_models: list[WordModel]
    mixed: MixedModel | None = None

    def graph(self, bonus: float) -> Graph:
        spoken = self.grammar.vocabulary[len(RESERVED) :]
        pronunciations = [[self.units.index(unit_of(token))] for token in spoken]
        return build_graph(self.grammar, pronunciations, len(self.units), bonus)


def read_word_model(path: Path, rules: Rules) -> NgramModel:
    """An ARPA model whose words are written as the rules write them."""
    model = read_arpa(path)
    words = model.vocabulary[len(RESERVED) :]
    unlike = [word for word in words if rules.apply(word).words != (word,)]
    if not words or len(unlike) > len(words) / 4:
        raise OratureError(
            f"{path}: its words ({', '.join(unlike[:3])}) are not in lower case and NFC, without "
            "punctuation. Make it again from such text, or give that text to --text."
        )
    return model


def build_language(
    text: Text,
    outside: NgramModel | None,
    speller: Speller,
    units: Sequence[str],
    recurrent: RecurrentModel | None = None,
    *,
    only_spelled: Text = NO_TEXT,
    effort: float = 1.0,
    seed: int = 0,
    progress: Progress = QUIET,
) -> Language:
    """The models of `text`. An LSTM is trained unless one is given, since that is the slow part.

    The token models learn from `only_spelled` too, and the word model does not.
    """
    words = WordModel.train(text.sentences, text.weights)
    word_models = [words] if outside is None else [words, WordModel.around(outside)]

    text = Text([*text.sentences, *only_spelled.sentences], [*text.weights, *only_spelled.weights])
    listed = [[*way, BOUNDARY] for ways in speller.lexicon.values() for way in ways]
    listed += [
        speller.sentence([word])
        for word in (outside.vocabulary[len(RESERVED) :] if outside else ())
    ]
    known = {*units, GARBAGE}
    spelled = [
        _sayable(tokens, known) for tokens in (*map(speller.sentence, text.sentences), *listed)
    ]
    weights = [*text.weights, *[_LISTED_WEIGHT] * len(listed)]

    tokens = estimate(spelled, _TOKEN_ORDER, weights, most_ngrams=_MOST_NGRAMS)
    room = _MOST_NGRAMS_IN_GRAPH * (2 if only_spelled.sentences else 1)
    grammar = estimate(spelled, _GRAPH_ORDER, weights, most_ngrams=room)
    if recurrent is None:
        from orature.lm.recurrent_training import train_recurrent  # It imports PyTorch.

        recurrent = train_recurrent(spelled, weights, tokens.ids, effort, seed, progress)
    return Language(units, grammar, tokens, recurrent, word_models)


def _sayable(tokens: list[str], units: set[str]) -> list[str]:
    """Without the words that need a unit which the training speech never had."""
    kept: list[str] = []
    start = 0
    for end, token in enumerate(tokens, 1):
        if token == BOUNDARY:
            word, start = tokens[start:end], end
            kept += word if all(unit_of(part) in units for part in word) else []
    return kept
