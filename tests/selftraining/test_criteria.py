import numpy as np
import pytest

import orature
from orature.lm.kneser_ney import estimate
from orature.lm.ngram import GARBAGE
from orature.selftraining.criteria import Picker, checked_criteria
from orature.selftraining.guesses import Guess
from orature.selftraining.structures import induced_tags, read_tags, structure


def guess(text, *chances):
    words = text.split()
    chances = list(chances) * (len(words) // len(chances))
    return Guess(
        words, np.prod(chances), len(words) - sum(chances), [1 - c for c in chances], chances
    )


KNOWN = [["a", "b", "c"]]
DEV = [(guess("a b c", 0.9), ["a", "b", "c"])] * 6 + [(guess("x y", 0.3), ["q", "r"])] * 2


@pytest.mark.parametrize(
    "name", ["posterior", "risk", "unknown", "length", "three-words", "learned"]
)
def test_each_criterion_keeps_what_is_like_the_good_dev_sentences(name):
    guesses = [guess("c b a", 0.95), guess("y x", 0.2), Guess([])]
    assert Picker([name], KNOWN).pick(guesses, DEV) == [["c", "b", "a"], [], []]


@pytest.mark.parametrize("name", ["word-risk", "confidence"])
def test_doubtful_words_become_garbage(name):
    guesses = [guess("a x c", 0.95, 0.1, 0.95), guess("x", 0.1)]
    assert Picker([name], KNOWN).pick(guesses, DEV) == [["a", GARBAGE, "c"], []]


def test_only_new_structures_are_picked():
    picker = Picker(["structure"], KNOWN, {"a": "N", "b": "V", "c": "N"})
    assert picker.pick([guess("c b a", 1), guess("b a", 1)], DEV) == [[], ["b", "a"]]


def test_no_ngram_crosses_or_holds_garbage():
    model = estimate([["a", "b", GARBAGE, "c", "d"]], 3)
    assert model.vocabulary[3:] == ["a", "b", "c", "d"]
    # <s> a, a b, c d, d </s>; and <s> a b, c d </s>
    assert [len(level.keys) for level in model.levels[1:]] == [4, 2]
    for history in ([], ["b"], ["a", "b"], ["c"]):
        following = model.log_probs([[*history, word] for word in "abcd?"], ended=False)
        total = np.exp(following).sum() + np.exp(model.log_probs([history]))
        assert total == pytest.approx(np.exp(model.log_probs([history], ended=False)))


def test_induced_classes_follow_endings_and_places():
    stems = [a + b for a in "bcdfg" for b in "aeiou"]
    tags = induced_tags([[f"{a}ka", "chay", f"{b}rini"] for a in stems for b in stems])
    assert not {tags[f"{s}ka"] for s in stems} & {tags[f"{s}rini"] for s in stems}


def test_conllu_tags(tmp_path):
    rows = [
        "# text",
        "1\tVa\tir\tVERB\t_",
        "2-3\tal\t_\t_\t_",
        "2\ta\ta\tADP\t_",
        "3\tel\tel\tDET\t_",
    ]
    (tmp_path / "t").write_text("\n".join(rows))
    tags = read_tags(tmp_path / "t", orature.Rules())
    assert structure(["va", "al", "mar", GARBAGE], tags) == "VERB ADP+DET X <garbage>"
    (tmp_path / "t").write_text("va/VERB")
    with pytest.raises(orature.OratureError, match="CoNLL-U"):
        read_tags(tmp_path / "t", orature.Rules())


def test_criteria_as_typed():
    assert checked_criteria(["Risk, length", "none"]) == ["risk", "length", "none"]
    with pytest.raises(orature.OratureError, match="no criterion"):
        checked_criteria("luck")
