"""The commands that need no transcripts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import orature
from orature.cli import options as shared
from orature.cli.console import ConsoleProgress, conclude, finish, say
from orature.cli.options import tier_choice


def phones(
    audio: shared.Audio,
    output: shared.Output,
    units: Annotated[
        str | None, Option(help="ipa (the default), english, mandarin or clusters.")
    ] = None,
    inventory: Annotated[Path | None, Option(help="A file of the only phones to write.")] = None,
    chart: Annotated[
        Path | None, Option(help="Also write an IPA chart with examples, as this .html file.")
    ] = None,
    save_clusters: Annotated[Path | None, Option(help="Keep the clusters in this file.")] = None,
    clusters: Annotated[Path | None, Option(help="Use clusters that were saved.")] = None,
    encoder: shared.Encoder = None,
    phone_models: shared.PhoneModels = None,
    file_format: shared.Format = None,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Write the phones of recordings in any language, each with its times and a confidence."""
    results = orature.phones(
        audio,
        output,
        units=units,
        inventory=inventory,
        clusters=clusters,
        save_clusters=save_clusters,
        chart=chart,
        encoder=encoder,
        phone_models=phone_models,
        file_format=file_format,
        tiers=tier_choice(tier, tier_type, participant),
        jobs=jobs,
        cluster=cluster,
        force=force,
        progress=ConsoleProgress(),
    )
    conclude(results, output)


def search(
    query: Annotated[
        str, Argument(metavar="QUERY", help="A recording, phones in IPA, or with --model a word.")
    ],
    audio: shared.Audio,
    output: shared.Output,
    start: Annotated[
        float | None, Option(min=0, max=1e7, help="Where the query starts in its recording (s).")
    ] = None,
    end: Annotated[float | None, Option(min=0, max=1e7, help="Where it ends.")] = None,
    model: Annotated[Path | None, Option(help="A folder made by `orature train`.")] = None,
    limit: Annotated[int, Option(help="The most hits to write.")] = 100,
    encoder: shared.Encoder = None,
    phone_models: shared.PhoneModels = None,
    file_format: shared.Format = None,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Find where a word or phrase is said. The first search indexes the recordings."""
    found = orature.search(
        query,
        audio,
        output,
        start=start,
        end=end,
        model=model,
        limit=limit,
        encoder=encoder,
        phone_models=phone_models,
        file_format=file_format,
        tiers=tier_choice(tier, tier_type, participant),
        jobs=jobs,
        cluster=cluster,
        force=force,
        progress=ConsoleProgress(),
    )
    recordings = len({hit.path for hit in found.hits})
    where = f" They are in {output}." if found.hits else ""
    say(f"Hits: {len(found.hits)}; recordings with hits: {recordings}.{where}", error=True)
    finish(found.problems)
