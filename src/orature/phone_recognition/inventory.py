"""A language's own phones, and how heard ones are fitted to them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import regex

from orature.errors import OratureError
from orature.files import read_text
from orature.phone_recognition.reading import Phone
from orature.phonetics.features import is_phone, nearest
from orature.phonetics.ipa import split_phones

_MOST_PHONES = 1000
# Such as the n, dʒ and w of a prenasalised, rounded affricate.
_MOST_PARTS = 4
# In frames. Phones further apart than this have a pause between them.
_REACH = 10
_ENTRY = regex.compile(r'[^\s,;|/\[\]"]+')
# As IPA, these would be read as something that their writer did not mean.
_DIGRAPH = regex.compile(r"(?i)[bcdgknpstz][hy]")
_HEADING = regex.compile(r"(?i)ipa|(phone|phoneme|segment|symbol|sound|vowel|consonant)s?:?")


class Inventory:
    """An entry may be a sequence, such as mb or ai, which is written when its parts are heard."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._entries: dict[tuple[str, ...], str] = {}
        for entry in sorted(entries, key=lambda entry: (len(entry), entry)):
            self._entries.setdefault(tuple(split_phones(entry)), entry)
        self._parts = sorted({part for parts in self._entries for part in parts})
        self._singles = [parts[0] for parts in self._entries if len(parts) == 1]
        self._nearest: dict[str, str] = {}

    @classmethod
    def read(cls, path: Path) -> "Inventory":
        """Phones in IPA, with spaces, commas or line breaks between them."""
        entries: list[str] = []
        for number, line in enumerate(read_text(path).split("\n"), 1):
            cells = _ENTRY.findall(unicodedata.normalize("NFC", line.partition("#")[0]))
            for entry in (cell for cell in cells if not _HEADING.fullmatch(cell)):
                parts = split_phones(entry)
                if (
                    len(parts) > _MOST_PARTS
                    or not all(map(is_phone, parts))
                    or _DIGRAPH.search(entry)
                ):
                    raise OratureError(
                        f"{path}, line {number}: “{entry[:40]}” is not a phone in IPA. Write ʃ for "
                        "sh, ɲ for ny and pʰ for ph, and begin titles and notes with #."
                    )
                entries += [entry] if parts else []
            if len(entries) > _MOST_PHONES:
                raise OratureError(f"{path}: lists over {_MOST_PHONES} phones. List each once.")
        if not any(len(split_phones(entry)) == 1 for entry in entries):
            raise OratureError(f"{path}: lists no single phones. Write them apart, as in: p t k")
        if any(map(str.islower, entries)) and (capitals := [e for e in entries if e != e.lower()]):
            raise OratureError(
                f"{path}: “{capitals[0]}” has a capital, as in SAMPA. Write it in IPA."
            )
        return cls([entry.lower() for entry in entries])

    def part_for(self, phone: str) -> str:
        if phone not in self._nearest:
            self._nearest[phone] = nearest(phone, self._parts)
        return self._nearest[phone]

    def fitted(self, phones: Sequence[Phone]) -> list[Phone]:
        """Every phone becomes an entry, or the part of one; the longest entry wins."""
        parts = [self.part_for(phone.symbol) for phone in phones]
        fitted, at = [], 0
        while at < len(phones):
            near = [
                p for p in phones[at : at + _MOST_PARTS] if p.first <= phones[at].after + _REACH
            ]
            runs = (tuple(parts[at : at + size]) for size in range(len(near), 0, -1))
            run = next(filter(self._entries.__contains__, runs), None)
            run = run or (nearest(parts[at], self._singles),)
            heard = phones[at : at + len(run)]
            doubt = min(phone.confidence for phone in heard)
            joined = replace(heard[0], symbol=self._entries[run], after=heard[-1].after)
            fitted.append(replace(joined, confidence=doubt))
            at += len(run)
        return fitted
