"""Choose the speech that is most worth a person's time."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from orature.batch.run import Results, run_batch
from orature.corpus.media import files_under
from orature.corpus.read import TIER_SUFFIXES, Sources, read_audio, read_corpus
from orature.corpus.records import DRAFTS, Seconds, Segment, Transcript, Utterance
from orature.corpus.table import TABLE_SUFFIXES
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.corpus.usable import Stretches
from orature.errors import OratureError
from orature.files import PathLike
from orature.model_folders import DEV_FILE
from orature.output.destination import is_editable
from orature.progress import QUIET, Progress
from orature.recognizer.model import Model
from orature.recognizer.transcribe import transcriber

_PIECE = 5
# Each further example of a word or a piece teaches this share of what the one before did.
_REPEAT_WORTH = 0.3


def review(
    model: PathLike,
    audio: Sources,
    output: PathLike | None = None,
    *,
    minutes: float,
    corpus: Sources = (),
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Results:
    """Draft transcripts of the `minutes` of `audio` whose correction would teach the model most.

    Speech that is in `corpus`, or in the model's dev set, is passed over. Drafts are
    marked, and `train` takes one only once it has been changed or approved.
    """
    if not minutes > 0:
        raise OratureError(f"{minutes} minutes cannot be reviewed. Give more than 0.")
    if output is not None:
        if not is_editable(output, file_format):
            raise OratureError(f"{output}: drafts need eaf, textgrid, tsv or jsonl. Choose one.")
        _refuse_earlier_work(Path(output), force)
    transcribe = transcriber(Model.load(model), jobs, progress)
    dev = Path(model, DEV_FILE)
    known = read_corpus(dev).utterances if dev.exists() else []
    recordings = read_audio(audio)
    if draft := next((u for u in recordings.utterances if u.unchecked), None):
        raise OratureError(f"{draft.source}: is a draft, given as audio. Put --corpus before it.")
    if corpus:
        transcribed = read_corpus(corpus, tiers)
        known += [u for u in transcribed.utterances if u.text or u.unchecked]
        recordings.problems += transcribed.problems
        recordings.files += transcribed.files
    done = Stretches(known)

    def job(utterances: Sequence[Utterance]) -> Iterator[Transcript | str]:
        found: list[tuple[Path, Segment]] = []
        for outcome in transcribe(utterances):
            if isinstance(outcome, str):
                yield outcome
                continue
            new = (s for s in outcome.segments if not done.hold(outcome.path, s.start, s.end))
            found += [(outcome.path, segment) for segment in new if segment.words]
        chosen: dict[Path, list[Segment]] = {}
        for row in sorted(most_instructive([segment for _, segment in found], minutes * 60)):
            chosen.setdefault(found[row][0], []).append(found[row][1])
        yield from (Transcript(path, tuple(segments), DRAFTS) for path, segments in chosen.items())

    return run_batch(job, recordings, output, file_format, force)


def _refuse_earlier_work(output: Path, force: bool) -> None:
    """Drafts are where people type, so `force` replaces only those that nobody has touched."""
    files = files_under(output) if output.is_dir() else [output] * output.exists()
    drafts = [file for file in files if file.suffix.lower() in (*TIER_SUFFIXES, *TABLE_SUFFIXES)]
    if drafts and not (force and all(u.unchecked for u in read_corpus(drafts).utterances)):
        raise OratureError(
            f"{output}: holds transcripts already. Give each round of review a new name, and the "
            "earlier ones to --corpus."
        )


def most_instructive(segments: Sequence[Segment], seconds: Seconds) -> list[int]:
    """Greedily, the segments whose words and pieces of words are most in doubt in all the others.

    So a new word counts for as often as it recurs, and noise, which does not recur, for nothing.
    """
    doubts = [_doubts(segment) for segment in segments]
    demand: dict[str, float] = defaultdict(float)
    for own in doubts:
        for piece, doubt in own.items():
            demand[piece] += doubt
    taken: Counter[str] = Counter()

    def length(row: int) -> Seconds:
        return segments[row].end - segments[row].start

    def cost(row: int) -> float:
        worths = (
            (demand[p] - own) ** 0.5 * _REPEAT_WORTH ** taken[p] for p, own in doubts[row].items()
        )
        return -float(sum(worths)) / length(row)

    # Worth only falls as others are taken, so a stale value is a bound, and few need renewing.
    queue = sorted((cost(row), row) for row in range(len(segments)))
    chosen: list[int] = []
    while queue:
        _, row = heapq.heappop(queue)
        if length(row) > seconds:
            continue
        if queue and (now := cost(row)) > queue[0][0]:
            heapq.heappush(queue, (now, row))
            continue
        chosen.append(row)
        seconds -= length(row)
        taken.update(doubts[row].keys())
    return chosen


def _doubts(segment: Segment) -> dict[str, float]:
    doubts = {}
    for word in segment.words:
        text = f" {word.text} "
        for piece in (text, *(text[at : at + _PIECE] for at in range(len(text) - _PIECE + 1))):
            doubts[piece] = 1 - (word.confidence or 0)
    return doubts
