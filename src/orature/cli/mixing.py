"""The commands for speech and text that switch between two languages."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import orature
from orature.cli import options as shared
from orature.cli.console import ConsoleProgress, finish, say
from orature.cli.options import tier_choice
from orature.cli.reports import rates_line

lm = typer.Typer(no_args_is_help=True, help="Language models of plain or mixed text.")

Parallel = Annotated[
    Path | None, Option(help="Two columns under their languages' names, the matrix language first.")
]
Links = Annotated[Path | None, Option(help="Pharaoh links for the parallel text, a line a pair.")]
EmbeddedText = Annotated[list[Path] | None, Option(help="Text in the embedded language.")]
LmFolder = Annotated[Path, Argument(metavar="LM", help="A folder made by `orature lm train`.")]
_MIXING = "constrained (the default), anywhere or interpolate."


def mix(
    model: shared.ModelFolder,
    corpus: shared.OwnCorpus,
    output: shared.NewModel,
    dev: shared.OwnDev = None,
    parallel: Parallel = None,
    links: Links = None,
    translation_tier: Annotated[
        list[str] | None,
        Option(help="The corpus's tier of translations into the embedded language."),
    ] = None,
    embedded_speech: Annotated[
        list[Path] | None, Option(help="A corpus of speech in the embedded language.")
    ] = None,
    embedded_text: EmbeddedText = None,
    text: shared.OwnText = None,
    mixing: Annotated[str, Option(help=_MIXING, show_default=False)] = "constrained",
    asymmetric: Annotated[bool, Option(help="Add an acoustic model for accented speech.")] = True,
    effort: shared.Effort = 1.0,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Make a model follow speakers who switch language, and tag each word's language."""
    result = orature.mix(
        model,
        corpus,
        output,
        dev=dev or None,
        text=text or (),
        parallel=parallel,
        links=links,
        translation_tiers=tier_choice(translation_tier) if translation_tier else None,
        embedded_speech=embedded_speech or (),
        embedded_text=embedded_text or (),
        mixing=mixing.lower(),
        asymmetric=asymmetric,
        tiers=tier_choice(tier, tier_type, participant),
        effort=effort,
        seed=seed,
        jobs=jobs,
        force=force,
        progress=ConsoleProgress(),
    )
    say(f"Saved {output}. Dev error: {rates_line(result.dev)}.")
    say(f"The plain model's: {rates_line(result.before)}. See {output / 'report.html'}.")
    say("Words are tagged {}, {} or, if they hold both, {}.".format(*result.tags))
    finish(result.problems)


@lm.command()
def train(
    output: shared.NewModel,
    text: Annotated[
        list[Path] | None, Argument(metavar="TEXT...", help="Mixed or matrix-language text.")
    ] = None,
    parallel: Parallel = None,
    links: Links = None,
    embedded_text: EmbeddedText = None,
    mixing: Annotated[str | None, Option(help=_MIXING)] = None,
    rules: shared.RulesFile = None,
    seed: shared.Seed = 0,
    force: shared.Force = False,
) -> None:
    """Train a word model on text with a sentence on each line."""
    orature.train_lm(
        text or (),
        output,
        parallel=parallel,
        links=links,
        embedded_text=embedded_text or (),
        mixing=mixing and mixing.lower(),
        rules=orature.Rules.load(rules),
        seed=seed,
        force=force,
        progress=ConsoleProgress(),
    )
    say(f"Saved {output}.")


@lm.command()
def perplexity(
    model: LmFolder,
    text: Annotated[Path, Argument(metavar="TEXT", help="A sentence on each line.")],
    as_json: shared.Json = False,
) -> None:
    """Measure how well a model predicts text. Lower is better."""
    result = orature.LanguageModel(model).perplexity(text)
    line = "Perplexity {perplexity:.1f} on {words} words, {unknown_words} of them unknown."
    say(json.dumps(asdict(result)) if as_json else line.format(**asdict(result)))


@lm.command()
def switches(
    model: LmFolder,
    sentence: Annotated[str, Argument(metavar="SENTENCE", help="In the matrix language.")],
    samples: Annotated[int, Option(min=0, max=1000, help="How many mixed sentences to draw.")] = 5,
    seed: shared.Seed = 0,
    as_json: shared.Json = False,
) -> None:
    """Show where a sentence may switch language, and draw mixed versions of it."""
    result = orature.LanguageModel(model).switches(sentence, samples, seed)
    lines = [" | ".join(phrase for phrase, _ in result.phrases), ""]
    lines += [
        f"{phrase} → {'; '.join(ways) or '(no translation)'}" for phrase, ways in result.phrases
    ]
    say(json.dumps(asdict(result)) if as_json else "\n".join([*lines, "", *result.samples]))
