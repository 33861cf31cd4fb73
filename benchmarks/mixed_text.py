"""Word alignment error, and the perplexity of mixed sentences under each way of mixing."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import regex
from harness import options, report, rows

import orature
from orature.files import read_text
from orature.lm.languages import Languages
from orature.lm.mixture import MixedModel, Vocabulary
from orature.lm.ngram import RESERVED
from orature.mixing import building
from orature.mixing.alignment import aligned, token_links
from orature.mixing.parallel import read_parallel, words_of
from orature.mixing.texts import read_lines

RULES, QUIET = orature.Rules(), orature.Progress()
# The parallel text, the mixed text to learn from, the text to measure, and what a mixed line has.
PAIRS = {
    "mandarin-english": (
        "subtitles.tsv.gz",
        "mixed-dev.txt",
        "mixed-test.txt",
        (r"\p{Han}", "[a-z]"),
    ),
    "spanish-english": (
        "tatoeba.tsv.gz",
        "mixed-train.txt.gz",
        "mixed-dev.txt.gz",
        (r"/es\b", r"/en\b"),
    ),
}


def alignment_error(folder: Path) -> None:
    """The gold pairs are aligned along with the subtitles. Links of punctuation are left out."""
    gold = read_parallel(folder / "gold-alignments.tsv", None, RULES, QUIET).pairs
    more = read_parallel(folder / "subtitles.tsv.gz", None, RULES, QUIET).pairs
    found = token_links([replace(pair, links=None) for pair in gold] + more, 0, QUIET)
    right = size = 0
    for pair, links, row in zip(gold, found, rows(folder / "gold-alignments.tsv"), strict=False):
        marked = zip(pair.links, row["links"].split(), strict=True)
        sure = {
            (a, b) for (a, b), text in marked if "-" in text and pair.matrix[a] and pair.embedded[b]
        }
        right += len(sure.intersection(links)) + len(set(pair.links).intersection(links))
        size += len(links) + len(sure)
    report(alignment_error=100 * (1 - right / size))


def perplexities(folder: Path, work: Path, sizes: list[int]) -> None:
    """As `lm train` builds them, but with one alignment for all."""
    parallel, train, test, signs = PAIRS[folder.name]
    lines = read_text(folder / test).split("\n")
    work.mkdir(parents=True, exist_ok=True)
    (work / "mixed.txt").write_text(
        "\n".join(x for x in lines if all(regex.search(s, x) for s in signs)), "utf-8"
    )
    measured, known = read_lines(work / "mixed.txt", RULES), read_lines(folder / train, RULES)
    began = time.perf_counter()
    table = read_parallel(folder / parallel, None, RULES, QUIET)
    matrix, embedded = (
        [words_of(p.matrix) for p in table.pairs],
        [words_of(p.embedded) for p in table.pairs],
    )
    languages, pairs = Languages.learn("abc", matrix, embedded), aligned(table.pairs, 0, QUIET)
    report(seconds_to_read_and_align=time.perf_counter() - began)

    def perplexity(model: MixedModel) -> float:
        return float(np.exp(-model.log_probs(measured).sum() / sum(len(s) + 1 for s in measured)))

    for size in sizes:
        sources, figures = building.Texts(languages, matrix, embedded, known[:size], pairs), {}
        for mixing in building.MIXINGS:
            model = building.build(sources, mixing, (), 0, QUIET).model
            figures[mixing] = perplexity(model)
        vocabulary = Vocabulary(
            model.open_vocabulary.words.vocabulary[len(RESERVED) :], model.spelling
        )
        model = MixedModel.of(model.parts, vocabulary, languages, by_language=True)
        figures["weights_by_language"] = perplexity(
            building.tuned(model, vocabulary, sources.mixed, ())
        )
        report(lines=len(sources.mixed), sentences=len(measured), **figures)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("part", choices=["alignment", *PAIRS])
    parser.add_argument("--lines", type=int, nargs="+", default=[200, 0, 10**6])
    args = parser.parse_args()
    if args.part == "alignment":
        alignment_error(args.data / "mandarin-english")
    else:
        perplexities(args.data / args.part, args.work, args.lines)


if __name__ == "__main__":
    main()
