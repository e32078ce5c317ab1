"""The shape of a movement, free of its place, size and speed, and the distance between two shapes."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Features

STEPS, FINE_STEPS = 32, 96
MAX_MISMATCH = 0.5
"""Two swings are alike if they differ by less than this share of their own size."""
CORNER = 0.25
"""The cosine of the least turn that is a corner: some 75 degrees."""
TREMOR = 0.25
"""A wobble that is smaller than this share of a path's radius adds nothing to its length."""


@dataclass(frozen=True, eq=False)
class Path:
    shape: Features
    """(STEPS, dim): evenly spaced along the way, around their mean, and with a radius of 1. Direction is kept."""
    radius: float
    """How large it was, in the units that it was given in."""

    @property
    def length(self) -> float:
        """In radii: 3.5 for a straight stroke, and 6.3 for a circle."""
        return float(lengths(np.diff(self.shape, axis=0)).sum())

    @property
    def gap(self) -> float:
        """From its end to its start, in radii."""
        return float(lengths(self.shape[-1] - self.shape[0]))


def lengths(vectors: Features) -> Features:
    return np.sqrt((vectors**2).sum(axis=-1))


def path_of(places: Features, steps: int = STEPS) -> Path | None:
    """places: (frames, dim). Rests leave no trace, since steps are spaced by distance. None if nothing moved."""
    if len(places) < 3:
        return None
    steady = places.copy()
    steady[1:-1] = _without_slips(places)
    tremor, kept = TREMOR * lengths(steady - steady.mean(axis=0)).max() / 2, [steady[0]]
    for place in steady[1:-1]:
        if (step := place - kept[-1]) @ step > tremor**2:
            kept.append(place)
    return evenly_spaced(np.array([*kept, steady[-1]]), steps)


def evenly_spaced(places: Features, steps: int = STEPS) -> Path | None:
    along = np.cumsum([0, *lengths(np.diff(places, axis=0))])
    at = np.interp(np.linspace(0, along[-1], steps), along, np.arange(len(places)))
    before = np.minimum(at.astype(int), len(places) - 2)
    shape = places[before] + (at - before)[:, None] * (places[before + 1] - places[before])
    shape -= shape.mean(axis=0)
    radius = float(np.sqrt((shape**2).sum() / steps))
    return Path(shape / radius, radius) if radius > 1e-6 else None


def up_to_corners(shape: Features) -> list[Path]:
    """From the start to each place where the path turns sharply. shape: (FINE_STEPS, dim)."""
    arm = FINE_STEPS // 12
    strokes = shape[arm:] - shape[:-arm]
    strokes /= lengths(strokes)[:, None].clip(min=1e-9)
    cosines = np.pad((strokes[arm:] * strokes[:-arm]).sum(axis=1), arm, constant_values=1)
    corners = (at for at in np.flatnonzero(cosines < CORNER) if at - arm + cosines[at - arm : at + arm].argmin() == at)
    return list(filter(None, (evenly_spaced(shape[: at + 1]) for at in corners)))


def other_counts(shape: Features) -> list[Path]:
    """Of a path in which a swing comes twice in a row, as in a wave: the path with up to three swings more, and with
    one fewer if that leaves two. shape: (FINE_STEPS, dim).
    """

    def mismatch(start: int, period: int, times: int = 2) -> float:
        swings = shape[start : start + times * period]
        if len(swings) < times * period:
            return np.inf
        spread = lengths(swings - swings.mean(axis=0)).mean()
        return lengths(swings[period:] - swings[:-period]).mean() / spread

    periods = range(FINE_STEPS // 10, FINE_STEPS // 2 + 1)
    places = [(start, period) for period in periods for start in range(0, FINE_STEPS - 2 * period + 1, 2)]
    start, period = min(places, key=lambda place: mismatch(*place))
    if mismatch(start, period) > MAX_MISMATCH:
        return []
    fewer = min(mismatch(at, period - 1, 3) for at in range(FINE_STEPS)) < MAX_MISMATCH
    before, swing, after = np.split(shape, [start, start + period])
    paths = (evenly_spaced(np.vstack([before, *[swing] * count, after])) for count in (*[0] * bool(fewer), 2, 3, 4))
    return list(filter(None, paths))


def _without_slips(places: Features) -> Features:
    """A landmark that is misplaced for one frame is outvoted by its neighbours in time."""
    return np.median([places[:-2], places[1:-1], places[2:]], axis=0)


def warped_distances(shape: Features, others: Features) -> Features:
    """Dynamic time warping (Sakoe and Chiba, 1978), in which neither path may run more than twice as fast.

    shape: (STEPS, dim). others: (paths, STEPS, dim). Returns (paths): the root mean square of the matched distances.
    """
    costs = (shape**2).sum(axis=1)[:, None] + (others**2).sum(axis=2)[:, None] - 2 * shape @ others.mT
    costs = np.pad(costs.transpose(1, 2, 0), ((2, 0), (2, 0), (0, 0)))
    total = np.full_like(costs, np.inf)
    total[1, 1] = 0
    for row in range(2, STEPS + 2):
        even = total[row - 1, 1:-1] + costs[row, 2:]
        slower = total[row - 1, :-2] + 2 * costs[row, 1:-1]
        faster = total[row - 2, 1:-1] + 2 * costs[row - 1, 2:]
        total[row, 2:] = np.minimum(even, np.minimum(slower, faster)) + costs[row, 2:]
    return np.sqrt(total[-1, -1].clip(0) / (2 * STEPS))
