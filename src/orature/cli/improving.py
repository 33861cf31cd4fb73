"""The commands that make more of untranscribed audio."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import orature
from orature.cli import options as shared
from orature.cli.console import ConsoleProgress, finish, say
from orature.cli.options import tier_choice
from orature.cli.reports import rates_line

Criteria = Annotated[
    list[str] | None,
    Option(
        help="What a guess must meet, with commas between: posterior, risk, unknown, length, "
        "three-words, structure, word-risk, learned, confidence or none."
    ),
]
Tags = Annotated[Path | None, Option(help="CoNLL-U with word tags, in place of induced classes.")]


def selftrain(
    model: shared.ModelFolder,
    audio: shared.Audio,
    corpus: shared.OwnCorpus,
    output: shared.NewModel,
    dev: shared.OwnDev = None,
    text: shared.OwnText = None,
    retrain: Annotated[str, Option(help="both, language or acoustic.")] = "both",
    criteria: Criteria = None,
    tags: Tags = None,
    rounds: Annotated[int, Option(min=1, help="The most rounds to run.")] = 5,
    hours: Annotated[float, Option(min=0.01, help="The most speech to use.")] = 8.0,
    effort: shared.Effort = 1.0,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Improve a model on untranscribed audio. Run it again to resume after an interruption."""
    result = orature.selftrain(
        model,
        audio,
        corpus,
        output,
        dev=dev or None,
        text=text or (),
        retrain=retrain.lower(),
        criteria=criteria or (),
        tags=tags,
        rounds=rounds,
        hours=hours,
        tiers=tier_choice(tier, tier_type, participant),
        effort=effort,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        force=force,
        progress=ConsoleProgress(),
    )
    if result.gained:
        say(f"Saved {output}. Dev error: {rates_line(result.dev)}.")
    else:
        say(f"Nothing was gained, so {output} is a copy of the seed.")
    say(f"The seed's dev error: {rates_line(result.before)}. See {output / 'report.html'}.")
    finish(result.problems)


def review(
    model: shared.ModelFolder,
    audio: shared.Audio,
    minutes: Annotated[float, Option(help="How much speech to choose.")],
    output: shared.Output,
    corpus: Annotated[
        list[Path] | None, Option(help="What is transcribed already, to pass over.")
    ] = None,
    file_format: shared.Format = None,
    jobs: shared.Jobs = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Choose the speech that is most worth transcribing, and write drafts of it to correct."""
    results = orature.review(
        model,
        audio,
        output,
        minutes=minutes,
        corpus=corpus or (),
        file_format=file_format,
        tiers=tier_choice(tier, tier_type, participant),
        jobs=jobs,
        force=force,
        progress=ConsoleProgress(),
    )
    if lengths := [s.end - s.start for each in results.transcripts for s in each.segments]:
        say(f"Wrote {output}: {len(lengths)} drafts, {sum(lengths) / 60:.1f} minutes.", error=True)
        say("Correct each text, or approve it by typing ok over its “unchecked” mark.", error=True)
    else:
        say("All of it is in the corpus or dev, or too long, so nothing was written.", error=True)
    finish(results.problems)


def bunches(
    model: shared.ModelFolder,
    audio: shared.Audio,
    corpus: shared.OwnCorpus,
    output: Annotated[Path, Option("--output", "-o", help="The .html page to write.")],
    dev: shared.OwnDev = None,
    text: shared.OwnText = None,
    count: Annotated[int, Option(min=4, help="How many bunches to try.")] = 40,
    size: Annotated[
        int | None, Option(min=1, help="Sentences in each; a tenth of all by default.")
    ] = None,
    tags: Tags = None,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Find which guessed sentences help the language model, by trying random bunches of them."""
    result = orature.bunches(
        model,
        audio,
        corpus,
        output,
        dev=dev or None,
        text=text or (),
        count=count,
        size=size,
        tags=tags,
        tiers=tier_choice(tier, tier_type, participant),
        seed=seed,
        jobs=jobs,
        force=force,
        progress=ConsoleProgress(),
    )
    correlations = ", ".join(f"{name} {r:.2f}" for name, r in result.correlations.items())
    say(f"Wrote {output}. Correlations with dev WER: {correlations}.")
    finish(result.problems)


def pick(
    lattices: Annotated[Path, Argument(metavar="LATTICES", help="Word lattices as OpenFst text.")],
    output: Annotated[Path, Option("--output", "-o", help="The .tsv table to write.")],
    text: shared.OwnText = None,
    dev: Annotated[
        Path | None, Option(help="A table of some lattices' `id` and true `text`.")
    ] = None,
    criteria: Criteria = None,
    tags: Tags = None,
    force: shared.Force = False,
) -> None:
    """Judge another recogniser's lattices, and pick the sentences worth learning from."""
    picks = orature.pick(
        lattices, output, text=text or (), dev=dev, criteria=criteria or (), tags=tags, force=force
    )
    say(f"Wrote {output}. Picked {sum(bool(p.picked) for p in picks)} of {len(picks)} sentences.")
