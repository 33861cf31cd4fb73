"""Peak memory of training on many hours: the Mboshi corpus again and again, with few steps."""

import json
from itertools import product

from conversations import clips_of
from harness import ORATURE, measured, options, report


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--copies", type=int, default=11)
    given = parser.parse_args()
    work, corpus = given.work.resolve() / "memory", given.data / "mboshi"
    work.mkdir(parents=True, exist_ok=True)
    rows = []
    for copy, clip in product(range(given.copies), clips_of(corpus / "train.tsv")):
        if not (link := work / f"{copy}-{clip.path.name}").exists():
            link.symlink_to(clip.path)
        rows.append({"path": str(link), "text": clip.text, "speaker": clip.speaker})
    (work / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    quick = ("--dev", corpus / "dev.tsv", "--effort", 0.02, "-o", work / "model", "--force")
    cost = measured(*ORATURE, "train", work / "train.jsonl", *quick, cache=work / "cache")
    report(hours=3.75 * given.copies, **vars(cost))


if __name__ == "__main__":
    main()
