import random
import shutil

import numpy as np
import pytest
import torch

import orature
from orature.acoustic.network import Network, with_units
from orature.phone_recognition.letters import guess_letters, mixture, read_letters
from orature.recognizer.model import corrected_letters


def test_letters_of_any_script_are_found_from_noisy_phones():
    draw, sounds = random.Random(0), dict(zip("пткаимь", [*"ptkaim", ""], strict=True))
    written = [draw.choices(list(sounds), k=25) for _ in range(80)]
    heard = [[draw.choice([sounds[c]] * 5 + ["s"]) for c in own if sounds[c]] for own in written]
    guessed = guess_letters(list(zip(written, heard, strict=True)))
    assert [guessed[letter][0] for letter in "пткаим"] == list("ptkaim")


def test_new_units_begin_as_their_phones():
    ipa, units = ["", "▁", "a", "k", "tʃ"], ["", "▁", "c", "q", "ы"]
    old = Network(8, ipa)
    new = with_units(old, units, mixture(units, {"c": ["tʃ"], "q": ["q"], "ы": ["ɑ"]}, ipa))
    frames = torch.randn(1, 6, 8)
    np.testing.assert_allclose(
        new(frames).detach(), old(frames).detach()[..., [0, 1, 4, 3, 2]], atol=1e-4
    )


def test_a_model_keeps_its_letters_and_knows_which_were_corrected(demo, model, tmp_path):
    assert [model.letters[letter][0] for letter in "amks"] == list("amks")
    copy = shutil.copytree(demo / "model", tmp_path / "model")
    assert corrected_letters(copy) == {}
    (copy / "letters.tsv").write_text("Letter;IPA\r\nn\u0303;/ʎ/\r\n\r\n", "utf-16")
    assert corrected_letters(copy) == orature.Model.load(copy).letters == {"ñ": ["ʎ"]}


@pytest.mark.parametrize("text", ["letter\tsound\na\ta", "letter\tipa\na\tж", "a\ta"])
def test_bad_letter_maps_are_named(tmp_path, text):
    (tmp_path / "map.tsv").write_text(text, "utf-8")
    with pytest.raises(orature.OratureError, match=r"map\.tsv"):
        read_letters(tmp_path / "map.tsv")
