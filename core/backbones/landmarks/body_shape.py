"""A feature vector for a person's pose, from the directions of their limbs in the picture.

It is made of random Fourier features, as that of a hand's shape is. Changing anything here needs a new `VERSION`.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Features
from ...heads.geometry import unit
from .body import ANKLES, EARS, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Body

VERSION = 2

EXACT_DIM = 512
"""The first part of the vector, which tells left from right and changes with any limb.

The rest describes the arms and the legs apart, and is the same in a mirror. So a pose that is made to the other side,
or with other arms, is still nearest to its class, unless that variant is a class too.
"""

DIM = 3 * EXACT_DIM
STUMP = 0.2, 0.3
"""Lengths of a forearm, in torsos, at which its direction means nothing, and all. A whole one has about 0.5."""
DOWN = np.array([0.0, 1.0])

_LIMBS = np.array([(SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (HIPS, KNEES), (KNEES, ANKLES)])
_SENSITIVITIES = np.array(
    [  # Upper arms, forearms, thighs, shins, and the torso and the head. Legs and torso turn through small angles.
        [0.6, 0.5, 0.7, 0.7, 1.2, 0.8],
        [0.6, 1.0, 0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 1.2, 1.2, 1.5, 0.0],
    ]
).repeat([4, 4, 4, 4, 2, 2], axis=1)
_WEIGHTS = np.array([[0.7], [0.55], [1.0]])
_FREQUENCIES = np.random.RandomState(0).randn(*_SENSITIVITIES.shape, EXACT_DIM // 2) * _SENSITIVITIES[..., None]


def shape_features(bodies: Sequence[Body]) -> Features:
    """(DIM), or zeros for nobody."""
    if not bodies:
        return np.zeros(DIM, np.float32)
    limbs, trunk = _directions(bodies[0])
    parts = _waves(limbs, trunk)
    parts[1:] += _waves(limbs[:, ::-1] * [-1, 1], trunk * [-1, 1])[1:]
    return unit((_WEIGHTS * unit(parts)).ravel()).astype(np.float32)


def _directions(body: Body) -> tuple[Features, Features]:
    """Of the limbs, (4, sides, 2), and of the torso and the head, (2, 2)."""
    points = body.landmarks[:, :2]
    shoulders, hips, ears = (points[list(pair)] for pair in (SHOULDERS, HIPS, EARS))
    torso = unit((hips - shoulders).sum(axis=0))
    # Where neither of a pair is seen, as with legs at a desk, they are taken to hang down.
    trust = (2 * body.visibility[_LIMBS[:, 1]].max(axis=1)).clip(max=1)[:, None, None]
    limbs = trust * unit(points[_LIMBS[:, 1]] - points[_LIMBS[:, 0]]) + (1 - trust) * DOWN
    # A forearm that hangs out of the picture is often marked as a stump that points anywhere. It follows its upper arm.
    length = np.hypot(*(points[list(WRISTS)] - points[list(ELBOWS)]).T)[:, None] / max(body.size, 1)
    limbs[1] += np.interp(length, STUMP, (1, 0)) * (limbs[0] - limbs[1])
    # The network may take a front for a back, so the sides are those of the picture.
    across = np.array([torso[1], -torso[0]])
    if ((shoulders + hips)[0] - (shoulders + hips)[1]) @ across < 0:
        limbs = limbs[:, ::-1]
    # The line through the ears shows the tilt of a head, unless that is seen from the side.
    ear_line = (ears[0] - ears[1]) * np.sign((ears[0] - ears[1]) @ across)
    head = unit(np.array([-ear_line[1], ear_line[0]]) + 0.05 * body.size * torso)
    return limbs, np.array([torso, head])


def _waves(limbs: Features, trunk: Features) -> Features:
    phases = np.append(limbs, trunk) @ _FREQUENCIES
    return np.hstack([np.cos(phases), np.sin(phases)])
