"""Gather the text of both languages from a corpus, its translations, and other files."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from orature.corpus.records import Utterance
from orature.errors import OratureError
from orature.lm.languages import SHORTEST_STEM, Languages, splits
from orature.lm.ngram import Sentence
from orature.mixing.alignment import aligned
from orature.mixing.building import Texts
from orature.mixing.parallel import FEWEST_PAIRS, Pair, Parallel, words_of
from orature.mixing.texts import words_in
from orature.recognizer.further import Basis
from orature.scoring.languages import given_tags
from orature.text.rules import han_apart

NO_SOURCE = (
    "Nothing shows what the second language is like. Give --parallel, --embedded-text, "
    "--embedded-speech, or a corpus with a `translation` column or --translation-tier."
)
_SWAPPED_SHARE = 0.8


def gather(
    basis: Basis,
    table: Parallel | None,
    translations: Sequence[Utterance],
    embedded_text: Sequence[Sentence],
    align: bool,
    seed: int,
) -> Texts:
    """`translations` are those on a tier; a table's own are in its utterances."""
    rules, progress = basis.model.rules, basis.gatherer.progress
    on_tier = {(u.path, u.span): u.text for u in translations}
    own = []
    for utterance in (sample.utterance for sample in basis.samples):
        text = on_tier.get((utterance.path, utterance.span), utterance.translation)
        if translation := words_in(text, rules):
            own.append(
                Pair([[w] for w in han_apart(utterance.text.split())], [[w] for w in translation])
            )
    if translations and not own:
        raise OratureError(
            "No annotation on the translation tier has the times of a transcript. Name a tier that "
            "depends on the transcript's."
        )
    # A table made from the corpus repeats it, and its dev sentences would mislead tuning.
    held_out = {tuple(han_apart(words)) for words in basis.dev_sentences}
    taken = held_out | {tuple(words_of(pair.matrix)) for pair in own}
    given = [p for p in (table.pairs if table else ()) if tuple(words_of(p.matrix)) not in taken]
    transcripts = [han_apart(sample.words) for sample in basis.samples]
    spoken = {*map(tuple, transcripts)}
    matrix = [
        *map(han_apart, basis.text.sentences[len(transcripts) :]),
        *(words_of(p.matrix) for p in given),
    ]
    matrix = [words for words in matrix if tuple(words) not in spoken]
    embedded = [*(words_of(pair.embedded) for pair in own + given), *embedded_text]
    embedded = [words for words in embedded if tuple(words) not in held_out]
    if not embedded:
        raise OratureError(NO_SOURCE)
    names = (*(table.names if table else ("matrix", "embedded")), "mixed")
    if table:
        _check_columns(table, transcripts)
    languages = Languages.learn(
        names, _without(transcripts + matrix, embedded_text), embedded, _copied(own + given, spoken)
    ).fitted(transcripts)
    pairs = own + given
    if 0 < len(pairs) < FEWEST_PAIRS:
        progress.note(f"Only {len(pairs)} sentences have translations: too few to align.")
    linked = aligned(pairs, seed, progress) if align and len(pairs) >= FEWEST_PAIRS else []
    of_speech = [words_of(p.embedded) for p in pairs if tuple(words_of(p.matrix)) in spoken]
    named = replace(languages, names=_as_the_corpus_tags(basis, languages))
    return Texts(named, _without(matrix, embedded), embedded, transcripts, linked, of_speech)


def _copied(pairs: Sequence[Pair], spoken: Collection[tuple[str, ...]]) -> set[str]:
    """Words of the transcripts that, or whose stems, mostly stand in their translations too."""
    votes: Counter[str] = Counter()
    for pair in (pair for pair in pairs if tuple(words_of(pair.matrix)) in spoken):
        translation = set(words_of(pair.embedded))
        for word in (word for word in words_of(pair.matrix) if len(word) >= SHORTEST_STEM):
            votes[word] += 1 if word in translation or splits(word, translation) else -1
    return set(+votes)


def _without(sentences: Sequence[Sentence], others: Sequence[Sentence]) -> list[Sentence]:
    """The model may have been trained on the embedded language's speech and text too."""
    excluded = {*map(tuple, others)}
    return [words for words in sentences if tuple(words) not in excluded]


def _check_columns(table: Parallel, transcripts: Sequence[Sentence]) -> None:
    first = {word for pair in table.pairs for word in words_of(pair.matrix)}
    second = {word for pair in table.pairs for word in words_of(pair.embedded)}
    said = Counter((w in first) - (w in second) for words in transcripts for w in words)
    if said[-1] > _SWAPPED_SHARE * (said[1] + said[-1]):
        raise OratureError(
            f"The corpus is in the parallel text's second language, {table.names[1]}, so its "
            "columns are swapped. Put the matrix language first."
        )


def _as_the_corpus_tags(basis: Basis, languages: Languages) -> list[str]:
    """If the corpus has `word_languages`, each kind of word gets its commonest tag there."""
    votes: list[Counter[str]] = [Counter() for _ in languages.names]
    for sample in basis.samples:
        if any(
            tags := given_tags(
                words := han_apart(sample.words), sample.utterance, basis.model.rules
            )
        ):
            for tag, kind in zip(tags, languages.kinds([words])[0], strict=True):
                votes[kind].update([tag] if tag else [])
    names: list[str] = []
    for own, name in zip(votes, languages.names, strict=True):
        free = (tag for tag, _ in own.most_common() if tag not in names)
        names.append(next(free, "_".join(name.replace("/", " ").split())))
    return names
