"""Read text that has no audio."""

from pathlib import Path

from orature.corpus.flex import read_flextext, read_lift
from orature.errors import OratureError
from orature.files import read_text
from orature.text.rules import Rules

_READERS = {".flextext": read_flextext, ".lift": read_lift}


def text_of(path: Path) -> str:
    """A text file or, a line each, the phrases of a FLEx text or the words of a dictionary."""
    if reader := _READERS.get(path.suffix.lower()):
        return "\n".join(reader(path))
    if (text := read_text(path)).lstrip().startswith("<?xml"):
        raise OratureError(f"{path}: is XML. Give plain text, a .flextext file or a .lift file.")
    return text


def read_sentences(path: Path, rules: Rules, text: str | None = None) -> list[tuple[str, ...]]:
    """The words of each line of the file, or of `text` that came from it."""
    lines = (text_of(path) if text is None else text).split("\n")
    if not (sentences := [words for line in lines if (words := rules.apply(line).words)]):
        raise OratureError(f"{path}: holds no words. Write a sentence on each line.")
    return sentences
