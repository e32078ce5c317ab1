"""Whether scores mean what they say."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features

BINS = 10


@dataclass(frozen=True)
class Calibration:
    """In percent."""

    ece: float
    """The expected calibration error: how far the top score lies from the accuracy, over ten bins of that score."""
    right_at_90: float | None
    """The accuracy of answers scored 85 to 95%. None where there were none."""


class CalibrationTally:
    def __init__(self) -> None:
        self._sums = np.zeros((3, 2 * BINS))  # Half bins, so that 85 to 95% can be read off too.

    def add(self, scores: Features, right: np.ndarray) -> None:
        """Each answer's top score, and whether it was right."""
        bins = np.minimum((scores * (2 * BINS)).astype(np.intp), 2 * BINS - 1)
        self._sums += [np.bincount(bins, weights, 2 * BINS) for weights in (None, scores, right)]

    @property
    def calibration(self) -> Calibration:
        counts, scores, right = self._sums
        error = np.abs((scores - right).reshape(BINS, 2).sum(axis=1)).sum() / counts.sum()
        near = slice(round(0.85 * 2 * BINS), round(0.95 * 2 * BINS))
        share = float(100 * right[near].sum() / counts[near].sum()) if counts[near].any() else None
        return Calibration(float(100 * error), share)
