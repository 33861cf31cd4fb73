import csv

import numpy as np
import pytest
from making import Eaf, backwards, sentences_of, write_audio

import orature
from orature.corpus.usable import Stretches
from orature.encoder.listen import Listener
from orature.progress import QUIET
from orature.recognizer.material import Gatherer
from orature.selftraining.pool import gather_pool
from orature.voices.learning import learn_voices, read_examples, speech_in


def test_questions_get_no_transcript(bilingual, interview, tmp_path):
    found = orature.transcribe(bilingual, interview.audio, tmp_path / "a.tsv").transcripts[0]
    with (tmp_path / "a.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [interview.who(s) for s in found.segments] == ["asked", "Ana"] * 5
    assert [(r["language"], bool(r["text"])) for r in rows] == [
        ("other", False),
        ("main", True),
    ] * 5


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid"])
def test_their_tier_is_not_trained_on(bilingual, interview, suffix):
    orature.transcribe(
        bilingual, interview.audio, file := interview.audio.with_suffix(f".{suffix}")
    )
    assert {interview.who(u) for u in orature.read_corpus(file).utterances} == {"Ana"}
    aside = orature.read_corpus(file, orature.TierChoice(["other-language*"])).utterances
    assert [interview.who(u) for u in aside] == ["asked"] * 5


def test_self_training_leaves_them_out(bilingual, interview):
    gatherer = Gatherer(Listener(bilingual.encoder), bilingual.rules, bilingual.speller, QUIET, [])
    audio = orature.Corpus([orature.Utterance(interview.audio)])
    pool = gather_pool(audio, Stretches([]), 3600, gatherer, bilingual.voices)
    assert [interview.who(window) for window in pool.windows] == ["Ana"] * 5


def test_they_are_the_borders_between_answers(examples, interview, tmp_path):
    for topic, own in (("one", sentences_of("Ana")[:4]), ("two", sentences_of("Chelo")[:4])):
        for number, samples in enumerate(own):
            write_audio(tmp_path / "answers" / topic / f"{number}.wav", samples)
    options = orature.TopicOptions(other_language=examples)
    trained = orature.train_topics(tmp_path / "answers", tmp_path / "topics", options).model
    (found,) = orature.predict_topics(trained, interview.audio, timeline=True).transcripts
    assert [interview.who(segment) for segment in found.segments] == ["Ana"] * 5


def test_a_tier_gives_examples_and_is_no_transcript(interview):
    turns = {
        name: [
            (int(a * 1000), int(b * 1000), "text") for a, b, who in interview.turns if who == name
        ]
        for name in ("Ana", "asked")
    }
    eaf = Eaf("").tier("tx", *turns["Ana"]).tier("questions", *turns["asked"], who="Lin")
    file = eaf.write(interview.audio.with_name("Interview.EAF"))
    examples = read_examples((), file, ["questions"]).utterances
    assert [(interview.who(u), u.speaker) for u in examples] == [("asked", "Lin")] * 5
    transcript = orature.read_corpus(file, orature.TierChoice(excluded=["questions"])).utterances
    assert [interview.who(u) for u in transcript] == ["Ana"] * 5


@pytest.mark.parametrize(
    ("speech", "cause"),
    [
        (lambda: backwards(sentences_of("Ana")[:1]), "about ten"),
        (lambda: sentences_of("Ana"), "sound like"),
    ],
)
def test_examples_that_cannot_serve_are_refused(demo, tmp_path, speech, cause):
    audio = write_audio(tmp_path / "a.wav", np.concatenate(speech()))
    with pytest.raises(orature.OratureError, match=cause):
        orature.train(demo / "corpus", tmp_path / "model", other_language=audio)


def test_real_french_is_told_from_real_mboshi(model, formats):
    mboshi = orature.read_corpus(formats.parent / "mboshi" / "dev.tsv").utterances[:40]
    voice = orature.read_corpus(formats.parent / "commonvoice" / "all.tsv").utterances
    french = [u for u in voice if u.path.parent.name == "fr"][::5]
    network, listener = model.voices.network, Listener(model.encoder)
    main = speech_in(network, mboshi, listener, [], QUIET, "")
    contact = learn_voices(
        network, main[:25], orature.Corpus(french[:10]), listener, [], QUIET
    ).contact
    turns = main[25:] + speech_in(network, french[10:], listener, [], QUIET, "")
    other = contact.are_other([steps.language for _, steps in turns], range(len(turns)))
    long_enough = np.array([len(steps) >= 20 for _, steps in turns[15:]])
    assert not other[:15].any() and long_enough.sum() >= 8 and other[15:][long_enough].all()
