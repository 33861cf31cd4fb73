"""Write Kaldi data folders and Lhotse manifests."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import regex

from orature.audio.stream import SAMPLE_RATE, Properties, duration, properties, read_blocks
from orature.corpus.kaldi import RECORDINGS, decoding
from orature.corpus.records import Segment, Transcript
from orature.errors import OratureError
from orature.output.layout import distinct_names

_KALDI_FILES = (RECORDINGS, "segments", "text", "utt2spk", "spk2utt", "reco2dur")
_LHOTSE_FILES = ("recordings.jsonl.gz", "supervisions.jsonl.gz")

_PLAIN_WAV = Properties("wav", "pcm_s16le", SAMPLE_RATE, 1)
_SAFE_PATH = regex.compile(r"[^\s|]*[^\s|\d]")


def kaldi(transcripts: Sequence[Transcript]) -> dict[str, bytes]:
    """Kaldi reads only plain WAV at one rate, so other recordings are piped through FFmpeg."""
    files: dict[str, dict[str, str]] = {name: {} for name in _KALDI_FILES}
    speakers = _ids(
        segment.speaker for transcript in transcripts for segment in transcript.segments
    )
    for recording, transcript, utterances in _numbered(transcripts):
        path, seconds = transcript.path, duration(transcript.path)
        plain = properties(path) == _PLAIN_WAV and _SAFE_PATH.fullmatch(path.as_posix())
        files[RECORDINGS][recording] = path.as_posix() if plain else f"{decoding(path)} |"
        files["reco2dur"][recording] = f"{seconds:.3f}"
        for key, segment in utterances:
            # With the speaker in front, and a sign that sorts first, both orders agree.
            key = f"{speakers[segment.speaker]}-{key}" if segment.speaker else key
            files["segments"][key] = (
                f"{recording} {segment.start:.3f} {min(segment.end, seconds):.3f}"
            )
            files["text"][key] = " ".join(segment.text.split())
            files["utt2spk"][key] = speakers[segment.speaker] if segment.speaker else key
    spoken: dict[str, list[str]] = {}
    for key, speaker in sorted(files["utt2spk"].items()):
        spoken.setdefault(speaker, []).append(key)
    files["spk2utt"] = {speaker: " ".join(keys) for speaker, keys in spoken.items()}
    return {
        name: "".join(f"{key} {value}\n" for key, value in sorted(entries.items())).encode()
        for name, entries in files.items()
    }


def lhotse(transcripts: Sequence[Transcript]) -> dict[str, bytes]:
    recordings, supervisions = [], []
    for recording, transcript, utterances in _numbered(transcripts):
        path, facts = transcript.path, properties(transcript.path)
        source = {"type": "file", "source": str(path)}
        if facts.container in ("wav", "flac"):
            samples = round(duration(path) * facts.rate)
        else:
            # Decoders disagree on the rate and the length of other formats.
            facts, samples = _PLAIN_WAV, sum(map(len, read_blocks(path)))
            source = {"type": "command", "source": decoding(path)}
        channels = [*range(facts.channels)]
        recordings.append(
            {
                "id": recording,
                "sources": [source | {"channels": channels}],
                "sampling_rate": facts.rate,
                "num_samples": samples,
                "duration": samples / facts.rate,
                "channel_ids": channels,
            }
        )
        supervisions += [
            {
                "id": key,
                "recording_id": recording,
                "start": segment.start,
                "duration": round(min(segment.end, samples / facts.rate) - segment.start, 6),
                "channel": channels if facts.channels > 1 else 0,
                "text": segment.text,
                **({"speaker": segment.speaker} if segment.speaker else {}),
            }
            for key, segment in utterances
        ]
    lines = ("".join(json.dumps(each) + "\n" for each in own) for own in (recordings, supervisions))
    return {
        n: gzip.compress(text.encode(), mtime=0)
        for n, text in zip(_LHOTSE_FILES, lines, strict=True)
    }


def _numbered(
    transcripts: Sequence[Transcript],
) -> Iterator[tuple[str, Transcript, list[tuple[str, Segment]]]]:
    if not any(transcript.text for transcript in transcripts):
        raise OratureError("No utterance has any text, so there is nothing to export.")
    names: dict[Path, Path] = distinct_names([transcript.path for transcript in transcripts])
    ids = _ids(name.as_posix() for name in names.values())
    for transcript in transcripts:
        recording = ids[names[transcript.path].as_posix()]
        if said := [segment for segment in transcript.segments if segment.text]:
            yield recording, transcript, [(f"{recording}-{n:05}", s) for n, s in enumerate(said)]


def _ids(names: Iterable[str]) -> dict[str, str]:
    """Letters, digits and underscores, and different for each name."""
    uses, ids = Counter[str](), {}
    for name in sorted(set(names)):
        plain = regex.sub(r"[^\w]", "_", name)
        uses[plain] += 1
        ids[name] = plain if uses[plain] == 1 else f"{plain}.{uses[plain]}"
    return ids
