"""Training time, error rates and the quality of confidences on a corpus, beside trained peers."""

from pathlib import Path

import numpy as np
from harness import measured, options, peer, report, trained
from sklearn.metrics import roc_auc_score

import orature
from orature.scoring.edits import matched_positions

BINS = 10


def confidence_quality(test: Path, transcripts: list[orature.Transcript]) -> dict[str, float]:
    """The ROC area for telling right words from wrong, and the expected calibration error."""
    rules = orature.Rules()
    truth = {u.path: rules.apply(u.text).words for u in orature.read_corpus(test).utterances}
    chances, right = [], []
    for transcript in transcripts:
        words = [word for segment in transcript.segments for word in segment.words]
        chances += [word.confidence for word in words]
        # Word by word, since the rules drop one that looks like markup.
        heard = [rules.apply(word.text).text for word in words]
        right += matched_positions(heard, truth[transcript.path])
    bins = np.minimum(np.multiply(chances, BINS).astype(int), BINS - 1)
    gaps = np.bincount(bins, np.subtract(chances, right))
    area, error = roc_auc_score(right, chances), np.abs(gaps).sum() / len(right)
    return {"roc_area": round(area, 3), "calibration_error": round(error, 3)}


def errors(score: orature.Score) -> dict[str, object]:
    intervals = {name: np.round(score.intervals[name], 1).tolist() for name in ("cer", "wer")}
    return {"cer": round(score.cer, 2), "wer": round(score.wer, 2), "intervals": intervals}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("corpus", help="mboshi, killkan, swahili or hokkien")
    parser.add_argument("--kaldi", type=Path, help="Montreal Forced Aligner's conda environment")
    parser.add_argument("--wav2vec2", action="store_true", help="fine-tune it for equal time")
    args = parser.parse_args()
    corpus, work = args.data.resolve() / args.corpus, args.work.resolve() / args.corpus
    test, ours = corpus / "test.tsv", work / "orature.tsv"

    model, cost = trained(args.data, args.corpus, args.work)
    transcripts = orature.transcribe(model, test, ours, force=True).transcripts
    score = orature.score(test, ours)
    report(system="orature", **vars(cost), **errors(score), **confidence_quality(test, transcripts))

    peers = {"kaldi": args.kaldi, "wav2vec2": args.wav2vec2 and cost.seconds}
    for name, setting in peers.items():
        if setting:
            theirs = work / f"{name}.tsv"
            their_cost = measured(*peer(name), corpus, theirs, setting)
            their_score = orature.score(test, theirs, against=ours)
            ratio, p = round(score.cer / their_score.cer, 2), their_score.against.p_values["cer"]
            report(system=name, **vars(their_cost), **errors(their_score), our_share=ratio, p=p)


if __name__ == "__main__":
    main()
