"""The motion that objects share, as those on a belt do.

Two pictures of evenly spaced objects fit several steps, and the shortest may well be backwards. So several velocities
are kept, each with the cost of all that it has left unexplained so far, as in the Viterbi algorithm. Costs are in
unexplained boxes, and places in heights of the picture.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features
from .pairs import FIT, Pairs, Seen, Sight, beyond_noise, centres, share_within, shifted

REACH = 3.0
"""The longest step that is looked for, in an object's lengths. One that is known may grow longer."""
MAX_VOTERS, MAX_STEPS, MAX_VELOCITIES, MAX_RIVALS = 30, 40, 10, 4
CLEARLY = 0.6
"""A box that costs less fits clearly."""
ARRIVAL, MISSED = 0.4, 0.1
"""The cost of a box that has come from outside the view, and of one whose object is in the other picture too."""
BYSTANDER, MAX_BYSTANDERS = 0.1, 4
"""The cost of a box that has stayed behind, and how many such boxes count."""
FIRST_CHANGE, CHANGE = 0.3, 6.0
"""The cost of another velocity. It grows from one to the other as objects travel at the present one."""
DISTANCE, DOUBT = 0.15, 0.25
"""A change costs so much more for each length, and a velocity that is not the best so much for each answer."""
SPEED_SECONDS = 0.5
"""A velocity is a mean over about so long."""
SURROUNDINGS = 3.0
"""The cost of a step under which the pixels do not agree as they do under another."""
NOISE, SAME_SURROUNDINGS, OTHER_SURROUNDINGS = 3.0, 0.15, 0.5
"""In the logarithm of a box's mean difference in levels, plus the noise, above that of its best step."""


@dataclass(frozen=True, eq=False)
class Steps:
    """How far things have moved since the last answer."""

    carried: Features
    resting: Features
    """Less than an object's length. It is not zero if the camera shakes."""


class SharedMotion:
    def __init__(self) -> None:
        self._velocities, self._costs, self._travels = np.zeros((1, 2)), np.zeros(1), np.zeros(1)
        """The best first. A travel is in lengths, and is summed over the objects."""

    @property
    def velocity(self) -> Features:
        """It is remembered while the belt is empty or stands still."""
        return self._velocities[0]

    def update(self, old: Seen, new: Seen, view: Features, seconds: float, before: Sight, now: Sight) -> Steps:
        """From the boxes of two answers in a row, with their pictures."""
        pairs, expected = _voters(old, new, view), self._velocities * seconds
        if not (len(pairs.old) and len(pairs.new) and seconds > 0):
            return Steps(expected[0], np.zeros(2))
        length = float(np.median(pairs.sizes.max(axis=-1)))
        steps = np.vstack([np.zeros(2), expected, _proposed_steps(pairs, expected[0])])
        fits = pairs.costs(steps[:, None])
        resting = int(np.where(_lengths(steps) < FIT * length, fits.min(axis=1) @ pairs.new.weights, np.inf).argmin())

        surprises = _lengths(steps[:, None] - expected) / length
        change = (FIRST_CHANGE + self._travels / 2).clip(max=CHANGE + len(pairs.new) / 4)
        paths = self._costs + np.minimum((surprises / FIT) ** 2 / 2, change) + DISTANCE * surprises
        unexplained = _unexplained(pairs, steps, fits, resting, length, before, now)
        costs, origins = paths.min(axis=1) + unexplained, paths.argmin(axis=1)
        kept = _distinct(steps, costs, FIT * length)[:MAX_VELOCITIES]
        if len(rivals := kept[costs[kept] < costs.min() + SURROUNDINGS][:MAX_RIVALS]) > 1:
            unlike = _unlike_surroundings(pairs, steps[[resting, *rivals]], before, now, length)
            unlike = np.minimum(unlike[1:], unlike[0])  # Any box may be a bystander.
            costs[kept] += np.pad(SURROUNDINGS * np.median(unlike, axis=1), (0, len(kept) - len(rivals)), "maximum")
        kept = kept[np.argsort(costs[kept], kind="stable")]

        origins, carried = origins[kept], (1 - fits[kept].min(axis=1)) @ pairs.new.weights
        travels = self._travels[origins] * (surprises[kept, origins] < FIT)
        gains = np.maximum(min(seconds / SPEED_SECONDS, 0.5), 1 / (1 + 4 * travels))[:, None]
        self._velocities = (1 - gains) * self._velocities[origins] + gains * steps[kept] / seconds
        self._travels = travels + carried.clip(max=2) * (_lengths(self._velocities) * seconds / length).clip(max=1)
        self._costs = costs[kept] - costs[kept[0]] + DOUBT * (kept != kept[0])
        return Steps(steps[kept[0]], steps[resting])


def _lengths(vectors: Features) -> Features:
    return np.linalg.norm(vectors, axis=-1)


