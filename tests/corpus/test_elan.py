import pytest
from making import Eaf

from orature import OratureError, TierChoice, read_corpus


def rows(source, **choice):
    utterances = read_corpus(source, TierChoice(**choice)).utterances
    return [(u.start, u.end, u.text) for u in utterances]


@pytest.fixture
def interview(tmp_path):
    eaf = Eaf().tier("ref@A", (0, 2000, "talk.001"), (3000, 5000, "talk.002"), kind="ref", who="A")
    eaf.tier("tx@A", ("a1", "", "wa adi"), ("a2", "", "la kala"), kind="tx", who="A")
    eaf.tier("ft@A", ("a3", "", "he is"), ("a4", "", "long ago"), kind="ft", who="A")
    eaf.tier("words@A", ("a3", "a8", "adi"), ("a3", "", "wa"), kind="word", who="A")
    eaf.tier("tx@B", (4000, 6000, "ee"), (7000, 8000, "oo"), kind="tx", who="B")
    return eaf.write(tmp_path / "talk.eaf")


def test_several_possible_tiers_are_listed_and_none_is_guessed(interview):
    with pytest.raises(OratureError, match=r"(?s)--tier.*tx@A.*wa adi.*ft@A"):
        read_corpus(interview)
    with pytest.raises(OratureError, match="several tiers"):
        rows(interview, participants=["A"])


def test_tiers_are_chosen_by_name_type_or_participant(interview):
    both = [(0, 2, "wa adi"), (3, 5, "la kala"), (4, 6, "ee"), (7, 8, "oo")]
    assert rows(interview, names=["TX@*"]) == rows(interview, types=["tx"]) == both
    assert rows(interview, participants=["B"]) == both[2:]
    with pytest.raises(OratureError, match="tx@B"):
        rows(interview, names=["nothing"])


def test_nested_subdivisions_are_joined_in_their_linked_order(interview):
    assert rows(interview, names=["words@A"]) == [(0, 2, "wa adi")]


def test_overlap_is_seen_even_with_a_speaker_who_was_not_chosen(interview):
    utterances = read_corpus(interview, TierChoice(["tx@A"])).utterances
    assert [(u.speaker, u.overlapped) for u in utterances] == [("A", False), ("A", True)]


def test_ids_and_word_tiers_are_no_rivals(tmp_path):
    eaf = Eaf().tier("ref", (0, 900, "s_01")).tier("tx", ("a1", "", "Wa adi."))
    eaf.tier("words", (0, 400, "wa"), (400, 900, "adi"))
    assert rows(eaf.write(tmp_path / "a.eaf")) == [(0, 0.9, "Wa adi.")]


def test_a_file_with_only_a_translation_is_not_taken_silently(tmp_path):
    Eaf().tier("tx", (0, 900, "wa adi")).write(tmp_path / "a.eaf")
    Eaf().tier("french", (0, 900, "il est")).write(tmp_path / "b.eaf")
    with pytest.raises(OratureError, match="different tiers"):
        read_corpus(tmp_path)


def test_slots_with_no_time_are_joined_up_to_known_times(tmp_path):
    eaf = Eaf().tier(
        "tx", (500, None, "a"), (None, None, "b"), (None, 2000, "c"), (2500, 3000, "d")
    )
    assert rows(eaf.write(tmp_path / "a.eaf")) == [(0.5, 2, "a b c"), (2.5, 3, "d")]


@pytest.mark.parametrize(
    ("url", "on_disk"),
    [
        ("file:///C:/Users/me/my%20talk.wav", "my talk.wav"),
        ("file:///gone/Talk.WAV", "talk.wav"),
        ("file:///gone/talk.wav", "talk.flac"),
        ("file://server/share/old.wav", "a.mp4"),
    ],
)
def test_stale_links_and_time_origin(tmp_path, url, on_disk):
    (tmp_path / on_disk).touch()
    eaf = Eaf(f'<MEDIA_DESCRIPTOR MEDIA_URL="{url}" TIME_ORIGIN="1500"/>').tier("t", (0, 900, "wa"))
    (utterance,) = read_corpus(eaf.write(tmp_path / "a.eaf")).utterances
    assert (utterance.path, utterance.span) == (tmp_path / on_disk, (1.5, 2.4))


