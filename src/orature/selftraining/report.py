"""The page that says how a run of self-training went."""

from collections.abc import Sequence
from dataclasses import dataclass

from orature.corpus.records import Seconds
from orature.output.page import page, table
from orature.output.plot import plot
from orature.scoring.score import Score


@dataclass(frozen=True)
class Round:
    """What was picked, its weight as text, and the dev errors. The seed is round 0."""

    number: int
    minutes: float
    sentences: int
    weight: float
    wer: float
    cer: float
    likeness: float = 1.0
    """The mean confidence in the audio, as a share of that in dev."""

    def __str__(self) -> str:
        return (
            f"Round {self.number}: picked {self.minutes:.1f} minutes. "
            f"Dev error: CER {self.cer:.1f}%, WER {self.wer:.1f}%."
        )


def report_page(
    rounds: Sequence[Round], saved: Score, gained: bool, criteria: Sequence[str], seconds: Seconds
) -> str:
    verdict = "Nothing was gained, so this model is a copy of the seed."
    if gained:
        verdict = (
            f"Dev WER fell from {rounds[0].wer:.1f}% to {saved.wer:.1f}%, and CER from "
            f"{rounds[0].cer:.1f}% to {saved.cer:.1f}%. The model was tuned on the same "
            f"{saved.utterances} utterances, so expect a little less on other speech."
        )
    series = {
        "Dev WER (%)": [r.wer for r in rounds],
        "Dev CER (%)": [r.cer for r in rounds],
        "Minutes picked": [r.minutes for r in rounds],
    }
    numbers = [r.number for r in rounds]
    rows = (
        (
            str(r.number or "seed"),
            f"{r.wer:.1f}",
            f"{r.cer:.1f}",
            f"{r.minutes:.1f}",
            str(r.sentences),
            f"{r.weight:g}",
        )
        for r in rounds
    )
    return page(
        "Self-training",
        f"<p>{verdict}</p><p>The audio held {seconds / 60:.1f} minutes of speech. "
        f"Criteria for picking: {', '.join(criteria)}.</p>"
        + "".join(plot(title, "Round", numbers, values, True) for title, values in series.items())
        + table(("Round", *series, "Sentences", "Their weight as text"), rows),
    )
