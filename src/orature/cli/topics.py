"""The `topics` commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import orature
from orature.cli import options as shared
from orature.cli.console import ConsoleProgress, conclude, finish, say
from orature.cli.options import tier_choice
from orature.cli.reports import speakers_remark, topic_score_lines

app = typer.Typer(no_args_is_help=True, help="Learn topics and keywords with no transcripts.")

_HOW = "How to learn"

Labelled = Annotated[
    list[Path],
    Argument(metavar="CORPUS...", help="A table, a folder of topic folders, or ELAN files."),
]
Model = Annotated[Path, Argument(metavar="MODEL", help="A folder made by `orature topics train`.")]
Marks = Annotated[
    str | None, Option("--marks", help="Whether a tier's annotations are questions or answers.")
]
Input = Annotated[
    str | None,
    Option(
        "--input", help="encoder (default), ipa, english, clusters or mfcc.", rich_help_panel=_HOW
    ),
]
Method = Annotated[
    str | None,
    Option(
        "--method", help="detectors, ngrams, cnn or svm. The best by default.", rich_help_panel=_HOW
    ),
]
Alpha = Annotated[
    float | None,
    Option("--alpha", help="The topic's share of the CNN's loss.", rich_help_panel=_HOW),
]
Source = Annotated[
    Path | None,
    Option("--source", help="A corpus to train the CNN on first.", rich_help_panel=_HOW),
]
Transfer = Annotated[
    bool, Option(help="Begin the CNN from English, or from --source.", rich_help_panel=_HOW)
]
Seed = Annotated[int, Option("--seed", min=0, max=2**32 - 1, rich_help_panel=_HOW)]


@app.command()
def train(
    corpus: Labelled,
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    marks: Marks = None,
    other_language: shared.OtherLanguage = None,
    input_name: Input = None,
    method: Method = None,
    alpha: Alpha = None,
    source: Source = None,
    transfer: Transfer = True,
    seed: Seed = 0,
    encoder: shared.Encoder = None,
    phone_models: shared.PhoneModels = None,
    jobs: shared.Jobs = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Learn topics and their keywords from answers that are labelled only by topic."""
    result = orature.train_topics(
        corpus,
        output,
        orature.TopicOptions(
            input_name,
            method,
            alpha,
            source,
            transfer,
            encoder,
            phone_models,
            seed,
            other_language or (),
        ),
        tiers=tier_choice(tier, tier_type, participant),
        marks=marks,
        jobs=jobs,
        force=force,
        progress=ConsoleProgress(),
    )
    say(f"Saved {output}: {len(result.topics)} topics, from {result.answers} answers.")
    say(f"Held-out accuracy: {result.accuracy:.0f}%. {speakers_remark(result.speakers_apart)}")
    finish(result.problems)


@app.command()
def predict(
    model: Model,
    audio: shared.Audio,
    output: shared.Output,
    timeline: Annotated[
        bool, Option("--timeline", help="In a table, a row for each topic of a long recording.")
    ] = False,
    file_format: shared.Format = None,
    jobs: shared.Jobs = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Tag recordings with ranked topics, and with the keywords heard in them."""
    results = orature.predict_topics(
        model,
        audio,
        output,
        timeline=timeline,
        file_format=file_format,
        tiers=tier_choice(tier, tier_type, participant),
        jobs=jobs,
        cluster=cluster,
        force=force,
        progress=ConsoleProgress(),
    )
    conclude(results, output)


@app.command()
def keywords(
    model: Model,
    output: Annotated[
        Path, Option("--output", "-o", help="A .tsv file, an .html file, or a folder for both.")
    ],
    force: shared.Force = False,
) -> None:
    """List each topic's keywords in IPA, with occurrences to listen to."""
    found = orature.topic_keywords(model, output, force=force)
    say(f"Wrote {output}. Keywords: {len(found)}.", error=True)


@app.command()
def evaluate(
    paths: Annotated[
        list[Path],
        Argument(metavar="[MODEL] CORPUS...", help="With no model, the corpus is cross-validated."),
    ],
    folds: Annotated[int, Option(min=2, max=100, help="For cross-validation.")] = 5,
    as_json: shared.Json = False,
    marks: Marks = None,
    other_language: shared.OtherLanguage = None,
    input_name: Input = None,
    method: Method = None,
    alpha: Alpha = None,
    source: Source = None,
    transfer: Transfer = True,
    seed: Seed = 0,
    encoder: shared.Encoder = None,
    phone_models: shared.PhoneModels = None,
    jobs: shared.Jobs = None,
    tier: shared.Tier = None,
    tier_type: shared.TierType = None,
    participant: shared.Participant = None,
) -> None:
    """Measure accuracy, keyword F1 and confusions, on a test set or by cross-validation."""
    has_model = orature.TopicModel.is_in(paths[0])
    if has_model and len(paths) == 1:
        raise orature.OratureError(f"{paths[0]}: is a model. Name a labelled corpus after it.")
    result = orature.evaluate_topics(
        paths[has_model:],
        paths[0] if has_model else None,
        orature.TopicOptions(
            input_name,
            method,
            alpha,
            source,
            transfer,
            encoder,
            phone_models,
            seed,
            other_language or (),
        ),
        folds=folds,
        tiers=tier_choice(tier, tier_type, participant),
        marks=marks,
        jobs=jobs,
        progress=ConsoleProgress(),
    )
    say(json.dumps(asdict(result)) if as_json else "\n".join(topic_score_lines(result)))
    finish(result.problems)
