"""The paper's Table 1 on Mandarin and Mandarin-accented English, beside Whisper."""

import random
from dataclasses import replace
from itertools import product
from pathlib import Path

import pypinyin
import regex
from harness import Clip, first_minutes, options, report, rows, samples_of, write_table, write_wav
from peer_adapted import adapted
from peer_faster_whisper import convert

import orature
from orature.acoustic.head import Head
from orature.files import read_text

MINUTES, PAIRS, SPLICES = 30, 20_000, 40
# These are given only the speech that the bilingual model was trained on.
SYSTEMS = {
    "bilingual": {"mixing": "interpolate", "asymmetric": False},
    "asymmetric": {"mixing": "interpolate"},
    "constrained": {"asymmetric": False},
}
# As in the paper, the accented model hears more. Its head joins each of these systems' language
# models, so that the new transcripts help only the acoustic model.
WITH_MORE_SPEECH = {"more-interpolate": "bilingual", "more-constrained": "constrained"}


def write_lexicon(path: Path, text: str) -> Path:
    """Each character's initial and final, in capitals to keep them apart from English letters."""
    lines = []
    for character in sorted(set(regex.findall(r"\p{Han}", text))):
        styles = pypinyin.Style.INITIALS, pypinyin.Style.FINALS
        units = " ".join(pypinyin.lazy_pinyin(character, style)[0] for style in styles).upper()
        lines += [f"{character} {units}"] if units.strip() and units.isascii() else []
    path.write_text("\n".join(lines), "utf-8")
    return path


def test_sets(data: Path, work: Path) -> dict[str, list[tuple[Path, str, str]]]:
    def clips(corpus: str, table: str) -> list[tuple[Path, str, str]]:
        return [
            (data / corpus / r["path"], r["text"], r["speaker"])
            for r in rows(data / corpus / table)
        ]

    english, mandarin = clips("english-accented", "test.tsv"), clips("mandarin", "test.tsv")
    spliced = []
    for number, parts in enumerate(random.Random(0).sample([*product(mandarin, english)], SPLICES)):
        write_wav(path := work / f"spliced-{number}.wav", (samples_of(part[0]) for part in parts))
        spliced.append((path, " ".join(part[1] for part in parts), "spliced"))
    mixed = [(path, text, f"{who}-mixed") for path, text, who in clips("mandarin", "mixed.tsv")]
    return {"english": english, "mandarin": mandarin, "mixed": mixed, "synthetic": spliced}


def by_whisper(work: Path, clips: list[Clip]) -> list[Clip]:
    """It is told Mandarin wherever a clip has some, and a prompt asks for simplified characters."""
    from faster_whisper import WhisperModel

    if not (work / "whisper").exists():
        convert(str(work / "whisper"))
    model = WhisperModel(str(work / "whisper"), "cpu", compute_type="int8")
    settings = {"beam_size": 1, "temperature": 0, "max_new_tokens": 60, "without_timestamps": True}

    def heard(path: Path, text: str) -> str:
        language, prompt = (
            ("zh", "以下是普通话。") if regex.search(r"\p{Han}", text) else ("en", None)
        )
        segments, _ = model.transcribe(
            samples_of(path), language, initial_prompt=prompt, **settings
        )
        return " ".join(segment.text for segment in segments)

    return [(path, heard(path, text)) for path, text in clips]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument(
        "systems", nargs="*", default=[*SYSTEMS, *WITH_MORE_SPEECH, "adapted", "whisper"]
    )
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve() / "mixed-mandarin"
    work.mkdir(parents=True, exist_ok=True)
    (mandarin, more_mandarin), (english, more_english) = (
        first_minutes(data / name, MINUTES) for name in ("mandarin", "english-accented")
    )
    corpus, accented = (
        write_table(work / "train.tsv", mandarin + english),
        write_table(work / "english.tsv", english),
    )
    dev = write_table(work / "dev.tsv", more_mandarin[-40:] + more_english[::12])
    lines = read_text(data / "mandarin-english" / "subtitles.tsv.gz").split("\n")[: PAIRS + 1]
    (parallel := work / "parallel.tsv").write_text("\n".join(lines), "utf-8")
    lexicon = write_lexicon(work / "lexicon.txt", read_text(corpus) + read_text(parallel))
    if not (plain := work / "plain").exists():
        orature.train(corpus, plain, dev=dev, lexicon=lexicon)

    sets = test_sets(data, work)
    every = [clip for clips in sets.values() for clip in clips]
    audio = write_table(work / "test.tsv", (clip[:2] for clip in every))
    for name in args.systems:
        heard = work / f"{name}.tsv"
        if name in SYSTEMS and not heard.exists():
            orature.mix(
                plain,
                corpus,
                work / name,
                parallel=parallel,
                embedded_speech=accented,
                force=True,
                **SYSTEMS[name],
            )
            orature.transcribe(work / name, audio, heard)
        elif name in WITH_MORE_SPEECH and not heard.exists():
            if not (work / "more").exists():
                more = write_table(
                    work / "more.tsv", first_minutes(data / "english-accented", 2 * MINUTES)[0]
                )
                orature.mix(
                    plain, corpus, work / "more", embedded_speech=more, mixing="interpolate"
                )
            model, head = orature.Model.load(work / WITH_MORE_SPEECH[name]), Head(work / "more")
            orature.transcribe(replace(model, head=head), audio, heard)
        elif name == "whisper" and not heard.exists():
            write_table(heard, by_whisper(work, [clip[:2] for clip in every]))
        elif not heard.exists():
            model, found = orature.Model.load(work / "bilingual"), []
            for speaker in dict.fromkeys(clip[2] for clip in every):
                own = write_table(work / "speaker.tsv", (c[:2] for c in every if c[2] == speaker))
                special = adapted(work / "bilingual", model, orature.read_corpus(own).utterances)
                found += [(t.path, t.text) for t in orature.transcribe(special, own).transcripts]
            write_table(heard, found)
        figures = {}
        for part, clips in sets.items():
            truth = write_table(work / "reference.tsv", (clip[:2] for clip in clips))
            score = orature.score(truth, heard, against=work / "bilingual.tsv")
            figures[part] = round(score.mer, 1), round(score.against.p_values["mer"], 3)
        report(system=name, **figures)


if __name__ == "__main__":
    main()
