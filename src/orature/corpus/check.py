"""Describe a corpus as training would see it."""

import os
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from orature.audio.stream import duration
from orature.corpus.media import files_under, is_media
from orature.corpus.read import Sources, as_paths, read_corpus
from orature.corpus.records import Corpus, Seconds, Utterance
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.corpus.usable import past_the_end, reason_to_leave_out
from orature.errors import OratureError
from orature.parallel import ordered_map
from orature.text.rules import APOSTROPHES, Rules

RARE_COUNT = 5
_PREVIEWS = 12


@dataclass
class CorpusReport:
    utterances: int = 0
    recordings: int = 0
    hours: float = 0.0
    usable_hours: float = 0.0
    speakers: dict[str, float] = field(default_factory=dict)
    """Hours by speaker."""
    symbols: dict[str, int] = field(default_factory=dict)
    """Counts in the text that would be trained on, commonest first."""
    rare_symbols: dict[str, str] = field(default_factory=dict)
    """Each symbol seen at most five times, and a place where it stands."""
    removed_symbols: dict[str, int] = field(default_factory=dict)
    """Signs that the rules remove wherever they stand."""
    preview: list[tuple[str, str]] = field(default_factory=list)
    """Transcripts before and after the rules, for those that change most."""
    left_out: dict[str, int] = field(default_factory=dict)
    overlaps: list[str] = field(default_factory=list)
    missing_media: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Recordings with no transcript, and text files with no recording, in the folders given."""
    problems: list[str] = field(default_factory=list)


def check(
    corpus: Sources, *, tiers: TierChoice = ANY_TIER, rules: Rules | None = None
) -> CorpusReport:
    """Report a corpus's size, speakers, symbols and faults, and preview the rules on it."""
    found = read_corpus(corpus, tiers)
    report = described(found, rules or Rules(), {})
    used = {*found.files, *(path.resolve() for path in {u.path for u in found.utterances})}
    report.passed_over = _passed_over(corpus, used)
    return report


def described(found: Corpus, rules: Rules, known: Mapping[Path, Seconds | str]) -> CorpusReport:
    """`known` holds the lengths of recordings that have been measured already."""
    paths = list(dict.fromkeys(utterance.path for utterance in found.utterances))
    new = [path for path in paths if path not in known]
    lengths = {**known, **dict(zip(new, ordered_map(length_or_problem, new), strict=True))}
    report = CorpusReport(len(found.utterances), len(paths), problems=found.problems)
    report.missing_media = [str(path) for path in paths if not os.path.isfile(path)]
    report.problems += [problem for problem in lengths.values() if isinstance(problem, str)]
    symbols: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    first_seen: dict[str, str] = {}
    changes: dict[tuple[str, str], int] = {}
    for utterance in found.utterances:
        spoken = rules.apply(utterance.text)
        length = lengths[utterance.path]
        hours = _seconds(utterance, length) / 3600
        reason = reason_to_leave_out(utterance, spoken)
        report.hours += hours
        if not isinstance(length, str) and (late := past_the_end(utterance, length)):
            report.problems.append(late)
        if utterance.speaker:
            report.speakers[utterance.speaker] = report.speakers.get(utterance.speaker, 0) + hours
        if utterance.overlapped:
            report.overlaps.append(utterance.source)
        if reason:
            report.left_out[reason] = report.left_out.get(reason, 0) + 1
        else:
            report.usable_hours += 0 if isinstance(length, str) else hours
            symbols.update("".join(spoken.words))
            first_seen = dict.fromkeys(spoken.text, utterance.source) | first_seen
        typed = unicodedata.normalize("NFC", utterance.text)
        removed.update(Counter(typed.lower()) - Counter(spoken.text.lower()))
        after = f"(left out: {reason})" if reason else spoken.text
        if after != typed:
            changes[typed, after] = len(typed) - len(spoken.text)
    report.symbols = dict(sorted(symbols.items(), key=lambda item: (-item[1], item[0])))
    report.rare_symbols = {s: first_seen[s] for s, n in report.symbols.items() if n <= RARE_COUNT}
    report.removed_symbols = {
        sign: count
        for sign, count in removed.most_common()
        if not (sign.isalnum() or sign.isspace() or sign in symbols or sign in APOSTROPHES)
    }
    report.preview = sorted(changes, key=changes.__getitem__, reverse=True)[:_PREVIEWS]
    return report


def _passed_over(corpus: Sources, used: set[Path]) -> list[str]:
    files = (file for path in as_paths(corpus) if path.is_dir() for file in files_under(path))
    could_be_used = (file for file in files if is_media(file) or file.suffix.lower() == ".txt")
    return [str(file) for file in could_be_used if file.resolve() not in used]


def length_or_problem(path: Path) -> Seconds | str:
    try:
        return duration(path)
    except OratureError as error:
        return str(error)


def _seconds(utterance: Utterance, length: Seconds | str) -> Seconds:
    end = (utterance.end or 0.0) if isinstance(length, str) else min(utterance.span[1], length)
    return max(end - utterance.start, 0.0)
