"""Read plain and mixed text, with each Han character as a word."""

from pathlib import Path

import regex

from orature.corpus.texts import read_sentences, text_of
from orature.lm.ngram import Sentence
from orature.text.rules import Rules, han_apart

_TAG = regex.compile(r"(?<=\S)/[\p{L}\d+&_-]+(?!\S)")


def words_in(line: str, rules: Rules) -> list[str]:
    return han_apart(rules.apply(line).words)


def read_lines(path: Path, rules: Rules) -> list[Sentence]:
    """If most words have a tag, as in `casa/es`, the tags are dropped."""
    text = text_of(path)
    plain, tags = _TAG.subn("", text)
    lines = read_sentences(path, rules, plain if tags > len(text.split()) / 3 else text)
    return [han_apart(words) for words in lines]
