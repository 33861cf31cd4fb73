"""Results as people read them."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orature.corpus.check import CorpusReport
    from orature.scoring.score import Rates, Score
    from orature.topics.evaluate import TopicScore

_MOST_LISTED = 15


def _section(title: str, lines: Iterable[str]) -> Iterator[str]:
    if listed := list(lines):
        yield f"\n{title}"
        yield from (f"  {line}" for line in listed[:_MOST_LISTED])
        if len(listed) > _MOST_LISTED:
            yield f"  and {len(listed) - _MOST_LISTED} more (--json lists all)"


def _visible(symbol: str) -> str:
    return f"◌{symbol}" if unicodedata.category(symbol).startswith("M") else symbol


def _counts(symbols: dict[str, int]) -> list[str]:
    cells = [f"{_visible(symbol)} {count:<7}" for symbol, count in symbols.items()]
    return ["".join(cells[start : start + 10]).rstrip() for start in range(0, len(cells), 10)]


def corpus_lines(report: "CorpusReport") -> Iterator[str]:
    yield f"{report.utterances} utterances in {report.recordings} recordings"
    yield f"{report.hours:.2f} hours ({report.hours * 60:.1f} minutes)"
    yield f"{report.usable_hours * 60:.1f} minutes can be trained on"
    yield from _section("Speakers", (f"{n}: {h * 60:.1f} min" for n, h in report.speakers.items()))
    yield from _section(f"Symbols ({len(report.symbols)})", _counts(report.symbols))
    yield from _section(
        "Rare symbols, which may be slips",
        (
            f"{_visible(symbol)} U+{ord(symbol):04X} {unicodedata.name(symbol, '')}: {place}"
            for symbol, place in report.rare_symbols.items()
        ),
    )
    yield from _section("Signs taken as punctuation or markup", _counts(report.removed_symbols))
    yield from _section(
        "How the rules read the text (`orature rules` prints them)",
        (f"{before[:200]}\n    → {after[:200]}" for before, after in report.preview),
    )
    yield from _section("Left out of training", (f"{k}: {n}" for k, n in report.left_out.items()))
    yield from _section("Overlaps", report.overlaps)
    yield from _section("Missing media", report.missing_media)
    yield from _section(
        "Not used: no transcript, or no recording, goes with it", report.passed_over
    )


def rates_line(rates: "Rates") -> str:
    return f"CER {rates.cer:.1f}%, WER {rates.wer:.1f}% on {rates.utterances} utterances"


def novelty_lines(score: "Score") -> Iterator[str]:
    if score.heard_speakers:
        yield f"Speakers heard in training: {rates_line(score.heard_speakers)}."
    if score.new_speakers:
        yield f"Speakers never heard in training: {rates_line(score.new_speakers)}."
    elif score.heard_speakers:
        yield "No speaker here is new to the model. New voices usually fare worse."


def _confusions(confusions: list[tuple[str, str, int]]) -> Iterator[str]:
    for said, heard, count in confusions:
        shown = ({"": "(nothing)", " ": "(space)"}.get(side, side) for side in (said, heard))
        yield f"{count:5}  {' → '.join(shown)}"


def score_lines(score: "Score") -> Iterator[str]:
    yield f"{score.utterances} utterances, {score.words} words"
    for name, (low, high) in score.intervals.items():
        line = (
            f"{name.upper()} {getattr(score, name):6.2f}%  (95% interval {low:.1f} to {high:.1f})"
        )
        if other := score.against:
            line += f"  against {getattr(other, name):.2f}%, p = {other.p_values[name]:.4f}"
        yield line
    yield from novelty_lines(score)
    yield from _section("By speaker", (f"{n}: {rates_line(r)}" for n, r in score.speakers.items()))
    if found := score.languages:
        rates = {**found.error_rates, "at switch points": found.switch_points}
        lines = [f"{name}: {rate:.1f}%" for name, rate in rates.items()]
        lines += [] if found.tag_f1 is None else [f"F1 of the language tags: {found.tag_f1:.2f}"]
        yield from _section("Word errors by language", lines)
    yield from _section("Commonest word errors", _confusions(score.word_confusions))
    yield from _section("Commonest character errors", _confusions(score.character_confusions))
    yield from _section("Not in the hypothesis, so counted as deleted", score.missing)


def speakers_remark(apart: bool) -> str:
    if apart:
        return "Speakers were kept apart."
    return "Speakers are unnamed or too few to keep apart, so new voices may fare worse."


def topic_score_lines(score: "TopicScore") -> Iterator[str]:
    interval = "95% interval {:.1f} to {:.1f}".format(*score.interval)
    yield f"Accuracy {score.accuracy:.1f}% ({interval}) on {score.answers} answers"
    yield f"Keyword F1 {score.keyword_f1:.1f}%"
    if score.pattern_f1 is not None:
        yield f"Pattern F1, of the CNN's keyword output: {score.pattern_f1:.1f}%"
    if score.speakers_apart is not None:
        yield speakers_remark(score.speakers_apart)
    given = (topic for row in score.confusions.values() for topic in row)
    names = list(dict.fromkeys([*score.confusions, *given]))
    yield "\nA row for each true topic, and a column for the number of the topic that was given:"
    yield "".join(f"{number:4}" for number in range(1, len(names) + 1))
    for number, name in enumerate(names, 1):
        row = score.confusions.get(name, {})
        yield "".join(f"{row.get(topic, '.'):>4}" for topic in names) + f"  {number:3} {name}"
