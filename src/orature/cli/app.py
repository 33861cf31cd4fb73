"""The commands. Each is a thin call to the function of the same name."""

import io
import json
import os
import sys
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import orature
from orature.cli import corpora, improving, interfaces, mixing, topics, untranscribed
from orature.cli import options as shared
from orature.cli.console import ConsoleProgress, conclude, finish, say
from orature.cli.options import tier_choice
from orature.cli.reports import novelty_lines, rates_line, score_lines
from orature.errors import OratureError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"orature {version('orature')}")
        raise typer.Exit


@app.callback()
def _about(
    _version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Make recordings in small and mixed languages usable, on a laptop's CPU."""


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("orature-demo")) -> None:
    """Try each task on a small synthetic corpus, in about five minutes."""
    result = orature.demo(folder, progress=ConsoleProgress())
    say(f"On a new recording of synthetic speech: {rates_line(result)}.")
    say(f"Open the file in {folder / 'transcripts'} with ELAN.")


app.command()(corpora.check)
app.command()(corpora.convert)
app.command("rules")(corpora.print_rules)


@app.command()
def train(
    corpus: shared.Corpora,
    output: shared.NewModel,
    dev: Annotated[
        list[Path] | None, Option(help="A corpus to tune on. By default a tenth is held out.")
    ] = None,
    text: Annotated[
        list[Path] | None, Option(help="More text: sentences, .flextext or .lift.")
    ] = None,
    lexicon: Annotated[Path | None, Option(help="Words and their phones.")] = None,
    arpa: Annotated[Path | None, Option(help="A word n-gram model from another program.")] = None,
    letters: Annotated[Path | None, Option(help="A table of letters and their IPA.")] = None,
    other_language: shared.OtherLanguage = None,
    other_language_tier: Annotated[
        list[str] | None, Option(help="A tier of the corpus that marks such speech.")
    ] = None,
    warm_start: Annotated[bool, Option(help="Begin from the universal phone model.")] = True,
    encoder: shared.Encoder = None,
    phone_models: shared.PhoneModels = None,
    effort: shared.Effort = 1.0,
    seed: shared.Seed = 0,
    rules: shared.RulesFile = None,
    jobs: shared.Jobs = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Train a recogniser on transcribed speech. Run it again to resume after an interruption."""
    result = orature.train(
        corpus,
        output,
        dev=dev or None,
        text=text or (),
        lexicon=lexicon,
        arpa=arpa,
        letters=letters,
        other_language=other_language or (),
        other_language_tiers=other_language_tier or (),
        warm_start=warm_start,
        encoder=encoder,
        phone_models=phone_models,
        tiers=tier_choice(tier, tier_type, participant),
        rules=orature.Rules.load(rules),
        effort=effort,
        seed=seed,
        jobs=jobs,
        force=force,
        progress=ConsoleProgress(),
    )
    say(f"Saved {output}. Dev error: {rates_line(result.dev)}.")
    for line in novelty_lines(result.dev):
        say(line)
    finish(result.problems)


@app.command()
def transcribe(
    model: shared.ModelFolder,
    audio: shared.Audio,
    output: shared.Output,
    file_format: shared.Format = None,
    template: Annotated[
        Path | None, Option(help="An ELAN template (.etf), whose tiers the results take.")
    ] = None,
    fill: Annotated[
        bool, Option("--fill", help="AUDIO is ELAN files: complete a copy of each.")
    ] = False,
    fill_empty: Annotated[
        bool, Option("--fill-empty", help="As --fill, but only their empty annotations.")
    ] = False,
    speakers: Annotated[bool, Option(help="Tell the speakers apart.")] = True,
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help="Who is on each channel; repeat it in order.")
    ] = None,
    pause: Annotated[float | None, Option(help="Seconds of silence that end an utterance.")] = None,
    longest: Annotated[float | None, Option(help="The longest utterance, in seconds.")] = None,
    writing_system: shared.WritingSystem = None,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Write who says what in recordings, with times and a confidence for each word."""
    results = orature.transcribe(
        model,
        audio,
        output,
        file_format=file_format,
        template=template,
        fill="empty" if fill_empty else "all" if fill else None,
        speakers=speakers,
        channels=channel or (),
        pause=pause,
        longest=longest,
        writing_system=writing_system,
        tiers=tier_choice(tier, tier_type, participant),
        jobs=jobs,
        cluster=cluster,
        force=force,
        progress=ConsoleProgress(),
    )
    conclude(results, output)


@app.command()
def align(
    model: shared.ModelFolder,
    corpus: shared.Corpora,
    output: shared.Output,
    file_format: shared.Format = None,
    writing_system: shared.WritingSystem = None,
    rules: shared.RulesFile = None,
    jobs: shared.Jobs = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Find the time of each word in existing transcripts."""
    results = orature.align(
        model,
        corpus,
        output,
        file_format=file_format,
        tiers=tier_choice(tier, tier_type, participant),
        rules=orature.Rules.load(rules) if rules else None,
        writing_system=writing_system,
        jobs=jobs,
        force=force,
        progress=ConsoleProgress(),
    )
    conclude(results, output)


@app.command()
def score(
    reference: Annotated[Path, Argument(metavar="REFERENCE", help="The true transcripts.")],
    hypothesis: Annotated[Path, Argument(metavar="HYPOTHESIS", help="The transcripts to judge.")],
    against: Annotated[
        Path | None, Option(help="Another hypothesis, for a paired significance test.")
    ] = None,
    model: Annotated[
        Path | None, Option(help="The hypothesis's model, to score speakers new to it apart.")
    ] = None,
    hypothesis_tier: Annotated[
        list[str] | None, Option(help="The hypothesis's tiers, if Orature did not write it.")
    ] = None,
    rules: shared.RulesFile = None,
    as_json: shared.Json = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Measure word, character and mixed error rates against a reference."""
    result = orature.score(
        reference,
        hypothesis,
        against=against,
        model=model,
        tiers=tier_choice(tier, tier_type, participant),
        hypothesis_tiers=tier_choice(hypothesis_tier),
        rules=orature.Rules.load(rules),
    )
    say(json.dumps(asdict(result)) if as_json else "\n".join(score_lines(result)))
    finish(result.problems)


for command in (improving.selftrain, improving.review, improving.bunches, improving.pick):
    app.command()(command)
app.command()(untranscribed.phones)
app.command()(untranscribed.search)
app.command()(mixing.mix)
app.command()(interfaces.serve)
app.command()(interfaces.bundle)
app.add_typer(interfaces.elan, name="elan")
app.add_typer(mixing.lm, name="lm")
app.add_typer(topics.app, name="topics")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        app(prog_name="orature")
    except OratureError as error:
        say(f"Error: {error}", error=True)
        sys.exit(1)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        say(f"Error: {cause}. Check the name, the permissions and the free space.", error=True)
        sys.exit(1)
