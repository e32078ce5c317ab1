"""Accuracy against shots, as SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from ..results import Row

# Okabe and Ito's colours. The dashes tell lines apart without them.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
_DASHES = ("none", "7 4", "2 4", "10 3 2 3")
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 424, 12, 222


def accuracy_chart(title: str, lines: Mapping[str, Sequence[Row]]) -> str:
    """A figure with one line for each name. The bars are the 95% intervals."""
    rows = [row for line in lines.values() for row in line]
    shots = sorted({row["shots"] for row in rows})
    low = min(max(10 * math.floor(min(row["accuracy"] - (row["ci95"] or 0) for row in rows) / 10), 0), 90)
    high = max(min(10 * math.ceil(max(row["accuracy"] + (row["ci95"] or 0) for row in rows) / 10), 100), low + 10)

    def x(count: int) -> float:
        share = (count - shots[0]) / (shots[-1] - shots[0]) if shots[1:] else 0.5
        return round(_LEFT + 20 + share * (_RIGHT - _LEFT - 40), 1)

    def y(percent: float) -> float:
        return round(_BOTTOM - (min(max(percent, low), high) - low) / (high - low) * (_BOTTOM - _TOP), 1)

    parts, legend = [], []
    for percent in range(low, high + 1, 10 if high - low > 30 else 5):
        parts.append(f'<path class="grid" d="M{_LEFT} {y(percent)}H{_RIGHT}"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y(percent) + 4}" text-anchor="end">{percent}%</text>')
    parts += [f'<text x="{x(count)}" y="{_BOTTOM + 18}" text-anchor="middle">{count}</text>' for count in shots]
    parts.append(f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_BOTTOM + 34}" text-anchor="middle">shots</text>')
    for at, (name, line) in enumerate(lines.items()):
        colour = _COLOURS[at % len(_COLOURS)]
        pen = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{_DASHES[at % len(_DASHES)]}" fill="none"'
        points = " ".join(f"{x(row['shots'])},{y(row['accuracy'])}" for row in line)
        parts.append(f'<polyline points="{points}" {pen}/>')
        for row in line:
            across, middle, reach = x(row["shots"]), row["accuracy"], row["ci95"] or 0
            parts.append(f'<path d="M{across} {y(middle - reach)}V{y(middle + reach)}" stroke="{colour}"/>')
            parts.append(f'<circle cx="{across}" cy="{y(middle)}" r="3" fill="{colour}"/>')
        legend.append(f'<span><svg width="28" height="10"><path d="M0 5H28" {pen}/></svg> {escape(name)}</span>')
    label = escape(f"Accuracy against shots on {title}")
    return (
        f'<figure class="chart"><figcaption>{escape(title)}</figcaption>'
        f'<svg viewBox="0 0 432 262" role="img" aria-label="{label}">{"".join(parts)}</svg>'
        f'<div class="legend">{"".join(legend)}</div></figure>'
    )
