"""The page that says what `mix` made."""

from collections.abc import Sequence
from html import escape

from orature.lm.mixture import CONTEXTS, MixedModel
from orature.mixing.unit_mapping import Tie
from orature.output.page import page, table
from orature.scoring.score import Score


def report_page(
    before: Score,
    after: Score,
    model: MixedModel,
    units: Sequence[str],
    ties: Sequence[Tie],
    weight: float,
    merging: bool,
) -> str:
    contexts = CONTEXTS if len(model.weights) > 1 else ("always",)
    weights = (
        (name, *(f"{w:.2f}" for w in row))
        for name, row in zip(contexts, model.weights.mean(2), strict=True)
    )
    pairs = (
        (
            escape(units[t.embedded]),
            escape(units[t.matrix]),
            f"{t.confusion:.0%}",
            "yes" if t.merged and merging else "no",
        )
        for t in ties
    )
    return page(
        "Mixing two languages",
        f"<p>On dev, WER went from {before.wer:.1f}% to {after.wer:.1f}%, and CER from "
        f"{before.cer:.1f}% to {after.cer:.1f}%.</p><h2>Weights of the word models</h2>"
        + table(("", *model.parts), weights)
        + f"<h2>Sounds</h2><p>The model for accented speech has a weight of {1 - weight:.1f}.</p>"
        + table(("Embedded unit", "Heard as", "How often", "Merged"), pairs),
    )
