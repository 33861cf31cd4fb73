from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orature import OratureError
from orature.lm.arpa import read_arpa, write_arpa
from orature.lm.kneser_ney import estimate
from orature.lm.ngram import NgramModel
from orature.lm.words import WordModel

SENTENCE = st.text("abc", max_size=6)
CORPORA = st.lists(SENTENCE, min_size=1, max_size=25)
ORDERS = st.integers(1, 5)


def next_token(model, history):
    """The probability of each token after a history; "?" is unknown and "$" is the end."""
    before = model.log_probs([history], ended=False)[0]
    tokens = [*model.vocabulary[3:], "?"]
    after = [
        *model.log_probs([[*history, t] for t in tokens], ended=False),
        *model.log_probs([history]),
    ]
    return dict(zip([*tokens, "$"], np.exp(np.array(after) - before), strict=True))


@given(st.lists(st.tuples(SENTENCE, st.floats(0.01, 3)), min_size=1, max_size=25), ORDERS, SENTENCE)
def test_probabilities_sum_to_one_under_any_weights(weighted, order, history):
    sentences, weights = zip(*weighted, strict=True)
    assert sum(next_token(estimate(sentences, order, weights), history).values()) == pytest.approx(
        1
    )


@given(st.lists(st.tuples(SENTENCE, st.integers(0, 3)), max_size=12), ORDERS, CORPORA)
def test_whole_weights_equal_repetition(weighted, order, probes):
    sentences, weights = zip(("ab", 1), *weighted, strict=True)
    repeated = [s for s, weight in zip(sentences, weights, strict=True) for _ in range(weight)]
    expected = estimate(repeated, order).log_probs(probes)
    assert estimate(sentences, order, weights).log_probs(probes) == pytest.approx(expected)


def test_a_trigram_equals_chen_and_goodmans_formula():
    random = np.random.default_rng(0)
    sentences = [
        [str(w) for w in random.zipf(1.4, random.integers(1, 9)) % 150] for _ in range(100)
    ]
    padded = [("^", *sentence, "$") for sentence in sentences]
    counts = {3: Counter(s[i : i + 3] for s in padded for i in range(len(s) - 2))}
    counts[2] = Counter(gram[1:] for gram in counts[3]) + Counter(s[:2] for s in padded)
    counts[1] = Counter(gram[1:] for gram in counts[2])

    def chance(gram):
        if not gram:
            return 1 / (len(counts[1]) + 1)
        table = counts[len(gram)]
        n = Counter(table.values())
        y = n[1] / (n[1] + 2 * n[2])
        discount = [0] + [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        siblings = [count for other, count in table.items() if other[:-1] == gram[:-1]]
        freed = sum(discount[min(count, 3)] for count in siblings) * chance(gram[1:])
        own = table[gram] - discount[min(table[gram], 3)]
        return (own + freed) / sum(siblings) if siblings else chance(gram[1:])

    model = estimate(sentences, 3)
    for history in ([], ["1"], ["1", "1"], ["2", "77"]):
        found = next_token(model, history)
        assert found == pytest.approx({t: chance(("^", *history, t)[-3:]) for t in found})


def test_a_fractional_weight_lies_between_absent_and_present():
    scores = [
        estimate(["ab", "ba", "abb"], 3, [1, 1, w]).log_probs(["abb"])[0] for w in (0, 0.5, 1)
    ]
    assert scores == sorted(set(scores))


@given(CORPORA, ORDERS, CORPORA)
def test_files_keep_every_score(tmp_path_factory, sentences, order, probes):
    model, path = estimate(sentences, order), tmp_path_factory.getbasetemp() / "lm"
    write_arpa(model, path)
    assert read_arpa(path).log_probs(probes) == pytest.approx(model.log_probs(probes), abs=1e-4)
    model.save(path)
    assert NgramModel.load(path).log_probs(probes) == pytest.approx(model.log_probs(probes))


def test_arpa_from_another_program(tmp_path):
    text = "\\data\\\nngram 1=3\nngram 2=1\n\n\\1-grams:\n-1 b -0.5\n-99 <s> -0.25\n-2 </s>\n"
    (tmp_path / "lm").write_text(text + "\n\\2-grams:\n-0.1 <s> b\n\n\\end\\\n")
    assert read_arpa(tmp_path / "lm").log_probs(["b", ""]) / np.log(10) == pytest.approx(
        [-2.6, -2.25]
    )
    (tmp_path / "lm").write_text(text)
    with pytest.raises(OratureError, match="no end mark"):
        read_arpa(tmp_path / "lm")


def test_unknown_words_share_the_unknown_probability_by_their_spelling():
    model = WordModel.train([["ab", "b"], ["ab"], ["bab", "ab"]], [1, 1, 1])
    assert np.diff(model.log_probs([["aaaa"], ["abab"], ["ab"]])).min() > 0
    spellings = ["".join(word) for n in range(10) for word in product("ab?", repeat=n)]
    unknown = [[word] for word in spellings if not model.knows(word)]
    share = np.exp(model.log_probs(unknown) - model.words.log_probs([["?"]])).sum()
    assert 0.93 < share <= 1
