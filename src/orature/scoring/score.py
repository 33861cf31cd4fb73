"""Score transcripts against a reference."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from orature.corpus.media import folded
from orature.corpus.read import Sources, as_paths, read_corpus
from orature.corpus.records import Utterance
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.errors import OratureError
from orature.files import PathLike
from orature.model_folders import trained_speakers
from orature.scoring.edits import UNITS, Confusion, Edits, count_edits
from orature.scoring.languages import LanguageScore, score_languages
from orature.scoring.pairing import pair_up
from orature.scoring.statistics import bootstrap_interval, paired_p_value, rate
from orature.text.rules import Rules

_CONFUSIONS_SHOWN = 10


@dataclass(frozen=True)
class Rates:
    """Word, character and mixed error rates in percent. In the last, Han characters are words."""

    wer: float
    cer: float
    mer: float
    utterances: int
    words: int


@dataclass(frozen=True)
class Comparison(Rates):
    """Another system's rates, and for each rate the p-value of its difference from ours."""

    p_values: dict[str, float]


@dataclass(frozen=True)
class Score(Rates):
    intervals: dict[str, tuple[float, float]]
    """The 95% interval of each rate."""
    speakers: dict[str, Rates]
    word_confusions: list[tuple[str, str, int]]
    """Reference, hypothesis and count. An empty side is an insertion or a deletion."""
    character_confusions: list[tuple[str, str, int]]
    missing: list[str]
    """Recordings that the hypothesis lacks. Their words count as deleted."""
    against: Comparison | None = None
    problems: list[str] = field(default_factory=list)
    languages: LanguageScore | None = None
    """For a reference that has `word_languages`, or two scripts."""
    heard_speakers: Rates | None = None
    new_speakers: Rates | None = None
    """The named speakers whom the model's training heard, and those whom it did not."""


def score(
    reference: Sources,
    hypothesis: Sources,
    *,
    against: Sources | None = None,
    model: PathLike | None = None,
    tiers: TierChoice = ANY_TIER,
    hypothesis_tiers: TierChoice = ANY_TIER,
    rules: Rules | None = None,
) -> Score:
    """Compare a hypothesis with a reference, by recording and time; each is any corpus.

    `against` is a second hypothesis, to test whether the two differ by more than chance. With the
    `model` that made the hypothesis, speakers whom it was not trained on are also scored apart.
    """
    trained = trained_speakers(Path(model)) if model else None
    if model and not trained:
        raise OratureError(
            f"{model}: does not list its speakers. Train it again on a corpus that names them, "
            "or leave out --model."
        )
    rules = rules or Rules()
    truth = read_corpus(reference, tiers)
    if not any(rules.apply(utterance.text).words for utterance in truth.utterances):
        raise OratureError(f"{as_paths(reference)[0]}: holds no words. Give the true transcripts.")
    problems = list(truth.problems)
    by_language: list[LanguageScore | None] = []

    def compare(source: Sources) -> tuple[dict[str, Edits], list[str]]:
        heard = read_corpus(source, hypothesis_tiers)
        problems.extend(heard.problems)
        edits, missing = _edits(truth.utterances, heard.utterances, rules)
        by_language.append(score_languages(truth.utterances, heard.utterances, rules))
        if heard.utterances and len(missing) == len({u.path for u in truth.utterances}):
            raise OratureError(
                f"{as_paths(source)[0]}: names none of the reference's recordings, "
                f"such as {missing[0]}. Give transcripts of the same audio."
            )
        return edits, missing

    edits, missing = compare(hypothesis)
    result = _summary(truth.utterances, edits, missing, trained or ())
    if against is not None:
        other, _ = compare(against)
        p_values = {name: paired_p_value(edits[name].errors, other[name].errors) for name in UNITS}
        rates = _rates(other, range(len(truth.utterances)))
        result = replace(result, against=Comparison(**vars(rates), p_values=p_values))
    return replace(result, problems=problems, languages=by_language[0])


def score_utterances(
    reference: Sequence[Utterance],
    hypothesis: Sequence[Utterance],
    rules: Rules,
    trained: Sequence[str] = (),
) -> Score:
    """Score utterances that are already in memory."""
    return _summary(reference, *_edits(reference, hypothesis, rules), trained)


def _edits(
    reference: Sequence[Utterance], hypothesis: Sequence[Utterance], rules: Rules
) -> tuple[dict[str, Edits], list[str]]:
    pairs, missing = pair_up(reference, hypothesis)
    totals = {name: Edits([0] * len(reference), [0] * len(reference), Counter()) for name in UNITS}
    for pair in pairs:
        said = [rules.apply(reference[row].text) for row in pair.references]
        heard = [
            word for row in pair.hypotheses for word in rules.apply(hypothesis[row].text).words
        ]
        for name, total in totals.items():
            edits = count_edits(said, heard, UNITS[name])
            total.confusions.update(edits.confusions)
            for row, errors, length in zip(
                pair.references, edits.errors, edits.lengths, strict=True
            ):
                total.errors[row], total.lengths[row] = errors, length
    return totals, [str(path) for path in missing]


def _rates(edits: dict[str, Edits], rows: Sequence[int]) -> Rates:
    rates = {
        name: rate([found.errors[row] for row in rows], [found.lengths[row] for row in rows])
        for name, found in edits.items()
    }
    return Rates(**rates, utterances=len(rows), words=sum(edits["wer"].lengths[r] for r in rows))


def _commonest(confusions: Counter[Confusion]) -> list[tuple[str, str, int]]:
    return [(*pair, count) for pair, count in confusions.most_common(_CONFUSIONS_SHOWN)]


def _summary(
    reference: Sequence[Utterance],
    edits: dict[str, Edits],
    missing: list[str],
    trained: Sequence[str],
) -> Score:
    rows_of: dict[str, list[int]] = {}
    for row, utterance in enumerate(reference):
        rows_of.setdefault(utterance.speaker, []).append(row)
    known = set(map(folded, trained))
    named = [(row, folded(u.speaker)) for row, u in enumerate(reference) if u.speaker and known]
    heard, new = ([row for row, name in named if (name in known) == was] for was in (True, False))
    return Score(
        **vars(_rates(edits, range(len(reference)))),
        intervals={name: bootstrap_interval(e.errors, e.lengths) for name, e in edits.items()},
        speakers={name: _rates(edits, rows) for name, rows in sorted(rows_of.items()) if name},
        word_confusions=_commonest(edits["wer"].confusions),
        character_confusions=_commonest(edits["cer"].confusions),
        missing=missing,
        heard_speakers=_rates(edits, heard) if heard else None,
        new_speakers=_rates(edits, new) if new else None,
    )