def _voters(old: Seen, new: Seen, view: Features) -> Pairs:
    """Of a crowd, the middle is enough."""
    if len(crowd := max(old, new, key=len)) > MAX_VOTERS:
        middle = np.median(centres(crowd.corners), axis=0)
        radius = np.sort(np.abs(centres(crowd.corners) - middle).max(axis=1))[MAX_VOTERS]
        view = np.concatenate([np.maximum(view[:2], middle - radius), np.minimum(view[2:], middle + radius)])
        old, new = (each[share_within(each.corners, view) > 0.5] for each in (old, new))
    return Pairs(old, new, view)


def _proposed_steps(pairs: Pairs, expected: Features) -> Features:
    """Those of the pairs within reach, the commonest first. Each is the mean of those that agree with it."""
    steps, lengths = np.clip(expected, *pairs.steps).reshape(-1, 2), pairs.sizes.max(axis=-1).ravel()
    distances = np.minimum(_lengths(steps) / REACH, _lengths(steps - expected)) / lengths
    nearest = np.argsort(distances + pairs.unlike.ravel() + 9 * (distances > 1))[: (distances <= 1).sum()]
    steps, lengths = steps[nearest[: 10 * MAX_STEPS]], lengths[nearest[: 10 * MAX_STEPS]]
    agreeing = _lengths(steps[:, None] - steps) < FIT / 2 * lengths[:, None]
    means = agreeing @ steps / agreeing.sum(axis=1, keepdims=True)
    firsts = np.flatnonzero(~np.tril(agreeing, -1).any(axis=1))
    return means[firsts[np.argsort(-agreeing[firsts].sum(axis=1), kind="stable")[:MAX_STEPS]]]


def _unexplained(
    pairs: Pairs, steps: Features, fits: Features, resting: int, length: float, before: Sight, now: Sight
) -> Features:
    """For each step. A box is explained if it was carried, has stayed behind, or has passed the border."""
    is_other = _lengths(steps - steps[resting])[:, None] > FIT * length / 2
    # If objects roll or their boxes are rough, no step fits well. That must not favour one that compares few of them.
    usual = float(np.median(best)) if len(best := fits.min(axis=(0, 1))) > 2 else 0
    costs, bystanders = np.zeros((2, len(steps)))
    for boxes, axis, other, ways, outside in ((pairs.old, 2, now, steps, 0), (pairs.new, 1, before, -steps, ARRIVAL)):
        in_view = share_within(shifted(boxes.corners, ways[:, None]), pairs.view) ** 2
        missed = np.minimum(MISSED + boxes.unlike_at(other, ways), in_view.clip(outside))
        carried = beyond_noise(fits.min(axis=axis), usual)
        # A wild step must not get rid of a box by putting it out of view, or gain by one that fits a little better.
        stays = (carried[resting] < CLEARLY) & (carried > np.minimum(carried[resting] + CLEARLY / 2, CLEARLY))
        costs += np.where(stays, carried[resting], np.where(carried < 1, carried, missed)) @ boxes.weights
        bystanders += (stays & is_other) @ boxes.weights
    # Bystanders that all move alike are more likely on a slow belt.
    return costs + bystanders.clip(max=MAX_BYSTANDERS) * (BYSTANDER + _lengths(steps[resting]) / length)


def _distinct(steps: Features, costs: Features, distance: float) -> np.ndarray:
    """The indexes of the steps that have no cheaper one nearby, the cheapest first."""
    order = np.argsort(costs, kind="stable")
    return order[~np.tril(_lengths(steps[order, None] - steps[order]) < distance, -1).any(axis=1)]


def _unlike_surroundings(pairs: Pairs, steps: Features, before: Sight, now: Sight, length: float) -> Features:
    """(steps, boxes), from 0 to 1: how unlike each box is to the place that it would have come from.

    Pixel for pixel, this tells an object from its twin by a speck, or by the grain of the belt around it.
    """
    sources = shifted(pairs.new.corners, -steps[:, None])
    places = np.broadcast_to(centres(pairs.new.corners), (*sources.shape[:2], 2)).reshape(-1, 2)
    differences = now.differences(before, places, centres(sources).reshape(-1, 2), length).reshape(sources.shape[:2])
    inner = pairs.view + 0.05 * length * np.array([1, 1, -1, -1])
    known = (np.minimum(*(share_within(each, inner) for each in (sources, pairs.new.corners))) > 0.99).all(axis=0)
    known &= np.isfinite(differences).all(axis=0)
    unlike = np.log(differences[:, known] + NOISE) if known.any() else np.zeros((len(steps), 1))
    return ((unlike - unlike.min(axis=0) - SAME_SURROUNDINGS) / (OTHER_SURROUNDINGS - SAME_SURROUNDINGS)).clip(0, 1)
