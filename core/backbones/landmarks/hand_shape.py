"""A feature vector for the shape of one or two hands, whose cosines fall as the shapes differ.

The measurements pass through random Fourier features (Rahimi and Recht, 2007), so that the linear heads act as they
would with a Gaussian kernel. Changing anything here needs a new `VERSION`, since projects cache the result.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Features
from ...heads.geometry import unit
from .hand import BONES, FINGERTIPS, MIDDLE_KNUCKLE, PALM, THUMB_BASE, THUMB_TIP, WRIST, Hand

VERSION = 2
BANDWIDTH = 0.45
DOWN_WEIGHT, DIRECTION_WEIGHT = 0.2, 0.15

UPRIGHT_DIM = 513
"""The first part of the vector, which does not change when a hand tilts, unless it points down."""

DIM = UPRIGHT_DIM + 512

_PAIRS = np.array([(a, b) for a in range(21) for b in range(a) if a in FINGERTIPS or b in FINGERTIPS]).T
# Unlike a Generator, RandomState draws the same numbers in every release of NumPy.
_FREQUENCIES = np.random.RandomState(0).randn(2, _PAIRS.shape[1] + 6, 256) / BANDWIDTH


def shape_features(hands: Sequence[Hand]) -> Features:
    """(DIM), or zeros for no hand. The order of two hands does not matter."""
    if not hands:
        return np.zeros(DIM, np.float32)
    upright, directed = unit(np.sum([_one_hand(hand) for hand in hands], axis=0))
    return unit(np.concatenate([unit(np.append(upright, len(hands) - 1)), directed])).astype(np.float32)


def _one_hand(hand: Hand) -> Features:
    """Distances do not change in a mirror, and directions are mirrored for a left hand, so either hand will do."""
    bone = np.linalg.norm(np.diff(hand.pose[np.array(BONES)], axis=1), axis=-1).mean() + 1e-6
    distances = np.linalg.norm(hand.pose[_PAIRS[0]] - hand.pose[_PAIRS[1]], axis=1) / (3.2 * bone)
    points = hand.landmarks[:, :2] * [1 if hand.right else -1, 1]
    directions = unit(points[[MIDDLE_KNUCKLE, THUMB_TIP]] - points[[WRIST, THUMB_BASE]])
    # A hand points where its outstretched digits do, so the thumb decides only when the fingers are curled.
    tips = np.array(FINGERTIPS)
    reach = np.linalg.norm(hand.pose[tips] - hand.pose[list(PALM)].mean(axis=0), axis=1) / bone
    outstretched = np.clip((reach - 1.6) / 0.6, 0, 1)
    pointing = outstretched @ unit(points[tips] - points[tips - 2]) / max(outstretched.sum(), 1)
    down = np.clip(2 * np.array([directions[0, 1], pointing[1]]) - 1, 0, 1)
    shape = np.concatenate([distances / len(distances) ** 0.5, DOWN_WEIGHT * down])
    measurements = [np.append(shape, weight * directions) for weight in (0, DIRECTION_WEIGHT)]
    phases = np.vecmat(measurements, _FREQUENCIES)
    return np.hstack([np.cos(phases), np.sin(phases)])
