"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import orature

if TYPE_CHECKING:
    from orature.corpus.tiers import TierChoice

_TIERS = "Choosing ELAN and Praat tiers (repeat an option, or use *)"

Corpora = Annotated[
    list[Path], Argument(metavar="CORPUS...", help="Folders, ELAN or Praat files, or tables.")
]
Audio = Annotated[
    list[Path], Argument(metavar="AUDIO...", help="Recordings, folders of them, or a corpus.")
]
Encoder = Annotated[
    str | None, Option("--encoder", help="A Whisper or wav2vec 2.0 model, by hub name or folder.")
]
PhoneModels = Annotated[
    Path | None, Option("--phone-models", help="Phone weights that the recipe made for an encoder.")
]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder made by `orature train`.")]
NewModel = Annotated[Path, Option("--output", "-o", help="The new model's folder.")]
OwnCorpus = Annotated[
    list[Path], Option("--corpus", help="The corpus that the model was trained on.")
]
OwnDev = Annotated[
    list[Path] | None,
    Option("--dev", help="A corpus to tune on. By default, the model's own dev set."),
]
OwnText = Annotated[list[Path] | None, Option("--text", help="Text that the model was trained on.")]
Effort = Annotated[float, Option("--effort", min=0.01, max=100, help="Scales the training time.")]
Seed = Annotated[
    int, Option("--seed", min=0, max=2**32, help="The same seed gives the same result.")
]
Output = Annotated[
    Path,
    Option(
        "--output", "-o", help="A folder, for a file per recording, or one file such as out.tsv."
    ),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        help="eaf (the default), textgrid, flextext, tsv, jsonl, srt, vtt, ctm, kaldi or lhotse.",
    ),
]
WritingSystem = Annotated[
    str | None, Option("--writing-system", help="For flextext: the language's code in FLEx.")
]
OtherLanguage = Annotated[
    list[Path] | None,
    Option(
        "--other-language", metavar="AUDIO", help="About ten sentences in a language to set aside."
    ),
]
Tier = Annotated[list[str] | None, Option("--tier", help="By name.", rich_help_panel=_TIERS)]
TierType = Annotated[
    list[str] | None, Option("--tier-type", help="By linguistic type.", rich_help_panel=_TIERS)
]
Participant = Annotated[
    list[str] | None, Option("--participant", help="By participant.", rich_help_panel=_TIERS)
]
RulesFile = Annotated[
    Path | None, Option("--rules", help="Rules for markup: a file, or a model that holds them.")
]
Jobs = Annotated[int | None, Option("--jobs", min=1, help="Cores to use. All, by default.")]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to spread the work by."),
]
Force = Annotated[bool, Option("--force", help="Replace output that already exists.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def tier_choice(
    names: list[str] | None, types: list[str] | None = None, participants: list[str] | None = None
) -> "TierChoice":
    return orature.TierChoice(*(tuple(patterns or ()) for patterns in (names, types, participants)))
