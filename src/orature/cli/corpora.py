"""The commands that look at a corpus, or rewrite it."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

import orature
from orature.cli import options as shared
from orature.cli.console import conclude, finish, say
from orature.cli.options import tier_choice
from orature.cli.reports import corpus_lines


def check(
    corpus: shared.Corpora,
    rules: shared.RulesFile = None,
    as_json: shared.Json = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Report a corpus's hours, speakers, symbols and faults, and preview the markup rules."""
    tiers = tier_choice(tier, tier_type, participant)
    report = orature.check(corpus, tiers=tiers, rules=orature.Rules.load(rules))
    say(json.dumps(asdict(report)) if as_json else "\n".join(corpus_lines(report)))
    finish(report.problems)


def convert(
    corpus: shared.Corpora,
    output: shared.Output,
    file_format: shared.Format = None,
    plain: Annotated[bool, Option("--plain", help="Write the text as training reads it.")] = False,
    run_commands: Annotated[
        bool, Option("--run-commands", help="Run the shell commands in a Kaldi wav.scp.")
    ] = False,
    writing_system: shared.WritingSystem = None,
    rules: shared.RulesFile = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Write a corpus in another format, such as Kaldi's or Lhotse's."""
    results = orature.convert(
        corpus,
        output,
        file_format=file_format,
        tiers=tier_choice(tier, tier_type, participant),
        rules=orature.Rules.load(rules) if plain or rules else None,
        run_commands=run_commands,
        writing_system=writing_system,
        force=force,
    )
    conclude(results, output)


def print_rules() -> None:
    """Print the default markup rules, to save, edit and give to --rules."""
    say(orature.Rules().source.rstrip())
