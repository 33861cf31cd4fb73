"""Learn a corpus's speakers, and the contact language that examples give."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from orature.batch.segments import faults
from orature.corpus.read import Sources, read_audio, read_corpus
from orature.corpus.records import Corpus, Utterance
from orature.corpus.tiers import TierChoice
from orature.encoder.encoder import DEFAULT_ENCODER, Encoder
from orature.encoder.listen import Listener
from orature.errors import OratureError
from orature.progress import Progress
from orature.voices.contact import Contact
from orature.voices.model import Spoken, Voices
from orature.voices.network import STEP, VoiceNetwork

_FEWEST_SECONDS = 8
_WORTH_TELLING = 0.03
_HOPELESS = {True: 0.15, False: 0.6}


def read_examples(audio: Sources, corpus: Sources = (), tiers: Sequence[str] = ()) -> Corpus | None:
    """Recordings in the contact language, and the annotations on `tiers` of `corpus`."""
    examples = read_audio(audio)
    if tiers:
        # Not every recording has questions, so a file without the tier is no problem.
        on_tiers = read_corpus(corpus, TierChoice(tiers)).utterances
        examples.utterances += [each for each in on_tiers if each.tier]
    return examples if audio or tiers else None


def needed_network(encoder: Encoder) -> VoiceNetwork:
    if not (network := VoiceNetwork.for_encoder(encoder)):
        raise OratureError(
            f"{encoder.origin.name}: languages are told apart only with {DEFAULT_ENCODER}. "
            "Leave out --encoder or --other-language."
        )
    return network


def speech_in(
    network: VoiceNetwork,
    utterances: Sequence[Utterance],
    listener: Listener,
    problems: list[str],
    progress: Progress,
    stage: str,
) -> list[Spoken]:
    found: list[Spoken] = []
    listener = replace(listener, speech_only=True)
    for heard in listener.map(lambda w: network.steps(w.frames), utterances, progress, stage):
        problems += faults(heard, utterances)
        found += [
            (utterances[r].speaker, steps) for r, own in heard.results.items() for steps in own
        ]
    return found


def learn_voices(
    network: VoiceNetwork,
    main: Sequence[Spoken],
    examples: Corpus | None,
    listener: Listener,
    problems: list[str],
    progress: Progress,
    pure: bool = True,
) -> Voices:
    """`main` is speech in the corpus's own language or, unless `pure`, mostly so."""
    if examples is None:
        return Voices.of(network, main)
    faulty, stage = list(examples.problems), "Encoding the other language"
    other = speech_in(network, examples.utterances, listener, faulty, progress, stage)
    ours, theirs = ([steps.language for _, steps in own] for own in (main, other))
    if not main:
        raise OratureError("The corpus holds no speech. `orature check` may show why.")
    if (seconds := sum(map(len, theirs)) * STEP) < _FEWEST_SECONDS:
        cause = f"The other language's examples hold {seconds:.0f} s of speech."
        raise OratureError("\n".join([f"{cause} Give about ten sentences.", *faulty[:20]]))
    problems += faulty
    contact = Contact.of(ours, theirs)
    mistaken = contact.are_other(ours, range(len(ours)))
    if not (pure or mistaken.all()):
        contact = Contact.of([*compress(ours, ~mistaken)], theirs)
    share = np.average(mistaken, weights=[*map(len, ours)])
    if share > _HOPELESS[pure]:
        raise OratureError(
            f"The other language's examples sound like {share:.0%} of the corpus, which would be "
            "set aside too. Check that they hold no other speech, or give more of them."
        )
    if share > _WORTH_TELLING:
        progress.note(f"{share:.0%} of the corpus sounds like the other language.")
    return replace(Voices.of(network, [*main, *other]), contact=contact)
