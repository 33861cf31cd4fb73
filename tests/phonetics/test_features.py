import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orature.phonetics.alphabets import ALPHABETS
from orature.phonetics.chart import CHART
from orature.phonetics.features import distances, is_phone, nearest
from orature.phonetics.ipa import split_phones

PHONES = st.sampled_from(sorted(CHART))


@pytest.mark.parametrize(
    ("typed", "phones"),
    [
        ("ˈt͡ʃaːŋga", ["tʃ", "aː", "ŋ", "ɡ", "a"]),
        ("/ʧá:/", ["tʃ", "aː"]),
        ("ᵐbε k'ã ç", ["m", "b", "ɛ", "kʼ", "a\u0303", "ç"]),
    ],
)
def test_ipa_is_read_as_people_type_it(typed, phones):
    for form in ("NFC", "NFD"):
        assert split_phones(unicodedata.normalize(form, typed)) == phones


@given(st.lists(PHONES, max_size=8))
def test_spaced_phones_read_back(phones):
    assert split_phones(" ".join(phones)) == phones


@given(PHONES, PHONES, PHONES)
def test_distance_is_a_metric(a, b, c):
    table = distances([a, b, c], [a, b, c])
    assert table[0, 0] == 0 and table[0, 1] == pytest.approx(table[1, 0])
    assert table[0, 2] <= table[0, 1] + table[1, 2] + 1e-9


def test_nearest_phones_are_those_that_a_phonetician_would_pick():
    inventory = list("pbtdkɡmnfszlrjwaeiou")
    heard = ["pʰ", "ɓ", "ʈ", "q", "ɸ", "ʃ", "ɾ", "ɪ", "ʊ", "ɛ", "ɔ", "ɑː"]
    assert "".join(nearest(phone, inventory) for phone in heard) == "pbtkfsriueoa"


def test_every_foreign_unit_is_on_the_chart():
    assert all(is_phone(p) for units in ALPHABETS.values() for own in units.values() for p in own)
