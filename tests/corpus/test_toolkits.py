"""Kaldi, Lhotse, Common Voice, CHAT, Transcriber and Excel."""

import datetime
import gzip
import json
import shutil
import sys

import openpyxl
import pytest
from making import STORY, STORY_TEXT, clip, run, write_audio, write_table

import orature
from orature import OratureError, read_corpus
from orature.corpus.read import read_audio
from orature.corpus.rows import read_columns
from orature.spelling.lexicon import read_lexicon


def facts(corpus):
    return sorted((u.path.name, u.start, u.end, u.speaker, u.text) for u in corpus.utterances)


def folder_with(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize("file_format", ["kaldi", "lhotse"])
def test_what_is_exported_reads_back(tmp_path, file_format):
    odd = write_audio(tmp_path / "it's $(a) ŋ |.wav", clip(0)[0])
    plain = write_audio(tmp_path / "a" / "b.wav", clip(1)[0])
    rows = [
        (odd, 0.5, 1, "A b", "=wá"),
        (odd, 1, 2, "A", "x  y"),
        (plain, 0, 1.25, "", "z"),
        (STORY, 3, 4, "A", "w"),
    ]
    table = write_table(tmp_path / "t.tsv", *rows, header="path\tstart\tend\tspeaker\ttext")
    assert run("convert", table, "-o", tmp_path / "out", "--format", file_format).returncode == 0
    expected = [
        (*row[:3], row[3].replace(" ", "_" if file_format == "kaldi" else " "), row[4])
        for row in facts(read_corpus(table))
    ]
    assert facts(read_corpus(tmp_path / "out")) == expected
    with pytest.raises(OratureError, match="already exists"):
        orature.convert(table, tmp_path / "out", file_format=file_format, force=True)
    if file_format == "kaldi":
        lines = (tmp_path / "out" / "utt2spk").read_bytes().splitlines()
        assert lines == sorted(lines) == sorted(lines, key=lambda line: line.split()[::-1])


def test_a_kaldi_command_runs_only_when_asked(tmp_path):
    audio, ran = write_audio(tmp_path / "a.wav", clip(0)[0]), tmp_path / "ran"
    script = (
        f"open(r'{ran}', 'w'); import sys; sys.stdout.buffer.write(open(r'{audio}', 'rb').read())"
    )
    data = folder_with(
        tmp_path / "data" / "train",
        wav_scp=f'one "{sys.executable}" -c "{script}" |\ntwo a.wav',
        text="one pa\ntwo ta",
    )
    for corpus in (read_corpus(data), read_corpus(tmp_path / "data"), read_audio(data)):
        assert (
            facts(corpus) == [("a.wav", 0, None, "", "ta")]
            and "--run-commands" in corpus.problems[0]
        )
    assert not ran.exists()
    assert not orature.convert(data, tmp_path / "out.tsv", run_commands=True).problems
    assert [u.path.read_bytes() for u in read_corpus(tmp_path / "out.tsv").utterances] == [
        audio.read_bytes()
    ] * 2


def test_lhotse_cuts_count_from_their_own_start(tmp_path):
    def cut(kind):
        recording = {"sources": [{"type": kind, "channels": [0], "source": str(STORY)}]}
        return json.dumps(
            {
                "start": 10,
                "recording": recording,
                "supervisions": [{"start": 1, "duration": 2, "text": "pa"}],
            }
        )

    (tmp_path / "set_cuts_train.jsonl.gz").write_bytes(
        gzip.compress(f"{cut('file')}\n{cut('command')}".encode())
    )
    corpus = read_corpus(tmp_path)
    assert facts(corpus) == [(STORY.name, 11, 13, "", "pa")] and "a command" in corpus.problems[0]


def test_common_voice(tmp_path):
    folder_with(
        tmp_path,
        validated_tsv='client_id\tpath\tsentence\tup_votes\nc1\ta.mp3\t"Pa," she said.\t2\n',
    )
    (tmp_path / "clips").mkdir()
    (utterance,) = read_corpus(tmp_path).utterances
    assert (utterance.path, utterance.speaker, utterance.text) == (
        tmp_path / "clips" / "a.mp3",
        "c1",
        '"Pa," she said.',
    )


def test_chat(tmp_path):
    shutil.copy(STORY, tmp_path / "tape.opus")
    lines = [
        "@UTF8\n@Media:\ttape, audio",
        "*MOT:\t<I want> [/] I 0do wa:nt\n\t(..) &=laughs it +... \x151000_2500\x15",
        "%mor:\tpro|I",
        "*CHI:\tno time .",
        "*CHI:\tyyy doggy@c . \x153000_4000\x15",
    ]
    first, second = read_corpus(folder_with(tmp_path, a_cha="\r\n".join(lines))).utterances
    assert (first.path.name, first.span, first.speaker) == ("tape.opus", (1, 2.5), "MOT")
    assert orature.Rules().apply(first.text).text == "i want i want it"
    assert orature.Rules().apply(second.text).gaps == (0,)
    assert read_corpus(tmp_path, orature.TierChoice(participants=["CHI"])).utterances == [second]


def test_transcriber_with_two_at_once(tmp_path):
    (tmp_path / "a.trs").write_text(
        '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE Trans SYSTEM "trans-14.dtd"><Trans>'
        '<Speakers><Speaker id="a" name="Aña"/><Speaker id="b" name="Bo"/></Speakers>'
        '<Turn speaker="a" startTime="0" endTime="4">'
        '<Sync time="0"/>pa <Event desc="b"/> té<Sync time="2"/></Turn>'
        '<Turn speaker="a b" startTime="4" endTime="6">'
        '<Sync time="4"/><Who nb="1"/>ka<Who nb="2"/>mi</Turn></Trans>',
        "latin-1",
    )
    corpus = read_corpus(tmp_path)
    assert [fact[1:] for fact in facts(corpus)] == [
        (0, 2, "Aña", "pa té"),
        (4, 6, "Aña", "ka"),
        (4, 6, "Bo", "mi"),
    ]
    assert [u.overlapped for u in corpus.utterances] == [False, True, True]


def test_real_files(formats):
    chat, transcriber = (read_corpus(formats / name).utterances for name in ("chat", "transcriber"))
    assert (
        len(chat) == 20
        and orature.Rules().apply(sorted(chat, key=lambda u: u.start)[6].text).text
        == "let's change your diaper"
    )
    assert len(transcriber) == 58 and transcriber[0].span == (0, 15.851)
    with pytest.raises(OratureError, match="does not run unasked"):
        read_corpus(formats / "kaldi")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks(tmp_path):
    rows = [
        ["My corpus"],
        [],
        ["Path", "Start", "End", "Speaker", "Text"],
        ["a.wav", 1.5, datetime.time(0, 1, 2), 7, '"pa\nta"'],
    ]
    file = workbook(tmp_path / "t.xlsx", notes=[["Recorded in May"]], data=rows)
    (tmp_path / "~$t.xlsx").write_bytes(b"Excel's lock")
    assert facts(read_corpus(tmp_path)) == [("a.wav", 1.5, 62, "7", '"pa ta"')]
    with pytest.raises(OratureError, match="several sheets"):
        read_corpus(workbook(file, train=rows, test=rows))
    workbook(file, words=[["pa", "p a"]])
    assert read_lexicon(file, orature.Rules()) == [("pa", ("p", "a"))] and read_columns(file) == [
        (1, ["pa", "p a"])
    ]
    file.write_bytes(file.read_bytes()[:300])
    with pytest.raises(OratureError, match="not a sound workbook"):
        read_corpus(file)


def test_a_corpus_converts_to_elan_with_its_text_as_typed(tmp_path):
    orature.convert(STORY_TEXT, tmp_path / "a.eaf")
    assert facts(read_corpus(tmp_path / "a.eaf")) == facts(read_corpus(STORY_TEXT))


def test_a_kaldi_folder_that_has_been_used_and_has_notes(tmp_path):
    write_audio(tmp_path / "a.wav", clip(0)[0])
    folder_with(tmp_path, wav_scp="a a.wav", text="a pa", a_txt="Notes on the day")
    folder_with(tmp_path / "split2" / "1", wav_scp="a a.wav")
    assert facts(read_corpus(tmp_path)) == [("a.wav", 0, None, "", "pa")]


@pytest.mark.parametrize("header", ["start\tduration", "begin\tend", "onset\tend"])
def test_other_names_for_times(tmp_path, header):
    row = ("a.wav", 2, 1 if "duration" in header else 3, "pa")
    assert read_corpus(
        write_table(tmp_path / "t.tsv", row, header=f"path\t{header}\ttext")
    ).utterances[0].span == (2, 3)
