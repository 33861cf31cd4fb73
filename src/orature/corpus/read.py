"""Open whatever the user names as a corpus, or as audio."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from orature.corpus import chat, elan, kaldi, lhotse, textgrid, transcriber
from orature.corpus.drafts import with_drafts_marked
from orature.corpus.media import MediaFinder, absolute, files_under, folded, is_media
from orature.corpus.records import Corpus, Utterance
from orature.corpus.table import TABLE_SUFFIXES, read_table
from orature.corpus.tiers import ANY_TIER, Tier, TierChoice, choose, mark_overlaps
from orature.errors import OratureError
from orature.files import PathLike, read_text
from orature.model_folders import RECOGNISER_MANIFEST

Sources = PathLike | Iterable[PathLike]

_TIER_READERS = {
    ".eaf": elan.read_tiers,
    ".textgrid": textgrid.read_tiers,
    ".cha": chat.read_tiers,
    ".trs": transcriber.read_tiers,
}
TIER_SUFFIXES = tuple(_TIER_READERS)
_SIDECAR_SUFFIXES = (".lab", ".txt")
# In order of preference, for a recording that has a transcript in several forms.
_TRANSCRIPT_SUFFIXES = (*_TIER_READERS, *_SIDECAR_SUFFIXES)


def as_paths(sources: Sources) -> list[Path]:
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    return list(dict.fromkeys(absolute(Path(source)) for source in listed))


def read_corpus(sources: Sources, tiers: TierChoice = ANY_TIER) -> Corpus:
    """Transcribed utterances from folders, annotation files, tables, manifests, or audio with text.

    A file that cannot be read is listed in `problems`. It is an error if nothing can be read.
    """
    finder = MediaFinder()
    corpus = Corpus()
    tiered: dict[Path, list[Tier]] = {}
    paths = as_paths(sources)
    found: list[Path] = []
    for path in paths:
        with _noting_problems(corpus):
            found += _transcripts_in(path, finder) if path.is_dir() else [path]
    for path in dict.fromkeys(found):
        corpus.files.append(path.resolve())
        with _noting_problems(corpus):
            if reader := _TIER_READERS.get(path.suffix.lower()):
                tiered[path] = with_drafts_marked(reader(path, finder))
            else:
                corpus.extend(_read_untiered(path, finder))
    corpus.extend(Corpus(*choose(tiered, tiers)))
    if not corpus.utterances and (corpus.problems or not tiered):
        names = ", ".join(map(str, paths))
        raise OratureError("\n".join(corpus.problems) or f"{names}: no utterances. Add some.")
    corpus.utterances = mark_overlaps(list(dict.fromkeys(corpus.utterances)))
    return corpus


def read_audio(sources: Sources, tiers: TierChoice = ANY_TIER) -> Corpus:
    """What to listen to: recordings, folders of them, or the spans that a corpus lists.

    A whole recording is an utterance with no `end` and no `source`.
    """
    finder = MediaFinder()
    corpus = Corpus()
    for path in as_paths(sources):
        corpus.files.append(path.resolve())
        with _noting_problems(corpus):
            corpus.extend(_audio_in(path, tiers, finder))
    corpus.utterances = list(dict.fromkeys(corpus.utterances))
    return corpus


@contextmanager
def _noting_problems(corpus: Corpus) -> Iterator[None]:
    try:
        yield
    except (OratureError, OSError) as error:
        corpus.problems.append(str(error))


def _audio_in(path: Path, tiers: TierChoice, finder: MediaFinder) -> Corpus:
    suffix = path.suffix.lower()
    if path.is_dir():
        files = without_models(path, files_under(path))
        if path / kaldi.RECORDINGS in files:
            return kaldi.read_kaldi(path, need_text=False)
        recordings = [Utterance(file) for file in files if is_media(file)]
        if recordings and tiers == ANY_TIER:
            return Corpus(recordings)
        if not recordings and not any(map(_could_be_corpus, files)):
            raise OratureError(f"{path}: holds no recordings. Check the folder's name.")
        return read_corpus(path, tiers)
    if suffix in _TIER_READERS:
        if tiers != ANY_TIER:
            return read_corpus(path, tiers)
        return Corpus([Utterance(_recording_of(path, finder))])
    if found := _of_toolkit(path, need_text=False):
        return found
    if suffix in (*TABLE_SUFFIXES, ".txt"):
        return read_table(path, finder, need_text=False)
    return Corpus([Utterance(path)])


def _recording_of(path: Path, finder: MediaFinder) -> Path:
    if path.suffix.lower() == ".eaf":
        return elan.recording_of(path, finder)
    tiers = tiers_in([path]).get(path, ())
    return next((u.path for tier in tiers for u in tier.utterances), finder.beside(path))


def _of_toolkit(path: Path, need_text: bool) -> Corpus | None:
    if path.name == kaldi.RECORDINGS:
        return kaldi.read_kaldi(path.parent, need_text)
    return lhotse.read_lhotse(path, kind) if (kind := lhotse.kind_of(path)) else None


def _manifests(files: list[Path]) -> list[Path]:
    """Of Kaldi folders, and of Lhotse: cuts repeat supervisions, which name their recordings."""
    kinds = {path: lhotse.kind_of(path) for path in files}
    best = next((k for k in ("supervisions", "cuts", "recordings") if k in kinds.values()), None)
    return [path for path in files if path.name == kaldi.RECORDINGS or kinds[path] == best]


def _could_be_corpus(path: Path) -> bool:
    return path.suffix.lower() in (*_TIER_READERS, *TABLE_SUFFIXES) or bool(_manifests([path]))


def _read_untiered(path: Path, finder: MediaFinder) -> Corpus:
    if found := _of_toolkit(path, need_text=True):
        return found
    if is_media(path):
        beside = (
            path.with_suffix(s) for suffix in _SIDECAR_SUFFIXES for s in (suffix, suffix.upper())
        )
        if not (sidecar := next(filter(Path.is_file, beside), None)):
            raise OratureError(
                f"{path}: has no .txt or .lab beside it. Name its transcript instead."
            )
        path = sidecar
    if not _is_sidecar(path, finder):
        return read_table(path, finder, need_text=True)
    text = " ".join(read_text(path).split())
    return Corpus([Utterance(finder.beside(path), text=text, source=str(path))])


def _is_sidecar(path: Path, finder: MediaFinder) -> bool:
    suffix = path.suffix.lower()
    return suffix == ".lab" or (suffix == ".txt" and bool(finder.named(path.parent, path.stem)))


def tiers_in(files: Iterable[Path]) -> dict[Path, list[Tier]]:
    """Of each file that can be read."""
    finder, found = MediaFinder(), {}
    for path in files:
        with suppress(OratureError):
            found[path] = with_drafts_marked(_TIER_READERS[path.suffix.lower()](path, finder))
    return found


def _transcripts_in(folder: Path, finder: MediaFinder) -> list[Path]:
    if not (
        found := transcripts_among(folder, without_models(folder, files_under(folder)), finder)
    ):
        raise OratureError(
            f"{folder}: holds no transcripts. Orature reads ELAN, Praat, CHAT and Transcriber "
            "files, tables, Kaldi and Lhotse data, and "
            "recordings with a .txt or .lab file of the same name."
        )
    return found


def without_models(folder: Path, files: list[Path]) -> list[Path]:
    """A model's folder holds tables, which are no part of the corpus around it."""
    models = {file.parent for file in files if file.name == RECOGNISER_MANIFEST} - {folder}
    return [file for file in files if file.parent not in models] if models else files


