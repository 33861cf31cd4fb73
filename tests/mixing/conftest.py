import random

import pytest

NOUNS = {
    "wasi": "casa",
    "allku": "perro",
    "runa": "hombre",
    "yaku": "bosque",
    "mishi": "conejo",
    "killa": "flores",
}
ADJECTIVES = {"puka": "rojo", "hatun": "grande", "sumak": "bello", "yana": "negro"}
VERBS = {"purin": "corre", "shamun": "viene", "tiyan": "existe"}
TIMES = {"kunan": "hoy", "kayna": "ayer", "tutaman": "de noche"}


@pytest.fixture(scope="session")
def pairs():
    """An invented pair of languages, in which adjectives and nouns are in opposite orders."""
    draw, found = random.Random(0), []
    for _ in range(400):
        time, adjective, noun, verb = (
            draw.choice([*d.items()]) for d in (TIMES, ADJECTIVES, NOUNS, VERBS)
        )
        start, end = draw.random() < 0.5, draw.random() < 0.6
        ours = [time] * start + [adjective, noun] + [verb] * end
        theirs = [time] * start + [noun, adjective] + [verb] * end
        found.append((" ".join(w[0] for w in ours), " ".join(w[1] for w in theirs)))
    return found + [pair for words in (NOUNS, ADJECTIVES) for pair in words.items()] * 2


@pytest.fixture(scope="session")
def parallel(pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("parallel") / "parallel.tsv"
    path.write_text("qu\tes\n" + "".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")
    return path
