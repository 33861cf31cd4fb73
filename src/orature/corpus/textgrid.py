"""Read Praat TextGrid files."""

from pathlib import Path

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from orature.corpus.media import MediaFinder
from orature.corpus.records import Utterance
from orature.corpus.tiers import Tier
from orature.errors import OratureError
from orature.files import read_text


def read_tiers(path: Path, finder: MediaFinder) -> list[Tier]:
    """Every interval tier. The recording is the one of the same name beside the file."""
    media = finder.beside(path)
    try:
        content = read_text(path)
        if "TextGrid" not in content[:200]:
            raise ValueError("no TextGrid header")
        return [
            Tier(
                tier["name"],
                [
                    Utterance(
                        media,
                        max(0.0, float(start)),
                        float(end),
                        " ".join(label.split()),
                        source=f"{path}, tier {tier['name']} at {float(start):.2f} s",
                    )
                    for start, end, label in tier["entries"]
                    if label.strip()
                ],
            )
            for tier in parseTextgridStr(content.rstrip() + "\n")["tiers"]
            if tier["class"] == "IntervalTier"
        ]
    except (PraatioException, ValueError, LookupError) as error:
        raise OratureError(
            f"{path}: not a sound TextGrid ({error}). In Praat, use “Save as text file”."
        ) from error