def test_one_bad_file_does_not_stop_the_others(tmp_path):
    Eaf().tier("tx", (0, 900, "wa")).write(tmp_path / "good.eaf")
    Eaf().tier("tx", ("a1", "", "loop")).write(tmp_path / "loop.eaf")
    (tmp_path / "cut.eaf").write_text("<ANNOTATION_DOCUMENT><HEAD")
    (tmp_path / "._good.eaf").write_bytes(b"\0\5")
    corpus = read_corpus(tmp_path)
    assert [u.text for u in corpus.utterances] == ["wa"]
    assert len(corpus.problems) == 2
    assert "cut.eaf" in corpus.problems[0] and "loop.eaf" in corpus.problems[1]


def test_entities_read_no_other_file(tmp_path):
    (tmp_path / "secret").write_text("secret")
    path = Eaf().tier("tx", (0, 900, "HERE")).write(tmp_path / "a.eaf")
    entity = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    path.write_text(entity + path.read_text().replace("HERE", "&x;"))
    with pytest.raises(OratureError, match="not a sound ELAN file"):
        read_corpus(path)


def test_real_files_with_stale_links(formats):
    corpus = read_corpus(formats / "elan-with-media")
    assert len(corpus.utterances) == 12
    assert all(utterance.path.is_file() for utterance in corpus.utterances)


def test_real_word_tiers_give_their_parents_words(formats):
    path = formats / "elan" / "pympi-sample.eaf"
    whole, timed, symbolic = (
        rows(path, names=[n]) for n in ("text", "words-timesub", "words-symsub")
    )
    assert {row[:2] for row in symbolic} <= {row[:2] for row in whole}
    assert timed and all(start < end for start, end, _ in timed)


@pytest.mark.parametrize("texts", [("ma55", "ka21la33"), ("ma214", "ka213"), ("", "")])
def test_tone_numbers_or_empty_annotations_do_not_make_a_gloss_the_transcript(tmp_path, texts):
    eaf = Eaf().tier("tx", (0, 900, texts[0]), (1000, 1900, texts[1]))
    eaf.tier("gloss", ("a1", "", "mother"), ("a2", "", "rice"))
    with pytest.raises(OratureError, match="several tiers"):
        read_corpus(eaf.write(tmp_path / "a.eaf"))


def test_one_type_for_text_and_a_partial_translation_is_unclear(tmp_path):
    eaf = Eaf().tier("tx", (0, 900, "wa"), (1000, 1900, "la")).tier("ft", ("a1", "", "he"))
    with pytest.raises(OratureError, match="several tiers"):
        rows(eaf.write(tmp_path / "a.eaf"), types=["text"])


def test_a_mistyped_tier_is_reported(interview):
    (problem,) = read_corpus(interview, TierChoice(["tx@A", "tx@b2"])).problems
    assert "tx@b2" in problem


def test_of_two_linked_recordings_the_sound_is_taken_whatever_its_name(tmp_path):
    links = "".join(
        f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/{name}" MIME_TYPE="{kind}"/>'
        for name, kind in (("camera.mp4", "video/mp4"), ("ZOOM%200001.WAV", "audio/x-wav"))
    )
    for name in ("camera.mp4", "ZOOM 0001.WAV", "session.wav"):
        (tmp_path / name).touch()
    (utterance,) = read_corpus(
        Eaf(links).tier("tx", (0, 900, "pa")).write(tmp_path / "session.eaf")
    ).utterances
    assert utterance.path == tmp_path / "ZOOM 0001.WAV"
