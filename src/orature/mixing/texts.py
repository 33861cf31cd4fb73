"""Read plain and mixed text, with each Han character as a word."""

from pathlib import Path

import regex

from orature.errors import OratureError
from orature.files import read_text
from orature.lm.ngram import Sentence
from orature.text.rules import Rules, han_apart

_TAG = regex.compile(r"(?<=\S)/[\p{L}\d+&_-]+(?!\S)")


def words_in(line: str, rules: Rules) -> list[str]:
    return han_apart(rules.apply(line).words)


def read_lines(path: Path, rules: Rules) -> list[Sentence]:
    """If most words have a tag, as in `casa/es`, the tags are dropped."""
    text = read_text(path)
    plain, tags = _TAG.subn("", text)
    lines = (plain if tags > len(text.split()) / 3 else text).split("\n")
    if not (sentences := [words for line in lines if (words := words_in(line, rules))]):
        raise OratureError(f"{path}: holds no words. Write a sentence on each line.")
    return [*sentences]
