"""The memory bank of good patches, and a part's distance from it (after AnomalyDINO and PatchCore)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features, Indexes

CAPACITY = 9_000
BLOCK = 512
"""So many patches are compared at a time, which bounds the memory."""
BRIEF = np.linalg.qr(np.random.RandomState(0).randn(384, 128)).Q.astype(np.float32)
"""A random projection, which keeps distances roughly as they are."""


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

    def heat(self, grid: Features, weights: Features, without: int | None = None) -> Features:
        """Each patch's weighted cosine distance from the nearest good one, perhaps leaving a burst out."""
        good = self.patches if without is None else self.patches[self.bursts != without]
        patches, heat = grid[weights > 0], np.zeros_like(weights)
        blocks = np.split(patches, range(BLOCK, len(patches), BLOCK))
        heat[weights > 0] = np.concatenate([1 - (block @ good.T).max(axis=1, initial=0) for block in blocks])
        return heat.clip(0) * weights
