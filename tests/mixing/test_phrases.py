from itertools import accumulate

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orature.mixing.alignment import Aligned
from orature.mixing.phrases import segmented, single_words, unbroken_phrases
from orature.mixing.unit_mapping import articulatory_class, mapped_units
from orature.phonetics.chart import CHART

LINKS = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8)


@given(LINKS)
def test_a_switch_is_allowed_exactly_where_no_links_cross(links):
    pair = Aligned(list("abcdef"), list("uvwxyz"), list(links))
    phrases = unbroken_phrases(pair)
    cuts = set(accumulate(len(phrase.matrix.split()) for phrase in phrases))
    assert cuts == {
        cut
        for cut in range(1, 7)
        if not any(i < cut <= k and j >= m for i, j in links for k, m in links)
    }
    said = " ".join(f"{phrase.lead} {phrase.embedded}" for phrase in phrases).split()
    assert said == pair.embedded[: max((j + 1 for _, j in links), default=0)]
    assert " ".join(phrase.matrix for phrase in single_words(pair)) == "a b c d e f"


def test_untranslated_text_is_cut_into_the_commonest_phrases():
    frequencies = {"a": -2, "b": -2, "a b": -3, "b c": -9, "c": -2}
    assert segmented(list("abcz"), frequencies) == ["a b", "c", "z"]


def test_there_are_ten_classes():
    assert len({articulatory_class([letter]) for letter in CHART}) == 10


def test_units_are_mapped_only_within_a_class_and_beyond_chance():
    classes = ["stop", "stop", "fricative", "fricative", "nasal", "nasal"]
    confusions = np.eye(6) * 50
    confusions[0, 1] = confusions[2, 4] = 60
    confusions[4, 5] = 2
    (tie,) = mapped_units(confusions, classes, classes, 1 - np.eye(6))
    assert (tie.embedded, tie.matrix, tie.confusion, tie.merged) == (0, 1, 60 / 110, True)
    far = 1 - np.eye(6) + np.eye(6, k=1)
    assert not mapped_units(confusions, classes, classes, far)[0].merged
