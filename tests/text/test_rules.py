import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orature import OratureError, Rules
from orature.text.rules import usual_apostrophe

RULES = Rules()


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("Ari, ¿KIKIN?", "ari kikin"),
        ("To-siā--lí! tsia̍h--", "to-siā--lí tsia̍h"),
        ("ng’ombe fi'a 'aa ʻokina", "ng'ombe fi'a 'aa ʻokina"),
        (unicodedata.normalize("NFD", "ilεngέ ɔ̃́"), "ilεngέ ɔ̃́"),
        ("ma˧˥ ka55 aːa ta:ta wa=ya", "ma˧˥ ka55 aːa ta:ta wa=ya"),
        ("a [laughs loudly] b ((door)) {noise} <cough> c", "a b c"),
        ("pharmacie :fra ke %e sachet :fra", "pharmacie ke sachet"),
        ("phar- pharmacie - oui", "pharmacie oui"),
        ("&=laughs gimme [: give me] doggy@c", "gimme doggy"),
        ("wa[ta]ka (be)cause (maybe) 👩\u200d💻", "waka cause maybe"),
        ("Xxxa taxxx", "xxxa taxxx"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया"),
    ],
)
def test_markup_goes_and_spelling_stays(typed, spoken):
    assert RULES.apply(typed).text == spoken
    assert not RULES.apply(typed).gaps


@pytest.mark.parametrize("mark", ["xxx", "XXXX", "???", "[inaudible]", "(?)", "***"])
def test_unintelligible_stretches_are_located(mark):
    spoken = RULES.apply(f"one {mark} two")
    assert (spoken.words, spoken.gaps) == (("one", "two"), (1,))


@given(st.text("aeéɛ́ñİN'’-=:. ,[]%x"))
def test_unicode_form_never_matters(text):
    assert RULES.apply(unicodedata.normalize("NFD", text)) == RULES.apply(text)


def test_edited_rules_override_only_what_they_name():
    rules = Rules('letters = "!?"\nkeep_case = true')
    assert rules.apply("!Xóõ [cough] a?a.").text == "!Xóõ a?a"


@pytest.mark.parametrize("source", ["remove = ['(']", "leters = ''", "remove = 'x'", "= ="])
def test_faulty_rules_name_their_file(source):
    with pytest.raises(OratureError, match=r"mine\.toml"):
        Rules(source, "mine.toml")


def test_the_usual_apostrophe_is_the_commonest():
    assert usual_apostrophe(["a’a b’b", "c'c"]) == "’"
    assert usual_apostrophe(["none"]) == "'"
