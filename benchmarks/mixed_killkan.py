"""`mix` against plain `train` on Kichwa that switches to Spanish."""

import random
from itertools import accumulate
from pathlib import Path

from harness import ORATURE, measured, options, report, rows, trained

import orature

COLUMNS = ("path", "text", "translation", "word_languages")
SYSTEMS = {
    "interpolate": {"mixing": "interpolate", "asymmetric": False},
    "asymmetric-interpolate": {"mixing": "interpolate"},
    "anywhere": {"mixing": "anywhere"},
    "mix": {},
}


def is_mixed(row: dict[str, str]) -> bool:
    return "/ES" in row["word_languages"] or "/MIXED" in row["word_languages"]


def write(path: Path, folder: Path, listed: list[dict[str, str]]) -> Path:
    cells = (
        [str(folder / row["path"]), *(row.get(name, "") for name in COLUMNS[1:])] for row in listed
    )
    path.write_text("".join("\t".join(line) + "\n" for line in (COLUMNS, *cells)), "utf-8")
    return path


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("amount", choices=["scarce", "full"])
    parser.add_argument("systems", nargs="*", default=["mix"], help=", ".join(SYSTEMS))
    parser.add_argument("--split", default="test")
    args = parser.parse_args()
    data, work = args.data.resolve(), args.work.resolve() / f"mixed-{args.amount}"
    work.mkdir(parents=True, exist_ok=True)
    killkan, listed = data / "killkan", rows(data / "killkan" / "train.tsv")
    voices = [row for row in rows(data / "commonvoice" / "all.tsv") if row["language"] == "es"]
    spanish = write(work / "spanish.tsv", data / "commonvoice", voices)
    text = work / "spanish.txt"
    text.write_text(
        "\n".join(row["es"] for row in rows(data / "spanish-english" / "tatoeba.tsv.gz")), "utf-8"
    )
    if args.amount == "full":
        corpus, plain = killkan / "train.tsv", trained(data, "killkan", args.work)[0]
    else:
        mixed = [row for row in listed if is_mixed(row)]
        random.Random(0).shuffle(mixed)
        count = sum(end <= 600 for end in accumulate(float(row["seconds"]) for row in mixed))
        listed = [row for row in listed if not is_mixed(row)] + mixed[:count]
        corpus, plain = write(work / "train.tsv", killkan, listed), work / "plain"
        translations = work / "translations.txt"
        translations.write_text("\n".join(row["translation"] for row in listed), "utf-8")
        if not plain.exists():
            orature.train(
                [corpus, spanish], plain, dev=killkan / "dev.tsv", text=[text, translations]
            )

    test = killkan / f"{args.split}.tsv"
    parts = {
        name: write(
            work / f"{name}.tsv", killkan, [row for row in rows(test) if is_mixed(row) == wanted]
        )
        for name, wanted in (("mixed", True), ("kichwa", False))
    }
    models = {"plain": plain} | {name: work / name for name in args.systems}
    for name, model in models.items():
        if not model.exists():
            orature.mix(
                plain, corpus, model, embedded_speech=spanish, embedded_text=text, **SYSTEMS[name]
            )
        heard, baseline = (work / f"{each}-{args.split}.tsv" for each in (name, "plain"))
        figures = {}
        if not heard.exists():
            figures["seconds"] = measured(*ORATURE, "transcribe", model, test, "-o", heard).seconds
        for part, table in parts.items():
            score = orature.score(table, heard, against=baseline)
            figures[part] = {"wer": score.wer, "cer": score.cer, "p": score.against.p_values["wer"]}
        report(system=name, **figures, **vars(orature.score(test, heard).languages))


if __name__ == "__main__":
    main()
