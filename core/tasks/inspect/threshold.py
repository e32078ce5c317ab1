"""The score above which a part is faulty, from good parts alone, or with faulty ones too."""

import math
from collections.abc import Sequence

import numpy as np

MIN_PARTS = 3
"""With fewer different parts, the threshold is a guess."""
SPREADS = 1.5
DRIFT = 0.06
"""What another day's light and placing add to a score, which shots taken together do not show."""
PRIOR_SPREAD, PRIOR_PARTS = 0.15, 3
"""Of the logarithms of good parts' scores. It counts as so many parts."""
ONE_PART_FACTOR = 2.0
"""Another part differs so much more from a part than that part differs from itself."""
MIN_SCORE = 0.02
"""Noise alone gives this much, though identical shots would give none."""


def threshold_of(good: Sequence[float], faulty: Sequence[float]) -> float:
    """`good` are the scores of parts that were left out of the bank. They are taken to be log-normal."""
    logs = np.log(np.maximum(good, MIN_SCORE))
    centre = float(np.median(logs))
    # One odd part, taught after a false alarm, must not blind it to every fault.
    squares = np.square((logs - centre).clip(-2 * PRIOR_SPREAD, 2 * PRIOR_SPREAD)).sum()
    spread = math.sqrt((squares + PRIOR_PARTS * PRIOR_SPREAD**2) / (len(logs) - 1 + PRIOR_PARTS))
    alone = math.hypot(math.exp(centre + SPREADS * spread), DRIFT)
    if not faulty:
        return alone
    faintest = float(np.quantile(faulty, 0.1))
    between = min(0.97 * faintest, math.sqrt(alone * faintest))
    return min(max(between, math.exp(centre + spread)), 1.1 * alone)


def with_strictness(threshold: float, strictness: float) -> float:
    """0 doubles it, and 1 halves it."""
    return threshold * 2 ** (1 - 2 * strictness)
