"""A sentence's grammatical structure: the tags of its words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from orature.errors import OratureError
from orature.files import read_text
from orature.lm.ngram import END, GARBAGE, START, Sentence
from orature.text.rules import Rules

Tags = Mapping[str, str]

_CLASSES, _CONTEXT_WORDS = 12, 100
_UNTAGGED = "X"


def structure(sentence: Sentence, tags: Tags) -> str:
    return " ".join(word if word == GARBAGE else tags.get(word, _UNTAGGED) for word in sentence)


def induced_tags(sentences: Sequence[Sentence]) -> Tags:
    """Classes of words with like neighbours and endings, each named for its commonest word."""
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = Counter(word for sentence in sentences for word in sentence)
    common = {START, END, *(word for word, _ in counts.most_common(_CONTEXT_WORDS))}
    features = {word: Counter({f"-{word[-2:]}": n}) for word, n in counts.most_common()}
    for sentence in sentences:
        for before, word, after in zip(
            [START, *sentence], sentence, [*sentence[1:], END], strict=False
        ):
            for side, other in (("<", before), (">", after)):
                features[word][side + (other if other in common else f"-{other[-2:]}")] += 1
    table = TfidfTransformer().fit_transform(DictVectorizer().fit_transform(features.values()))
    table.indices, table.indptr = table.indices.astype("int32"), table.indptr.astype("int32")
    classes = KMeans(min(_CLASSES, len(features)), n_init=1, random_state=0).fit_predict(table)
    names: dict[int, str] = {}
    return {
        word: names.setdefault(n, f"[{word}]") for word, n in zip(features, classes, strict=True)
    }


def read_tags(path: Path, rules: Rules) -> Tags:
    """Each word's commonest tag in a CoNLL-U file. A contraction has the tags of its parts."""
    rows = [[cell.strip() for cell in line.split("\t")] for line in read_text(path).split("\n")]
    rows = [row for row in rows if len(row) > 4 and row[0].replace("-", "").isdecimal()]
    counts: dict[str, Counter[str]] = {}
    for at, (number, form, *_) in enumerate(rows):
        first, _dash, last = number.partition("-")
        parts = rows[at + 1 : at + 2 + int(last) - int(first)] if first and last else [rows[at]]
        tag = "+".join(part[4] if part[3] == "_" else part[3] for part in parts)
        if len(words := rules.apply(form).words) == 1 and tag != "_":
            counts.setdefault(words[0], Counter())[tag.upper()] += 1
    if not counts:
        raise OratureError(
            f"{path}: holds no tagged words. Give CoNLL-U: a word on each line, with tabs between "
            "its number, form, lemma, tag and the rest."
        )
    return {word: tags.most_common(1)[0][0] for word, tags in counts.items()}
