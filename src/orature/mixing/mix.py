"""Make a recogniser follow speakers who switch between two languages."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from orature.acoustic.head import Head
from orature.corpus.read import Sources, as_paths, read_corpus
from orature.corpus.records import Utterance
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.encoder.spreading import audio_seconds
from orature.errors import OratureError
from orature.files import PathLike
from orature.lm.kneser_ney import estimate
from orature.lm.languages import EMBEDDED, MATRIX, Languages
from orature.lm.ngram import NgramModel, Sentence
from orature.lm.text import NO_TEXT, Text
from orature.mixing import building
from orature.mixing.borrowing import around
from orature.mixing.gathering import NO_SOURCE, gather
from orature.mixing.parallel import read_parallel
from orature.mixing.report import report_page
from orature.mixing.texts import read_lines
from orature.progress import QUIET, Progress
from orature.recognizer.further import Basis, apart, new_folder
from orature.recognizer.language import Language, build_language
from orature.recognizer.material import Sample, announce_training
from orature.recognizer.tuning import search_cost, tune
from orature.scoring.score import Score
from orature.spelling.tokens import unit_of
from orature.text.rules import Rules, han_apart

if TYPE_CHECKING:
    from orature.mixing.asymmetric import Asymmetric

_MOST_WORDS = 60_000
# The size of added text, as a share of the transcripts'.
_SHARES = (0.03, 0.1, 0.3, 1.0)
_TRIAL_ORDER = 5
_BILINGUAL_WEIGHTS = (1.0, 0.8, 0.6, 0.4)
_TRIAL_BONUS, _TRIAL_SCALE = 0.6, 1.4
_LEAST_ACCENTED_SECONDS = 60
_MOST_UNHEARD = 0.02


@dataclass(frozen=True)
class Mixing:
    """`before` and `dev` are the dev scores of the plain and of the new model."""

    model: Path
    before: Score
    dev: Score
    tags: list[str]
    """For words of the matrix language, of the embedded one, and of both."""
    problems: list[str]


def mix(
    model: PathLike,
    corpus: Sources,
    output: PathLike,
    *,
    dev: Sources | None = None,
    text: Sources = (),
    parallel: PathLike | None = None,
    links: PathLike | None = None,
    translation_tiers: TierChoice | None = None,
    embedded_speech: Sources = (),
    embedded_text: Sources = (),
    mixing: str = "constrained",
    asymmetric: bool = True,
    tiers: TierChoice = ANY_TIER,
    effort: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Mixing:
    """Build on `model` a recogniser of two languages, and save it as the folder `output`.

    `corpus` and `text` are what the model was trained on. The second, embedded language is learned
    from any of: the corpus's translations, `parallel` text (with its `links`, if you have them),
    `embedded_speech` and `embedded_text`. `mixing` is as for `train_lm`. Without `asymmetric`, the
    acoustic model stays as it is.
    """
    building.check_mixing(mixing)
    if links and not parallel:
        raise OratureError(f"{links}: links belong to parallel text. Give that by --parallel.")
    folder, rules = new_folder(output, model, force), Rules.load(model)
    pairs = (
        read_parallel(Path(parallel), Path(links) if links else None, rules, progress)
        if parallel
        else None
    )
    written = [words for path in as_paths(embedded_text) for words in read_lines(path, rules)]
    spoken = read_corpus(embedded_speech) if embedded_speech else None
    translations = _translations(corpus, translation_tiers) if translation_tiers else []
    given = pairs or written or spoken or translations
    utterances = read_corpus(corpus, tiers).utterances
    if not (given or any(utterance.translation for utterance in utterances)):
        raise OratureError(NO_SOURCE)
    announce_training(progress, audio_seconds(utterances), jobs, effort / 2)
    basis = Basis.of(model, corpus, dev, text, tiers, jobs, progress)
    foreign = apart(basis.gatherer.samples(spoken, "embedded"), basis.dev) if spoken else []
    written += [han_apart(sample.words) for sample in foreign]
    sources = gather(basis, pairs, translations, written, mixing != "interpolate", seed)
    built = building.build(sources, mixing, [*map(han_apart, basis.dev_sentences)], seed, progress)
    before = basis.score(basis.heard())

    foreign, mixed, matrix = _by_language(basis.samples, foreign, sources.languages)
    accent = None
    if asymmetric and sum(s.seconds for s in foreign + mixed) >= _LEAST_ACCENTED_SECONDS:
        from orature.mixing.asymmetric import learn_accent  # It imports PyTorch.

        accent = learn_accent(basis, foreign, mixed, matrix, effort, seed)
    units = accent.units if accent else basis.model.decoder.units
    _note_unheard(basis, sources.embedded, units)
    transcripts = Text.of([s.words for s in (*mixed, *matrix)]).with_outside(
        sources.matrix, basis.dev_sentences
    )
    more = _weighted(
        basis,
        transcripts,
        [
            [s.words for s in foreign],
            sources.embedded,
            built.borrowed,
            _scraps(built, sources.languages, seed),
        ],
        seed,
    )
    language = build_language(
        transcripts,
        _outside(basis, sources),
        basis.model.speller,
        units,
        only_spelled=more,
        effort=effort,
        seed=seed,
        progress=progress,
    )
    language = replace(language, mixed=built.model)
    with tempfile.TemporaryDirectory() as scratch:
        head, weight, merging = basis.folder, 1.0, False
        if accent:
            head, weight, merging = _best_head(basis, accent, language, Path(scratch))
        tuned = tune(language, basis.for_tuning(Head(head)), progress)
        after = basis.score(tuned.heard)
        new = replace(
            basis.model,
            decoder=tuned.decoder,
            letters=accent.letters if accent else basis.model.letters,
        )
        report = report_page(
            before, after, built.model, units, accent.ties if accent else [], weight, merging
        )
        basis.save(folder, new, head, {"dev_cer": after.cer, "dev_wer": after.wer}, report, force)
    if after.wer > before.wer:
        progress.note("On dev, the new model makes more word errors than the plain one.")
    return Mixing(folder, before, after, list(sources.languages.names), basis.gatherer.problems)


def _translations(corpus: Sources, tiers: TierChoice) -> list[Utterance]:
    try:
        return read_corpus(corpus, tiers).utterances
    except OratureError as error:
        raise OratureError(f"--translation-tier {' '.join(tiers.names)}: {error}") from error


def _outside(basis: Basis, sources: building.Texts) -> NgramModel | None:
    """The plain model's word model stands in for any of its text that is not given again."""
    if basis.outside or not basis.lacks_text(sources.embedded, guessed_too=True):
        return basis.outside
    return basis.model.decoder.word_models[0].words


