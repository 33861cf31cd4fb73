"""Picking from real lattices of Spanish calls. The oracle path stands in for the reference."""

import numpy as np
from harness import options, report, rows
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import roc_auc_score

import orature
from orature.scoring.edits import matched_positions
from orature.selftraining.criteria import CRITERIA


def main() -> None:
    args = options(__doc__).parse_args()
    folder = args.data / "fisher-spanish"
    paths = rows(folder / "paths.tsv.gz")
    args.work.mkdir(parents=True, exist_ok=True)
    dev, test = args.work / "fisher-dev.tsv", {row["id"]: row for row in paths[len(paths) // 4 :]}
    lines = (f"{row['id']}\t{row['oracle']}\n" for row in paths if row["id"] not in test)
    dev.write_text("id\ttext\n" + "".join(lines), "utf-8")

    def wer(texts: dict[str, str]) -> float:
        pairs = [
            (text.split(), test[name]["oracle"].lower().split()) for name, text in texts.items()
        ]
        return (
            100 * sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(p[1]) for p in pairs)
        )

    for names in (*CRITERIA, "risk,three-words,word-risk"):
        text = folder / "callhome-oracle.txt.gz"
        picks = orature.pick(folder / "lattices.txt.gz", text=text, dev=dev, criteria=names)
        picks = [pick for pick in picks if pick.id in test and pick.text]
        oracles = (test[pick.id]["oracle"].lower().split() for pick in picks)
        right = [matched_positions(p.text.split(), o) for p, o in zip(picks, oracles, strict=True)]
        kept = [
            ok
            for p, oks in zip(picks, right, strict=True)
            for w, ok in zip(p.picked.split(), oks, strict=False)
            if w != "<garbage>"
        ]
        report(
            criteria=names,
            words_kept=len(kept) / sum(map(len, right)),
            of_them_wrong=1 - np.mean(kept),
        )
    risks = np.concatenate([pick.word_risks for pick in picks])
    report(
        best_path_wer=wer({pick.id: test[pick.id]["best"].lower() for pick in picks}),
        least_risk_wer=wer({pick.id: pick.text for pick in picks}),
        word_risk_roc_area=roc_auc_score(np.concatenate(right), -risks),
    )


if __name__ == "__main__":
    main()
