"""Language models of text alone: train one, measure it, and see where it lets a sentence switch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

from orature.corpus.read import Sources, as_paths
from orature.errors import OratureError
from orature.files import PathLike, atomic, write_text
from orature.lm.kneser_ney import estimate
from orature.lm.languages import MATRIX, Languages
from orature.lm.mixture import MIXED_FILES, MixedModel, Vocabulary
from orature.lm.ngram import Sentence
from orature.lm.text import Text
from orature.lm.words import SPELLING_ORDER
from orature.mixing import building
from orature.mixing.alignment import aligned
from orature.mixing.parallel import Parallel, read_parallel, words_of
from orature.mixing.switcher import SWITCHER_FILE, Switcher
from orature.mixing.texts import read_lines, words_in
from orature.model_folders import check_output, checked_manifest, write_manifest
from orature.progress import QUIET, Progress
from orature.text.rules import Rules

FORMAT_VERSION = 1
_MANIFEST, _RULES = "lm.json", "rules.toml"
_OWN_FILES = (_MANIFEST, _RULES, SWITCHER_FILE, *MIXED_FILES)
# A file is mixed text if each language has this share of its words.
_LEAST_SHARE = 0.03
_LINES_JUDGED = 2000
_TRIES_PER_SAMPLE = 50


@dataclass(frozen=True)
class Perplexity:
    """Per word, counting each Han character and each sentence's end as one."""

    perplexity: float
    sentences: int
    words: int
    unknown_words: int


@dataclass(frozen=True)
class Switches:
    phrases: list[tuple[str, list[str]]]
    """The sentence, cut where it may switch, with what each phrase may become."""
    samples: list[str]


class LanguageModel:
    """A folder made by `train_lm`."""

    def __init__(self, path: PathLike) -> None:
        self.folder = Path(path)
        with checked_manifest(self.folder, _MANIFEST, FORMAT_VERSION, "lm train"):
            self.model, self.rules = MixedModel.load(self.folder), Rules.load(self.folder)

    def perplexity(self, text: Sources) -> Perplexity:
        """Of files with a sentence on each line. An unknown word pays for its spelling."""
        sentences = [words for path in as_paths(text) for words in read_lines(path, self.rules)]
        words = [word for sentence in sentences for word in sentence]
        mean = self.model.log_probs(sentences).sum() / (len(words) + len(sentences))
        unknown = sum(not self.model.open_vocabulary.knows(word) for word in words)
        return Perplexity(float(np.exp(-mean)), len(sentences), len(words), unknown)

    def switches(self, sentence: str, samples: int = 5, seed: int = 0) -> Switches:
        """Where a sentence of the matrix language may switch, and up to `samples` ways to."""
        if not (self.folder / SWITCHER_FILE).exists():
            raise OratureError(
                f"{self.folder}: has no model of switching. Train it with --parallel, and not with "
                "--mixing interpolate."
            )
        switcher, random = Switcher.load(self.folder), Random(seed)
        words = words_in(sentence, self.rules)
        if not any(word in switcher.log_frequencies for word in words):
            raise OratureError("The model knows none of those words. Use the matrix language.")
        tries = range(samples * _TRIES_PER_SAMPLE)
        drawn = (switcher.sample(switcher.phrases(words, random), random) for _ in tries)
        different = dict.fromkeys(" ".join(sample) for sample in drawn if sample != words)
        phrases = [
            (phrase.matrix, [option.embedded for option in switcher.options.get(phrase.matrix, ())])
            for phrase in switcher.phrases(words, random)
        ]
        return Switches(phrases, list(different)[:samples])


def train_lm(
    text: Sources,
    output: PathLike,
    *,
    parallel: PathLike | None = None,
    links: PathLike | None = None,
    embedded_text: Sources = (),
    mixing: str | None = None,
    rules: Rules | None = None,
    seed: int = 0,
    force: bool = False,
    progress: Progress = QUIET,
) -> LanguageModel:
    """Train a word model on files with a sentence on each line, and save it as the folder `output`.

    With `parallel`, it is a model of mixed text, and each file of `text` may be mixed or in the
    matrix language. `mixing` is "constrained" (the default), "anywhere" or "interpolate".
    """
    folder, rules = Path(output).resolve(), rules or Rules()
    building.check_mixing(mixing or "constrained")
    if not parallel and (mixing or links or embedded_text):
        raise OratureError("--mixing, --links and --embedded-text need --parallel. Give it too.")
    if not (parallel or as_paths(text)):
        raise OratureError("There is nothing to learn from. Give a text file.")
    check_output(folder, _OWN_FILES, force)
    files = {path: read_lines(path, rules) for path in as_paths(text)}
    if parallel:
        embedded = [words for path in as_paths(embedded_text) for words in read_lines(path, rules)]
        table = read_parallel(Path(parallel), Path(links) if links else None, rules, progress)
        sources = _sorted_by_language(files, embedded, table, progress)
        if mixing != "interpolate":
            sources = replace(sources, pairs=aligned(table.pairs, seed, progress))
        built = building.build(sources, mixing or "constrained", (), seed, progress)
    else:
        built = building.Built(_plain([words for lines in files.values() for words in lines]))
    with atomic(folder) as draft:
        draft.mkdir()
        built.model.save(draft)
        if built.switcher:
            built.switcher.save(draft)
        write_text(draft / _RULES, rules.source)
        write_manifest(draft, _MANIFEST, FORMAT_VERSION, {}, (_MANIFEST, _RULES))
        check_output(folder, _OWN_FILES, force)
    return LanguageModel(folder)


def _plain(sentences: Sequence[Sentence]) -> MixedModel:
    words = sorted({word for sentence in sentences for word in sentence})
    vocabulary = Vocabulary(words, estimate(words, SPELLING_ORDER))
    return MixedModel.of({"matrix": vocabulary.model(Text.of(sentences))}, vocabulary, None, False)


def _sorted_by_language(
    files: dict[Path, list[Sentence]],
    more_embedded: Sequence[Sentence],
    table: Parallel,
    progress: Progress,
) -> building.Texts:
    matrix: list[Sentence] = [words_of(pair.matrix) for pair in table.pairs]
    embedded = [*(words_of(pair.embedded) for pair in table.pairs), *more_embedded]
    languages = Languages.learn((*table.names, "mixed"), matrix, embedded)
    mixed: list[Sentence] = []
    roles = {}
    for path, lines in files.items():
        share = embedded_share(lines, languages)
        role = "mixed" if _LEAST_SHARE < share < 1 - _LEAST_SHARE else table.names[round(share)]
        roles[path] = role
        progress.note(f"{path.name}: taken as {role} text.")
        {table.names[0]: matrix, table.names[1]: embedded, "mixed": mixed}[role].extend(lines)
    if {*roles.values()} == {table.names[1]}:
        raise OratureError(
            f"{next(iter(files))}: is in the language of the second column, {table.names[1]}. If "
            "the columns are swapped, put the matrix language first. If not, use --embedded-text."
        )
    return building.Texts(languages, matrix, embedded, mixed, ())


def embedded_share(lines: Sequence[Sentence], languages: Languages) -> float:
    """The share of the words that are, or hold, the embedded language."""
    sample = lines[:: len(lines) // _LINES_JUDGED + 1]
    return float(np.mean([kind != MATRIX for kinds in languages.kinds(sample) for kind in kinds]))
