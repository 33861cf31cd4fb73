import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import orature
from orature.decoding.lattices import Lattice, read_lattices

ARCS = st.lists(
    st.tuples(st.integers(1, 2), st.sampled_from(["a", "b", "c", "<eps>"]), st.floats(0, 5)),
    min_size=1,
    max_size=3,
)


def every_path(states, state=0):
    if state >= len(states):
        yield (), 1.0
        return
    for step, word, cost in states[state]:
        for words, weight in every_path(states, state + step):
            yield (words if word == "<eps>" else (word, *words)), weight * math.exp(-cost)


@given(st.lists(ARCS, min_size=1, max_size=4))
def test_posteriors_and_risks_equal_brute_force(tmp_path_factory, states):
    lines = [
        f"{n} {n + step} {w} {cost!r}" for n, arcs in enumerate(states) for step, w, cost in arcs
    ]
    file = tmp_path_factory.mktemp("lattice") / "l.txt"
    file.write_text("\n".join(["one", *lines, str(len(states)), str(len(states) + 1)]))
    weights = Counter()
    for words, weight in every_path(states):
        weights[words] += weight
    truth = {words: weight / weights.total() for words, weight in weights.items()}
    ((_, strings, posteriors),) = read_lattices(file)
    assert dict(zip(strings, posteriors, strict=True)) == pytest.approx(truth)

    risks = {a: sum(p * Levenshtein.distance(a, b) for b, p in truth.items()) for a in truth}
    (pick,) = orature.pick(file)
    words = tuple(pick.text.split())
    assert pick.risk == pytest.approx(min(risks.values())) == pytest.approx(risks[words])
    assert pick.posterior == pytest.approx(truth[words])
    assert sum(pick.word_risks) <= pick.risk + 1e-9


def test_word_risks_are_the_rivals_posteriors(tmp_path):
    (tmp_path / "l").write_text(
        f"x\n0 1 tal 0\n1 2 vez {-math.log(0.7)}\n1 2 ves {-math.log(0.3)}\n2\n"
    )
    (pick,) = orature.pick(tmp_path / "l", tmp_path / "out.tsv", criteria="none")
    assert pick.word_risks == pytest.approx([0, 0.3])
    assert (tmp_path / "out.tsv").read_text().split("\n")[
        1
    ] == "x\ttal vez\t0.700\t0.300\t0.000 0.300\ttal vez"


def test_unnamed_lattices_stay_apart_and_dev_is_not_picked(tmp_path):
    (tmp_path / "l").write_text("0 1 ma1 ma1\n1\n\n0 1 है है\n1\n", "utf-8")
    (tmp_path / "dev.tsv").write_text("id\ttext\n1\tma1")
    picks = orature.pick(tmp_path / "l", dev=tmp_path / "dev.tsv", criteria="none")
    assert [(p.id, p.text, p.picked) for p in picks] == [("1", "ma1", ""), ("2", "है", "है")]


def test_a_cut_list_keeps_true_posteriors_however_great_the_costs():
    arcs = {n: [(n + 1, "a", 900.0), (n + 1, "b", 900 + math.log(3))] for n in range(8)}
    strings, posteriors = Lattice("x", arcs, {8: 0.0}).strings(3)
    assert strings[0] == ("a",) * 8 and posteriors[0] == pytest.approx(0.75**8)


@pytest.mark.parametrize(
    "text",
    [
        "7\n0 1 x sí 0.5\n1\n\n8\n0 1 x no\n1 0.2\n",
        "7\r\n\r\n0\t1\tSI\u0301\r\n\r\n1\r\n\r\n8\r\n0 1 no 1e-1\r\n1",
    ],
)
def test_other_ways_to_write_them(tmp_path, text):
    (tmp_path / "l").write_bytes(text.encode())
    assert [(p.id, p.text) for p in orature.pick(tmp_path / "l")] == [("7", "sí"), ("8", "no")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x\n0 1 a\n1 0 b\n1", "cycle"),
        ("x\n0 1 a", "final state"),
        ("x\n0 1 a 0.1,2\n1", "line 2"),
        ("", "no lattices"),
        ("x\n0 1 5 7\n1", "numbers"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    (tmp_path / "l").write_text(text)
    with pytest.raises(orature.OratureError, match=cause):
        orature.pick(tmp_path / "l")
