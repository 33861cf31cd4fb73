"""Small SVG plots for report pages."""

from collections.abc import Sequence
from html import escape

_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 290, 30, 160


def plot(title: str, across: str, xs: Sequence[float], ys: Sequence[float], joined: bool) -> str:
    """Points, with the least and the greatest value written on each axis."""
    x, y = _placed(xs, _LEFT + 10, _RIGHT - 10), _placed(ys, _BOTTOM - 10, _TOP + 10)
    marks = [f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#555"/>']
    if joined:
        line = " ".join(f"{a},{b}" for a, b in zip(x, y, strict=True))
        marks.append(f'<polyline points="{line}" fill="none" stroke="#1f5fa8" stroke-width="2"/>')
    marks += [
        f'<circle cx="{a}" cy="{b}" r="3" fill="#1f5fa8"/>' for a, b in zip(x, y, strict=True)
    ]
    middle = (_LEFT + _RIGHT) // 2
    labels = [(middle, 18, "middle", title), (middle, _BOTTOM + 32, "middle", across)]
    for end in (min, max):
        labels.append((end(x), _BOTTOM + 16, "middle", f"{end(xs):.3g}"))
        labels.append((_LEFT - 6, y[ys.index(end(ys))] + 4, "end", f"{end(ys):.4g}"))
    marks += [
        f'<text x="{a}" y="{b}" text-anchor="{side}">{escape(t)}</text>' for a, b, side, t in labels
    ]
    frame = f'role="img" aria-label="{escape(title)}" width="300" height="200" font-size="13"'
    return f"<svg {frame}>{''.join(marks)}</svg>\n"


def _placed(values: Sequence[float], first: int, last: int) -> list[int]:
    span = max(values) - min(values) or 1
    return [round(first + (last - first) * (value - min(values)) / span) for value in values]
