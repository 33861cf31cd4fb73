"""Errors by language and at switch points, and how well languages were tagged."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from orature.corpus.records import Utterance
from orature.scoring.edits import edit_operations
from orature.scoring.pairing import pair_up
from orature.text.rules import Rules, han_apart

# Some orthographies borrow a letter or two from another script, and Japanese has three.
_SCRIPTS = dict.fromkeys(("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC"), "Han") | {
    "GREEK": "Latin",
    "MODIFIER": "Latin",
}


@dataclass(frozen=True)
class LanguageScore:
    """Rates are in percent, with each Han character as a word."""

    error_rates: dict[str, float]
    switch_points: float
    """For the words on either side of a change of language."""
    tag_f1: float | None
    """For words outside the commonest language. Missing and extra words count against it."""


def given_tags(words: Sequence[str], utterance: Utterance, rules: Rules) -> list[str]:
    """The tag of each of the utterance's `words`, where its `word_languages` has one."""
    items = (item.rpartition("/")[::2] for item in utterance.word_languages.split())
    listed = [(word, tag) for text, tag in items for word in han_apart(rules.apply(text).words)]
    tags = [""] * len(words)
    for at, there, size in Levenshtein.editops(words, [w for w, _ in listed]).as_matching_blocks():
        tags[at : at + size] = [tag for _, tag in listed[there : there + size]]
    return tags


def score_languages(
    reference: Sequence[Utterance], hypothesis: Sequence[Utterance], rules: Rules
) -> LanguageScore | None:
    """By the reference's own tags or else by script; `None` if it has only one language."""
    is_tagged = any(utterance.word_languages for utterance in reference)

    def tagged(utterances: Sequence[Utterance]) -> list[list[tuple[str, str]]]:
        found = []
        for utterance in utterances:
            words = han_apart(rules.apply(utterance.text).words)
            found.append(
                [
                    *zip(
                        words,
                        given_tags(words, utterance, rules) if is_tagged else map(_script, words),
                        strict=True,
                    )
                ]
            )
        return found

    said = tagged(reference)
    sizes = Counter(tag for words in said for _, tag in words if tag)
    if len(sizes) < 2:
        return None
    heard = tagged(hypothesis)
    heard_sizes = Counter(tag for words in heard for _, tag in words if tag)
    matrix = sizes.most_common(1)[0][0]
    heard_matrix = (
        matrix
        if matrix in heard_sizes
        else max(heard_sizes, key=heard_sizes.__getitem__, default="")
    )
    errors: Counter[str] = Counter()
    switches = switch_errors = agreed = flagged = 0
    for pair in pair_up(reference, hypothesis)[0]:
        truth = [item for row in pair.references for item in said[row]]
        guess = [item for row in pair.hypotheses for item in heard[row]]
        edits = edit_operations([w for w, _ in truth], [w for w, _ in guess], set())
        tags = [tag for _, tag in truth]
        changes = [at for at in range(1, len(tags)) if "" != tags[at - 1] != tags[at] != ""]
        at_switch = {*changes, *(at - 1 for at in changes)}
        places = [max(at - (kind == "insert"), 0) for kind, at, _ in edits if truth]
        errors.update(tags[at] for at in places)
        switches += len(at_switch)
        switch_errors += sum(at in at_switch for at in places)
        deleted = {at for kind, at, _ in edits if kind == "delete"}
        inserted = {at for kind, _, at in edits if kind == "insert"}
        ours = [tag not in ("", matrix) for at, tag in enumerate(tags) if at not in deleted]
        theirs = [tag not in ("", heard_matrix) for _, tag in guess]
        flagged += sum(theirs)
        paired = (flag for at, flag in enumerate(theirs) if at not in inserted)
        agreed += sum(a and b for a, b in zip(ours, paired, strict=True))
    f1 = 2 * agreed / (flagged + sizes.total() - sizes[matrix])
    return LanguageScore(
        {tag: 100 * errors[tag] / size for tag, size in sizes.most_common()},
        100 * switch_errors / max(switches, 1),
        f1 if is_tagged and heard_sizes else None,
    )


def _script(word: str) -> str:
    names = (unicodedata.name(letter, "?").split()[0] for letter in word if letter.isalpha())
    return next((_SCRIPTS.get(name, name.title()) for name in names), "")
