import numpy as np
import pytest

from orature.lm.kneser_ney import estimate
from orature.lm.recurrent_training import train_recurrent
from orature.progress import QUIET


def test_it_learns_a_rule_and_scores_a_sentence_alike_in_any_company():
    random = np.random.default_rng(0)
    # The last vowel repeats the first, whatever stands between.
    words = [v + "".join(random.choice([*"ptk"], 5)) + v for v in random.choice([*"ao"], 400)]
    model = train_recurrent(words, [1] * 400, estimate(words, 1).ids, 1, 0, QUIET)
    good, bad, _ = model.log_probs(["aptkpta", "aptkpto", "ptkptkptkptk"])
    assert good > bad + 2
    assert good == pytest.approx(model.log_probs(["aptkpta"])[0], abs=0.1)
