"""Read the sentences of FLEx texts, and the words and examples of LIFT dictionaries."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

import regex

from orature.corpus.xml_files import parsed

# FLEx keeps sound files' names, and transcriptions in IPA, as if they were other spellings.
_NO_SPELLING = regex.compile(r"(?i)-x-audio|-fonipa")
_BOUND = regex.compile(r"(?i)fix$|^bound|^(pro|en)clitic")
_BOUND_FORM = regex.compile(r"^[-=*~]|[-=~]$")


def read_flextext(path: Path) -> list[str]:
    """Each phrase in the main writing system, without glosses, morphemes or translations."""
    with parsed(path, "document", "FLEx") as document:
        phrases = document.findall(".//phrases/*")
    own, of_words = "item[@type='txt']", "words/word/item[@type='txt']"
    items = [item for p in phrases for item in p.findall(of_words) or p.findall(own)]
    main = _main_system(items)

    def sentence(phrase: Element) -> str:
        whole, words = (
            [_text(item) for item in phrase.iterfind(place) if item.get("lang") == main]
            for place in (own, of_words)
        )
        return " ".join(whole[-1:] if any(whole) else words)

    return [*map(sentence, phrases)]


def read_lift(path: Path) -> list[str]:
    """The forms that can stand as words, and the example sentences."""
    with parsed(path, "lift", "FLEx") as lift:
        entries = [entry for entry in lift.iterfind("entry") if not entry.get("dateDeleted")]
    main = _main_system(form for entry in entries for form in entry.iterfind("lexical-unit/form"))

    def texts(holder: Element, place: str) -> list[str]:
        forms = (form for form in holder.iterfind(place) if form.get("lang") == main)
        return [_text(text) for form in forms for text in form.iterfind("text")]

    def is_free(holder: Element) -> bool:
        traits = holder.iterfind("trait[@name='morph-type']")
        return not any(_BOUND.search(trait.get("value", "")) for trait in traits)

    lines = []
    for entry in entries:
        words = texts(entry, "citation/form")
        if is_free(entry):
            words += texts(entry, "lexical-unit/form")
            words += [
                w for v in filter(is_free, entry.iterfind("variant")) for w in texts(v, "form")
            ]
        lines += [word for word in dict.fromkeys(words) if not _BOUND_FORM.search(word)]
        lines += texts(entry, ".//example/form")
    return lines


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _main_system(forms: Iterable[Element]) -> str | None:
    uses = Counter(form.get("lang") for form in forms if _text(form))
    return max(uses, key=lambda name: (not _NO_SPELLING.search(name or ""), uses[name]), default="")
