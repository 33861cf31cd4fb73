"""Phone error on unseen languages, and speed, beside PocketSphinx. Needs eSpeak NG."""

import re
import subprocess
import unicodedata
from itertools import groupby
from pathlib import Path

from harness import ORATURE, measured, options, peer, report, rows, write_table
from rapidfuzz.distance import Levenshtein

import orature
from orature.audio.stream import duration
from orature.phonetics.alphabets import ALPHABETS, ARPABET
from orature.phonetics.ipa import base_letters, split_phones
from orature.scoring.statistics import bootstrap_interval, rate

HELD_OUT = {"cs": "cs", "el": "el", "hu": "hu", "id": "id", "pa-IN": "pa"}
SPELLINGS = {
    "mboshi": {"ng": "ŋɡ", "ny": "ɲ", "bh": "β", "gh": "ɣ", "y": "j", "ω": "ɔ"},
    "hokkien": {"tsh": "ts", "ph": "p", "th": "t", "kh": "k", "ng": "ŋ", "oo": "ɔ", "j": "dz"},
}


def letters(ipa: str) -> str:
    return "".join(map(base_letters, split_phones(ipa)))


def reference(text: str, language: str) -> str:
    """eSpeak NG's reading or, where it has none, the spelling with long vowels written once."""
    if spelling := SPELLINGS.get(language):
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
        if language == "hokkien":  # These mark a nasal vowel and a checked syllable.
            text = re.sub(r"(?<=[aeiou])(nnh?|h)\b", "", text)
        ipa = re.sub("|".join(spelling), lambda found: spelling[found[0]], text)
        return "".join(key for word in ipa.split() for key, _ in groupby(letters(word)))
    command = ["espeak-ng", "-q", "--ipa", "--stdin", "-v", HELD_OUT.get(language, "sw")]
    ipa = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    return letters(re.sub(r"\(.*?\)", "", ipa.stdout))


def error(references: dict[Path, str], output: Path, alphabet: dict[str, list[str]]) -> str:
    heard = dict.fromkeys(references, "")
    for row in rows(output):
        phones = (phone for unit in row["text"].split() for phone in alphabet.get(unit, [unit]))
        heard[Path(row["path"])] += letters(" ".join(phones))
    errors = [Levenshtein.distance(heard[path], said) for path, said in references.items()]
    lengths = list(map(len, references.values()))
    return "{:.1f} ({:.1f}–{:.1f})".format(
        rate(errors, lengths), *bootstrap_interval(errors, lengths)
    )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("languages", nargs="*", default=[*HELD_OUT, "swahili", *SPELLINGS])
    settings = parser.parse_args()
    data, work = settings.data.resolve(), settings.work / "phones"
    work.mkdir(parents=True, exist_ok=True)
    for language in settings.languages:
        source = data / ("commonvoice/all.tsv" if language in HELD_OUT else f"{language}/test.tsv")
        clips = [row for row in rows(source) if row.get("language", language) == language]
        said = {source.parent / row["path"]: reference(row["text"], language) for row in clips}
        table, ours, theirs = (work / f"{language}{name}.tsv" for name in ("", "-ours", "-theirs"))
        write_table(table, said.items())
        cost = measured(*ORATURE, "phones", table, "-o", ours, "--force")
        peer_cost = measured(*peer("pocketsphinx"), table, theirs)
        errors = {"ipa": error(said, ours, {}), "pocketsphinx": error(said, theirs, ARPABET)}
        for units in (*ALPHABETS, "clusters") if language in SPELLINGS else ():
            orature.phones(table, ours, units=units, force=True)
            errors[units] = error(said, ours, ALPHABETS.get(units, {}))
        minutes = round(sum(map(duration, said)) / 60, 1)
        report(language=language, minutes=minutes, **errors, cost=vars(cost), peer=vars(peer_cost))


if __name__ == "__main__":
    main()
