import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import write_table

from orature import OratureError, TierChoice, read_corpus
from orature.corpus.read import read_audio

CLEAN = "path\tstart\tend\ttext\na.wav\t0.5\t61.5\tŋá, wa\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"My corpus\n\n{CLEAN}\t\t\t\n\n".encode(),
        'Text,notes, PATH ,Start,End\n"ŋá,\nwa",x,a.wav,0.5,0:01:01.5'.encode(),
        "sep=;\npath;start;end;text\na.wav;0,5;61,5;ŋá, wa\n".encode(),
        '"path"\t"start"\t"end"\t"text"\n"a.wav"\t0.5\t61.5\t"ŋá, wa"\n'.encode(),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    (u,) = read_corpus(tmp_path / "t.csv").utterances
    assert (u.path, u.span, u.text) == (tmp_path / "a.wav", (0.5, 61.5), "ŋá, wa")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("path\ttext\na.wav\tné".encode("cp1252"), "UTF-8"),
        (b"file\ttext\na.wav\tx", "`path` column"),
        (b"path\twords\na.wav\tx", "`text` column"),
        (b"path,text\na.wav,one, two", "line 2: has more cells"),
        (b"path\tstart\ttext\na.wav\tsoon\tx", "line 2: “soon” is not a time"),
        (b"path\tstart\tend\ttext\na.wav\t3\t2\tx", "ends at 2.0 s"),
        (b"path\ttext\nmore words", "line 2: has only one cell"),
        (b"", "`path` column"),
    ],
)
def test_unclear_tables_name_the_cause(tmp_path, content, cause):
    (tmp_path / "t.tsv").write_bytes(content)
    with pytest.raises(OratureError, match=f"t.tsv.*{cause}"):
        read_corpus(tmp_path / "t.tsv")


def test_a_quotation_mark_in_a_tab_table_swallows_no_rows(tmp_path):
    table = write_table(tmp_path / "t.tsv", ("a.wav", '"Wa'), ("b.wav", 'adi"'))
    assert [u.text for u in read_corpus(table).utterances] == ['"Wa', 'adi"']


@given(st.text('ab"\t,;\n:.1', max_size=40), st.sampled_from("\t,;"))
def test_any_table_is_read_or_refused_clearly(tmp_path_factory, body, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"path{separator}end{separator}text\n{body}")
    try:
        assert all(u.start < u.span[1] for u in read_corpus(path).utterances)
    except OratureError as error:
        assert "any.csv" in str(error)


def test_text_beside_audio(tmp_path):
    for name, text in {
        "a.WAV": "",
        "a.txt": "wa\nadi",
        "b.mp3": "",
        "b.lab": "la",
        "README.txt": "no",
    }.items():
        (tmp_path / name).write_text(text)
    found = read_corpus(tmp_path).utterances
    assert [(u.path.name, u.text) for u in found] == [("a.WAV", "wa adi"), ("b.mp3", "la")]
    assert read_corpus(tmp_path / "b.mp3").utterances == found[1:]
    assert [u.path.name for u in read_audio(tmp_path).utterances] == ["a.WAV", "b.mp3"]


def test_splits_in_one_folder_are_not_mixed_unasked(tmp_path):
    for split in ("train", "test"):
        write_table(tmp_path / f"{split}.tsv", ("a.wav", split))
    with pytest.raises(OratureError, match=r"test\.tsv, train\.tsv"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_short_textgrid(tmp_path, encoding):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 3, "<exists>", 1]
    lines += ['"IntervalTier"', '"tx"', 0, 3, 2, 0, 1, '""', 1, 3, '"ŋá\n""wa"""']
    (tmp_path / "a.TextGrid").write_text("\n".join(map(str, lines)), encoding)
    (u,) = read_corpus(tmp_path).utterances
    assert (u.path.name, u.span, u.text) == ("a.wav", (1, 3), 'ŋá "wa"')


def test_real_textgrids(formats):
    for path in (formats / "textgrid").iterdir():
        corpus = read_corpus(path, TierChoice(["*"]))
        assert corpus.utterances and not corpus.problems
        assert not any("\n" in u.text for u in corpus.utterances)
