"""Error from the first minutes of a corpus, with and without the warm start."""

from harness import ORATURE, first_minutes, measured, options, report, write_table

import orature


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--minutes", type=float, default=20)
    settings = parser.parse_args()
    folder, work = settings.data.resolve() / settings.corpus, settings.work / "warm-start"
    work.mkdir(parents=True, exist_ok=True)
    table = write_table(work / "train.tsv", first_minutes(folder, settings.minutes)[0])
    for start in ("--warm-start", "--no-warm-start"):
        model, heard = work / start.strip("-"), work / "heard.tsv"
        command = "train", table, "--dev", folder / "dev.tsv", "-o", model, start, "--force"
        cost = measured(*ORATURE, *command)
        orature.transcribe(model, folder / "test.tsv", heard, force=True)
        score = orature.score(folder / "test.tsv", heard)
        report(start=start, cer=score.cer, wer=score.wer, intervals=score.intervals, **vars(cost))


if __name__ == "__main__":
    main()
