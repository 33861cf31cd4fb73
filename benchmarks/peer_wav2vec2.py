"""wav2vec 2.0 fine-tuned with Transformers, as Elpis does it, for a given time.

    peer_wav2vec2.py CORPUS_FOLDER OUT.tsv SECONDS

The convolutional front is frozen, the output layer is new, and decoding is greedy.
"""

import random
import sys
import time
from itertools import cycle, groupby
from pathlib import Path

import torch
from harness import samples_of, write_table
from transformers import Wav2Vec2ForCTC

import orature

# Few steps fit in the time, so batches are small and the new layer learns faster than the rest.
CLIPS_PER_STEP = 4
RATE, OUTPUT_RATE = 1e-4, 3e-3


def heard(path: Path) -> torch.Tensor:
    samples = torch.from_numpy(samples_of(path))
    return ((samples - samples.mean()) / (samples.std() + 1e-7))[None]


def main(corpus: Path, output: Path, seconds: float) -> None:
    rules = orature.Rules()
    clips = orature.read_corpus(corpus / "train.tsv").utterances
    texts = {clip.path: rules.apply(clip.text).text for clip in clips}
    letters = ["", *sorted(set("".join(texts.values())))]
    torch.manual_seed(0)
    model = Wav2Vec2ForCTC.from_pretrained(
        "facebook/wav2vec2-base-960h",
        vocab_size=len(letters),
        ignore_mismatched_sizes=True,
        ctc_loss_reduction="mean",
        ctc_zero_infinity=True,
        # This checkpoint has no vector for masked frames, and so short a run cannot overfit.
        apply_spec_augment=False,
    ).train()
    model.freeze_feature_encoder()
    groups = [{"params": part.parameters()} for part in (model.wav2vec2, model.lm_head)]
    optimiser = torch.optim.AdamW(groups, fused=True)

    random.Random(0).shuffle(clips)
    began = time.monotonic()
    for seen, clip in enumerate(cycle(clips), 1):
        labels = torch.tensor([[letters.index(letter) for letter in texts[clip.path]]])
        loss = model(heard(clip.path), labels=labels).loss
        loss.backward()
        if seen % CLIPS_PER_STEP:
            continue
        if (done := (time.monotonic() - began) / seconds) >= 1:
            break
        for group, rate in zip(optimiser.param_groups, (RATE, OUTPUT_RATE), strict=True):
            group["lr"] = rate * min(done / 0.1, 1, (1 - done) / 0.4)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    print(f"wav2vec 2.0 saw {seen} clips; last loss {loss.item():.2f}", file=sys.stderr)

    model.eval()
    rows = []
    with torch.no_grad():
        for clip in orature.read_corpus(corpus / "test.tsv").utterances:
            best = model(heard(clip.path)).logits[0].argmax(1).tolist()
            rows.append((clip.path, "".join(letters[index] for index, _ in groupby(best))))
    write_table(output, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
