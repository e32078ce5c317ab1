"""Which taught movement a path is, by the nearest take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...project.contents import TaughtClass
from .paths import FINE_STEPS, STEPS, Path, other_counts, up_to_corners, warped_distances
from .trail import SLOTS, Trail

TOLERANCE, STROKE = 0.27, 3.5
"""How far a straight stroke may be from its take: some 15 degrees. The second is the length of its path."""
MAX_THRESHOLD = 0.8
MAX_COMPARED = 8
"""So many of a class's newest takes set its threshold, which keeps a fit quick."""
MIN_RADIUS = 0.02
"""In the figure's size. Less is the tremor of the landmarks."""
MIN_SHARE = 0.4
"""Of the size of its class's takes, that a movement must have."""
MAX_GAP = 1.0
"""A path that ends within so many radii of its start is a round."""
MAX_GUESSED = 0.4
"""Of a path that is otherwise perfect, this share may have been out of sight."""
MARGIN = 0.1
"""Distances that differ by less are as good as equal."""


@dataclass(frozen=True, eq=False)
class Take:
    path: Path
    openings: tuple[Path, ...]
    """From its start to each pause and each corner on its way."""
    variants: tuple[Path, ...]
    """With more swings or fewer, since nobody counts those of a wave."""

    @staticmethod
    def of(trail: Trail) -> "Take | None":
        """None if nothing moved."""
        if (last := len(trail.times) - 1) < 2 or not (path := trail.path(0, last)) or path.radius < MIN_RADIUS:
            return None
        pauses = [at for at in range(1, last) if trail.is_paused(at) and not trail.is_paused(at - 1)]
        fine = trail.path(0, last, FINE_STEPS) or path
        corners = (Path(each.shape, each.radius * fine.radius) for each in up_to_corners(fine.shape))
        parts = (*(trail.path(0, at) for at in pauses), *corners)
        whole = path.length * path.radius
        openings = tuple(part for part in parts if part and 0.15 < part.length * part.radius / whole < 0.8)
        return Take(path, openings, tuple(other_counts(fine.shape)))

    def distance(self, path: Path) -> float:
        return float(_distances(path, np.array([each.shape for each in (self.path, *self.variants)])).min())


@dataclass(frozen=True)
class Match:
    taught: TaughtClass
    scores: dict[str, float]
    familiarity: float
    """0.5 at the class's threshold."""
    unfinished: bool
    """Whether it may as well be the opening of a longer movement."""


class Matcher:
    def __init__(self, classes: Sequence[tuple[TaughtClass, Sequence[Take]]]) -> None:
        """Each class has one take at least."""
        self.classes = [taught for taught, _ in classes]
        takes = [take for _, some in classes for take in some]
        owners = np.repeat(np.arange(len(classes)), [len(some) for _, some in classes])
        wholes = [path for take in takes for path in (take.path, *take.variants)]
        self._shapes = np.array([path.shape for path in (*wholes, *(path for take in takes for path in take.openings))])
        self._owners = np.repeat(owners, [1 + len(take.variants) for take in takes])
        self._openers = np.repeat(owners, [len(take.openings) for take in takes])
        self._handicaps = np.array([each for take in takes for each in (0, *[MARGIN] * len(take.variants))])
        """So that a variant of one class does not win against a take of another."""
        self._min_radii = MIN_SHARE * np.array([np.median([take.path.radius for take in some]) for _, some in classes])
        self._rounds = np.array([np.median([take.path.gap for take in some]) < MAX_GAP for _, some in classes])
        self.thresholds = np.array([_threshold(some) for _, some in classes])

    @property
    def min_radius(self) -> float:
        return max(float(self._min_radii.min()), MIN_RADIUS)

    @property
    def has_rounds(self) -> bool:
        return bool(self._rounds.any())

    def match(self, trail: Trail, start: int, end: int, only_rounds: bool = False) -> Match | None:
        """None for a path that is too small to be the movement that it is most like."""
        if not (path := trail.path(start, end)) or path.radius < self.min_radius:
            return None
        to_takes, to_openings = np.split(_distances(path, self._shapes), [len(self._owners)])
        nearest = np.array([(to_takes + self._handicaps)[self._owners == at].min() for at in range(len(self.classes))])
        best = int(nearest.argmin())
        if path.radius < self._min_radii[best] or (only_rounds and not self._rounds[best]):
            return None
        weights = np.exp((nearest[best] - nearest) / MARGIN)
        scores = dict(zip((each.name for each in self.classes), (weights / weights.sum()).tolist(), strict=True))
        opening = to_openings[self._openers != best].min(initial=np.inf)
        misfit = (nearest[best] / self.thresholds[best]) ** 2 + (trail.guessed(start, end, path) / MAX_GUESSED) ** 2
        familiarity = float(0.5**misfit)
        return Match(self.classes[best], scores, familiarity, bool(opening < nearest[best] + MARGIN))


def _distances(path: Path, shapes: Features) -> Features:
    """Which hand is in which slot is chance, so both ways are tried."""
    swapped = path.shape.reshape(STEPS, SLOTS, -1)[:, ::-1].reshape(STEPS, -1)
    return np.minimum(warped_distances(path.shape, shapes), warped_distances(swapped, shapes))


def _threshold(takes: Sequence[Take]) -> float:
    """More is allowed where the takes differ, and where they wind, since chance is less likely to come near those."""
    some = takes[-MAX_COMPARED:]
    spread = np.median([min((a.distance(b.path) for a in some if a is not b), default=0.0) for b in some])
    winding = np.median([take.path.length for take in takes]) / STROKE
    return min(float(np.hypot(TOLERANCE * winding**0.5, spread)), MAX_THRESHOLD)
