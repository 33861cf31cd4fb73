import pytest
from hypothesis import given
from hypothesis import strategies as st

from orature import OratureError, Rules
from orature.spelling.lexicon import read_lexicon, tokenised
from orature.spelling.speller import Speller
from orature.spelling.tokens import unit_of, words_of

ENTRIES = "chama tS a m a|macho m a tS o|mocha m o tS a|cama k a m a|taco t a k o|taxa t a k s a"


def lexicon(tmp_path, text):
    (tmp_path / "lexicon").write_text(text, "utf-8")
    return read_lexicon(tmp_path / "lexicon", Rules())


@pytest.mark.parametrize(
    "text",
    [
        "wá w á\nadi a d i",
        "wá\tw á\the\nadi\ta\td\ti\nnew york\tn u j",
        "# mine\r\nWA\u0301\tw a\u0301\r\n\r\nadi(2)\t0.5\ta d i\r\n<unk> spn\r\n",
        'My words\nword,pronunciation\n"wá","w á"\nadi;a d i\n',
    ],
)
def test_lexicons_as_people_save_them(tmp_path, text):
    assert lexicon(tmp_path, text) == [("wá", ("w", "á")), ("adi", ("a", "d", "i"))]


def test_a_word_with_no_phones_is_named(tmp_path):
    with pytest.raises(OratureError, match="line 2: “adi”"):
        lexicon(tmp_path, "wa w a\nadi\n")


def test_unlisted_words_are_pronounced_by_analogy(tmp_path):
    speller = Speller(tokenised(lexicon(tmp_path, ENTRIES.replace("|", "\n"))))
    for word, phones in (("chocama", "tS o k a m a"), ("maxa", "m a k s a"), ("zama", "z a m a")):
        assert " ".join(map(unit_of, speller.word(word))) == phones
        assert words_of(speller.sentence([word])) == [word]


@given(
    st.dictionaries(
        st.text("abc", min_size=1, max_size=9), st.text("PQ", min_size=1, max_size=6), min_size=1
    )
)
def test_tokens_keep_both_the_spelling_and_the_phones(entries):
    speller = Speller(tokenised([(word, tuple(phones)) for word, phones in entries.items()]))
    for word, phones in entries.items():
        assert words_of(speller.sentence([word])) == [word]
        assert "".join(map(unit_of, speller.word(word))) == phones


def test_a_title_is_no_entry_even_with_no_header(tmp_path):
    (tmp_path / "a.txt").write_text("My word list\n\npa\tp a\nta\tt a\n")
    assert read_lexicon(tmp_path / "a.txt", Rules()) == [("pa", ("p", "a")), ("ta", ("t", "a"))]
