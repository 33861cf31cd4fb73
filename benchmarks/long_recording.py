"""A corpus's test clips joined into one recording, and ten times that: error, time and memory."""

import numpy as np
from harness import ORATURE, measured, options, report, samples_of, trained, write_table, write_wav

import orature
from orature.audio.stream import SAMPLE_RATE

PAUSE = np.zeros(int(0.3 * SAMPLE_RATE), np.float32)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--corpus", default="mboshi")
    parser.add_argument("--split", default="test")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    args = parser.parse_args()
    model, _ = trained(args.data, args.corpus, args.work)
    work, table = model.parent.resolve(), args.data / args.corpus / f"{args.split}.tsv"
    audio, truth, heard = work / "joined.wav", work / "joined.tsv", work / "joined-heard.tsv"

    def run(name: str, source: object, reference: object, **more: object) -> None:
        cost = measured(*ORATURE, "transcribe", model, source, "-o", heard, "--force")
        score = orature.score(reference, heard)
        report(input=name, **more, **vars(cost), cer=round(score.cer, 2), wer=round(score.wer, 2))

    run("clips", table, table)
    clips = orature.read_corpus(table).utterances
    for copies in args.copies:
        parts = (part for clip in clips * copies for part in (samples_of(clip.path), PAUSE))
        minutes = round(write_wav(audio, parts) / 60)
        write_table(truth, [(audio, " ".join(clip.text for clip in clips * copies))])
        run(f"joined × {copies}", audio, truth, minutes=minutes)
    audio.unlink()


if __name__ == "__main__":
    main()
