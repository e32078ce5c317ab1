"""A feature vector for a person's pose, made as that of a hand's shape is."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Features
from ...heads.geometry import unit
from .body import Body

VERSION = 0
DIM = 1024
BANDWIDTH = 0.6

_LIMBS = np.array(
    [(11, 13), (12, 14), (13, 15), (14, 16), (11, 23), (12, 24), (23, 25), (24, 26), (25, 27), (26, 28)]
).T
_FREQUENCIES = np.random.RandomState(0).randn(2 * _LIMBS.shape[1], DIM // 2) / BANDWIDTH


def shape_features(bodies: Sequence[Body]) -> Features:
    """(DIM), or zeros for nobody."""
    if not bodies:
        return np.zeros(DIM, np.float32)
    points = bodies[0].landmarks[:, :2]
    directions = unit(points[_LIMBS[1]] - points[_LIMBS[0]]) * bodies[0].visibility[_LIMBS].min(axis=0)[:, None]
    phases = directions.ravel() / _LIMBS.shape[1] ** 0.5 @ _FREQUENCIES
    return unit(np.hstack([np.cos(phases), np.sin(phases)])).astype(np.float32)
