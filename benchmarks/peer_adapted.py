"""The paper's baseline: a model adapted to each speaker by an affine transform of the frames.

Each channel gets a scale and a shift, fitted to the model's own first transcripts of that speaker.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional

import orature
from orature.acoustic.examples import CODES_PER_DEVIATION, Standardiser
from orature.acoustic.head import Head
from orature.acoustic.network import load_network, save_head
from orature.encoder.listen import Listener
from orature.selftraining.guesses import guess

PASSES, RATE = 2, 0.003


def adapted(
    folder: Path, model: orature.Model, utterances: list[orature.Utterance]
) -> orature.Model:
    network, standardiser = load_network(folder, model.decoder.units)
    network.requires_grad_(False)
    heard = Listener(model.encoder, speech_only=True).map(lambda window: window.frames, utterances)
    windows = [frames for each in heard for results in each.results.values() for frames in results]
    cases = [
        (
            torch.from_numpy(standardiser.codes(frames))[None] / CODES_PER_DEVIATION,
            torch.tensor(units),
        )
        for frames in windows
        if (units := guess(model.decoder, model.head.log_probs(frames)).units)
    ]
    log_scale, shift = (torch.zeros(len(standardiser.mean), requires_grad=True) for _ in range(2))
    optimiser = torch.optim.Adam([log_scale, shift], RATE)
    for frames, units in cases * PASSES:
        log_probs = network(frames * log_scale.exp() + shift)[0]
        optimiser.zero_grad()
        functional.ctc_loss(
            log_probs, units, (len(log_probs),), (len(units),), zero_infinity=True
        ).backward()
        optimiser.step()
    deviation = standardiser.deviation / log_scale.detach().exp().numpy()
    mean = standardiser.mean - shift.detach().numpy() * deviation
    with tempfile.TemporaryDirectory() as scratch:
        save_head(network, Standardiser(mean, deviation), Path(scratch))
        return replace(model, head=Head(Path(scratch)))