def transcripts_among(
    folder: Path, files: list[Path], finder: MediaFinder | None = None
) -> list[Path]:
    """Those of a folder's files that make up its corpus."""
    if folder / kaldi.RECORDINGS in files:
        return [folder / kaldi.RECORDINGS]
    finder = finder or MediaFinder()
    best: dict[tuple[Path, str], Path] = {}
    for suffix in _TRANSCRIPT_SUFFIXES:
        for path in (path for path in files if path.suffix.lower() == suffix):
            if suffix in _TIER_READERS or _is_sidecar(path, finder):
                best.setdefault((path.parent, folded(path.stem)), path)
    only_notes = all(path.suffix.lower() == ".txt" for path in best.values())
    if (
        only_notes
        and len(best) <= sum(map(is_media, files)) / 2
        and (manifests := _manifests(files))
    ):
        if len(manifests) > 1:
            names = ", ".join(path.relative_to(folder).as_posix() for path in manifests[:10])
            raise OratureError(f"{folder}: holds several corpora ({names}). Name the ones to use.")
        return manifests
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    if best:
        if only_notes and tables and len(best) < sum(map(is_media, files)) / 2:
            raise OratureError(
                f"{folder}: holds both {tables[0].name} and a few .txt files. Name the ones to use."
            )
        return sorted(best.values())
    # Several tables are usually training and test splits, which must not be mixed unasked.
    if len(tables) > 1 and not all(_is_for_one_recording(table, finder) for table in tables):
        names = ", ".join(table.name for table in tables[:10])
        raise OratureError(f"{folder}: holds several tables ({names}). Name the ones to use.")
    return tables


def _is_for_one_recording(table: Path, finder: MediaFinder) -> bool:
    with suppress(OratureError):
        utterances = read_table(table, finder, need_text=False).utterances
        return all(table.stem.startswith(utterance.path.stem) for utterance in utterances)
    return False
