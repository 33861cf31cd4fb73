"""ARPA files, in which n-gram models pass between programs."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from orature.errors import OratureError
from orature.files import atomic, read_text
from orature.lm.ngram import RESERVED, Level, NgramModel

_LN_10 = math.log(10)
# For a reserved token that the file leaves out, such as <unk> in a closed vocabulary.
_MISSING_LOG10 = -7.0

_Entries = dict[tuple[str, ...], tuple[float, float]]


def write_arpa(model: NgramModel, path: Path) -> None:
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_lines(model))


def _lines(model: NgramModel) -> Iterator[str]:
    yield "\\data\\\n"
    yield from (f"ngram {n}={len(level.keys)}\n" for n, level in enumerate(model.levels, 1))
    names = [""]
    for n, level in enumerate(model.levels, 1):
        yield f"\n\\{n}-grams:\n"
        history, token = (part.tolist() for part in np.divmod(level.keys, len(model.vocabulary)))
        names = [f"{names[h]}{model.vocabulary[t]} " for h, t in zip(history, token, strict=True)]
        numbers = (level.log_probs / _LN_10).tolist(), (level.backoffs / _LN_10).tolist()
        for name, log_prob, backoff in zip(names, *numbers, strict=True):
            yield f"{log_prob:.6f}\t{name[:-1]}" + (f"\t{backoff:.6f}\n" if backoff else "\n")
    yield "\n\\end\\\n"


def read_arpa(path: Path) -> NgramModel:
    try:
        return _model(_sections(read_text(path)))
    except (ValueError, LookupError) as error:
        raise OratureError(
            f"{path}: not a whole ARPA language model ({error}). Write or copy it again."
        ) from error


def _sections(text: str) -> list[_Entries]:
    sections: list[_Entries] = []
    for line in text.split("\n"):
        fields = line.split()
        if fields == ["\\end\\"] and sections:
            return sections
        if fields == [f"\\{len(sections) + 1}-grams:"]:
            sections.append({})
        elif fields and (n := len(sections)):
            if len(fields) not in (n + 1, n + 2):
                raise ValueError(f"bad line: {line[:60]}")
            backoff = float(fields[-1]) if len(fields) == n + 2 else 0.0
            sections[-1][tuple(fields[1 : n + 1])] = float(fields[0]), backoff
    raise ValueError("no end mark")


def _model(sections: list[_Entries]) -> NgramModel:
    for token in RESERVED:
        sections[0].setdefault((token,), (_MISSING_LOG10, 0.0))
    vocabulary = list(dict.fromkeys([*RESERVED, *(token for (token,) in sections[0])]))
    ids = {token: index for index, token in enumerate(vocabulary)}
    rows: dict[tuple[str, ...], int] = {(): 0}
    levels = []
    for entries in sections:
        keys = np.array([rows[gram[:-1]] * len(ids) + ids[gram[-1]] for gram in entries], np.int64)
        order = keys.argsort()
        rows = dict(zip(entries, order.argsort().tolist(), strict=True))
        log_probs, backoffs = np.array(list(entries.values())).reshape(-1, 2)[order].T * _LN_10
        levels.append(Level(keys[order], log_probs, backoffs))
    return NgramModel(vocabulary, levels)
