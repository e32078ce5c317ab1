"""The score above which a view fails a part, from good parts alone."""

import math
from collections.abc import Sequence

import numpy as np

from .views import View

MIN_PARTS = 3
"""With fewer different parts, the threshold is a guess."""
ENOUGH_PARTS = 8
"""With fewer, the margin above the good scores shrinks in proportion, so that doubt leans towards Faulty."""
PRIOR_SPREAD, PRIOR_PARTS = 0.15, 3
"""Of the logarithms of good parts' scores. It counts as so many parts."""
HEADROOM = 1.3
"""Over the highest good score, at most. Where the scores vary widely, the normal curve's tail is far too long."""
MAD_TO_SPREAD = 1.48
"""From the median absolute deviation of a normal distribution to its standard deviation."""
MIN_SCORE = 0.01
"""Noise alone gives this much, though identical shots would give none."""


def threshold_of(view: View, good: Sequence[float], parts: int) -> float:
    """`good` are the scores of shots whose part was left out. They are taken to be log-normal."""
    if not good:
        return view.guess
    logs = np.log(np.maximum(good, MIN_SCORE))
    centre = float(np.median(logs))
    # One odd part, taught after a false alarm, must not blind it to every fault.
    limit = 2 * max(PRIOR_SPREAD, MAD_TO_SPREAD * float(np.median(np.abs(logs - centre))))
    squares = np.square((logs - centre).clip(-limit, limit)).sum()
    spread = math.sqrt((squares + PRIOR_PARTS * PRIOR_SPREAD**2) / (len(logs) - 1 + PRIOR_PARTS))
    likely = math.exp(centre + view.spreads * spread * min(parts / ENOUGH_PARTS, 1))
    measured = math.hypot(min(likely, HEADROOM * math.exp(logs.max())), view.drift)
    return measured if parts >= MIN_PARTS else min(measured, view.guess)


def with_strictness(threshold: float, strictness: float) -> float:
    """0 doubles it, and 1 halves it."""
    return threshold * 2 ** (1 - 2 * strictness)
