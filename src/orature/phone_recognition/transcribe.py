"""Write down the phones of recordings in any language."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from orature.batch.run import Archive, Results, run_batch
from orature.batch.segments import transcripts, window_by_window
from orature.corpus.read import Sources, read_audio
from orature.corpus.records import PHONES, Segment, Transcript, Utterance
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.encoder.frames import Frames
from orature.encoder.listen import Encoded, Listener
from orature.errors import OratureError
from orature.files import PathLike, identity, refuse_existing, write_text
from orature.output.page import check_page
from orature.phone_recognition.chart_page import chart_page
from orature.phone_recognition.clusters import Clusters, Pairs, pairs_in
from orature.phone_recognition.inventory import Inventory
from orature.phone_recognition.models import PhoneModels
from orature.phone_recognition.pairing import ForeignReader, PairReader
from orature.phone_recognition.reading import Phone, Reader, as_segment
from orature.phonetics.alphabets import ALPHABETS
from orature.phonetics.ipa import base_letters
from orature.progress import QUIET, Progress

UNITS = ("ipa", *ALPHABETS, "clusters")

Read = Callable[[Frames], list[Phone]]


def phones(
    audio: Sources,
    output: PathLike | None = None,
    *,
    units: str | None = None,
    inventory: PathLike | None = None,
    clusters: PathLike | None = None,
    save_clusters: PathLike | None = None,
    chart: PathLike | None = None,
    encoder: PathLike | None = None,
    phone_models: PathLike | None = None,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    jobs: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Results:
    """Find timed phones, which are the `words` of each segment.

    `output` and `cluster` are as for `transcribe`.
    `units` is `ipa` (the default), `english`, `mandarin` or `clusters`. Clusters are found in the
    audio itself, unless `clusters` names a file that `save_clusters` wrote. `inventory` is a file
    of the only phones to write. `chart` names a web page to write, with counts and examples.
    """
    units = _checked_units(units, bool(clusters or save_clusters))
    own = Inventory.read(Path(inventory)) if inventory else None
    known = Clusters.load(Path(clusters)) if clusters else None
    if chart:
        check_page(chart, force)
    if save_clusters:
        _check_clusters_file(Path(save_clusters), force)
    corpus = read_audio(audio, tiers)
    models = PhoneModels(phone_models)
    listener = Listener(models.encoder(encoder, progress), jobs, speech_only=True)

    def found_clusters() -> Clusters | None:
        found = known or find_clusters(models, listener, everything, progress)
        if save_clusters:
            found.save(Path(save_clusters))
        return found

    # Clusters come from all the audio together, so a cluster's workers must be given them.
    everything = corpus.utterances if units == "clusters" else []
    ready = found_clusters() if cluster and everything else None

    def job(utterances: Sequence[Utterance]) -> Iterator[Transcript | str]:
        if not utterances:
            return
        read = reader(models, units, own, ready or (found_clusters() if everything else None))

        def recognise(window: Encoded) -> Segment:
            return as_segment(read(window.frames), window)

        yield from transcripts(
            listener, recognise, window_by_window, progress, "Finding phones", utterances, PHONES
        )

    files = (
        identity(Path(file))
        for file in (inventory, clusters, *(u.path for u in everything))
        if file
    )
    archive = Archive((models.fingerprint, units, *files), jobs, cluster, progress)
    results = run_batch(job, corpus, output, file_format, force, archive=archive)
    if chart and results.transcripts:
        in_ipa = {} if own else ALPHABETS.get(units, {})
        write_text(Path(chart), chart_page(results.transcripts, in_ipa))
    return results


def _checked_units(units: str | None, has_clusters: bool) -> str:
    units = (units or ("clusters" if has_clusters else "ipa")).lower()
    if units not in UNITS:
        raise OratureError(f"--units {units}: no such units. Use {', '.join(UNITS)}.")
    if has_clusters and units != "clusters":
        raise OratureError(f"--units {units} uses no clusters. Write --units clusters.")
    return units


def _check_clusters_file(path: Path, force: bool) -> None:
    refuse_existing(path, force)
    if path.exists():
        Clusters.load(path)  # Even --force replaces nothing but clusters.


def find_clusters(
    models: PhoneModels, listener: Listener, utterances: Sequence[Utterance], progress: Progress
) -> Clusters:
    pair_reader, pairs, errors = PairReader(models), Pairs(), []

    def count(window: Encoded) -> Pairs:
        return pairs_in(pair_reader.read(window.frames))

    for heard in listener.map(count, utterances, progress, "Finding clusters"):
        errors += [heard.error] if heard.error else []
        for counts in (counts for windows in heard.results.values() for counts in windows):
            pairs.update(counts)
    if errors and not pairs:
        raise OratureError("\n".join(errors))
    return Clusters.of(pairs)


def reader(
    models: PhoneModels,
    units: str = "ipa",
    inventory: Inventory | None = None,
    clusters: Clusters | None = None,
) -> Read:
    """A function from frames to phones. Any thread may call it."""
    read: Read
    if clusters:
        pair_reader = PairReader(models)

        def read(frames: Frames) -> list[Phone]:
            return clusters.rewritten(pair_reader.read(frames))

    elif units in ALPHABETS:
        foreign = ForeignReader(models, units)
        read = foreign.read_ipa if inventory else foreign.read
    else:
        recogniser = models.recogniser(units)
        symbols = recogniser.units[2:]
        symbols = list(map(inventory.part_for, symbols)) if inventory else symbols
        read = Reader(recogniser, list(map(base_letters, symbols)), symbols).read
    return (lambda frames: inventory.fitted(read(frames))) if inventory else read
