"""The memory bank of good patches, and a part's distance from it (after AnomalyDINO and PatchCore)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features, Indexes
from ...backbones.grids import neighbourhoods
from ...heads.geometry import unit

FINE_PATCHES = 480
POOLING = 0.25
"""The share of its neighbourhood in a patch."""
WORST_PATCHES = 12
"""A part's score is their mean."""
CAPACITY = 9_000


@dataclass(frozen=True, eq=False)
class Cut:
    """A part on the fine grid."""

    patches: Features
    """Those with a weight: (patches, dim)."""
    weights: Features
    """(rows, columns)."""

    @staticmethod
    def of(grid: Features, weights: Features) -> "Cut":
        pooled = (1 - POOLING) * grid + POOLING / 9 * np.sum(neighbourhoods(grid), axis=0)
        return Cut(unit(pooled[weights > 0]), weights)


@dataclass(frozen=True, eq=False)
class MemoryBank:
    patches: Features
    bursts: Indexes
    """That each came from."""

    @staticmethod
    def of(groups: Sequence[tuple[int, Features]], room: int = CAPACITY) -> "MemoryBank":
        """From each burst's patches, evenly thinned to fit."""
        patches = np.concatenate([some for _, some in groups])
        bursts = np.concatenate([np.full(len(some), burst) for burst, some in groups])
        kept = np.linspace(0, len(patches) - 1, min(room, len(patches))).astype(int)
        return MemoryBank(patches[kept], bursts[kept])

    def joined(self, other: "MemoryBank") -> "MemoryBank":
        return MemoryBank(np.concatenate([self.patches, other.patches]), np.concatenate([self.bursts, other.bursts]))

    def heat(self, cut: Cut, without: int | None = None) -> Features:
        """Each patch's weighted cosine distance from the nearest good one, perhaps leaving a burst out."""
        cosines, heat = cut.patches @ self.patches.T, np.zeros_like(cut.weights)
        if without is not None:
            cosines[:, self.bursts == without] = -1
        heat[cut.weights > 0] = 1 - cosines.max(axis=1)
        return heat.clip(0) * cut.weights


def score_of(heat: Features) -> float:
    return float(np.sort(heat, axis=None)[-WORST_PATCHES:].mean())