def _note_unheard(basis: Basis, embedded: Sequence[Sentence], units: Sequence[str]) -> None:
    words = [word for sentence in _some(embedded, 0) for word in sentence]
    lacking = [{*map(unit_of, basis.model.speller.word(word))}.difference(units) for word in words]
    if (share := sum(map(bool, lacking)) / max(len(words), 1)) > _MOST_UNHEARD:
        letters = Counter(unit for own in lacking for unit in own).most_common(12)
        basis.gatherer.progress.note(
            f"{share:.0%} of the embedded words cannot be recognised, since no speech had their "
            f"letters ({' '.join(unit for unit, _ in letters)}). A minute or more of "
            "--embedded-speech adds them."
        )


def _by_language(
    samples: Sequence[Sample], foreign: list[Sample], languages: Languages
) -> tuple[list[Sample], list[Sample], list[Sample]]:
    """Speech in the embedded language, mixed speech, and speech in the matrix language."""
    rest = apart(samples, foreign)
    parts: tuple[list[Sample], list[Sample], list[Sample]] = list(foreign), [], []
    for sample, kinds in zip(rest, languages.kinds([s.words for s in rest]), strict=True):
        parts[2 if {*kinds} == {MATRIX} else 1].append(sample)
    return parts


def _scraps(built: building.Built, languages: Languages, seed: int) -> list[Sentence]:
    sentences = _some(built.switched, seed)
    return [
        around(words, [at for at, kind in enumerate(kinds) if kind == EMBEDDED])
        for words, kinds in zip(sentences, languages.kinds(sentences), strict=True)
        if EMBEDDED in kinds
    ]


def _some(sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    share = _MOST_WORDS / max(sum(map(len, sentences)), 1)
    draw = Random(seed)
    return [words for words in sentences if draw.random() < share]


def _weighted(
    basis: Basis, transcripts: Text, texts: Sequence[Sequence[Sentence]], seed: int
) -> Text:
    """Text for the search graph: some of each, at the weight that best predicts dev's spelling."""
    spell = basis.model.speller.sentence
    dev, size = [*map(spell, basis.dev_sentences)], sum(map(len, transcripts.sentences))
    spelled, added = Text([*map(spell, transcripts.sentences)], transcripts.weights), NO_TEXT
    for text in filter(None, (_some(text, seed) for text in texts)):
        tokens = [*map(spell, text)]
        weights = {min(share * size / sum(map(len, text)), 1.0) for share in _SHARES}
        trials = {weight: spelled.plus(tokens, weight) for weight in sorted(weights)}
        fits = {
            w: estimate(t.sentences, _TRIAL_ORDER, t.weights).log_probs(dev).sum()
            for w, t in trials.items()
        }
        weight = max(fits, key=fits.__getitem__)
        spelled, added = trials[weight], added.plus(text, weight)
    return added


def _best_head(
    basis: Basis, accent: "Asymmetric", language: Language, scratch: Path
) -> tuple[Path, float, bool]:
    """The best mixture on dev: its folder, the bilingual head's share, and whether it merges."""
    graph = language.graph(_TRIAL_BONUS)

    def trial(weight: float, merging: bool) -> tuple[float, Path, float]:
        (folder := scratch / f"{weight}-{merging}").mkdir()
        accent.save(folder, weight, merging)
        dev = basis.for_tuning(Head(folder))
        return search_cost(graph, language.grammar.vocabulary, dev, _TRIAL_SCALE), folder, weight

    best = min((trial(weight, False) for weight in _BILINGUAL_WEIGHTS), key=lambda t: t[0])
    merged = trial(best[2], True) if best[2] < 1 else best
    return (*merged[1:], True) if merged[0] < best[0] else (*best[1:], False)
