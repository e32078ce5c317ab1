"""Learning from a faulty part that passed, or nearly did."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Features
from ...heads.geometry import unit
from .standard import Differences
from .threshold import ENOUGH_PARTS, threshold_of
from .views import DETAIL, EXTRA, LOCAL_COLOUR, MISSING, SURFACE, Heats, View

MARGIN = 1.15
"""A taught fault is to score so many times the threshold, so that it is caught again when it lies otherwise."""
OBVIOUS = 1.7
"""A fault that scores so many times a threshold is caught however it lies, and needs no lesson."""
CLEARANCE = 1.05
"""A threshold stays so many times above every good part's score."""
CHANCE = 0.25
"""A good part's patch differs by this much in some direction or other."""
FAULT_CELLS = 3
"""The hottest so many are taken to be the fault."""


class Lesson(NamedTuple):
    """A view that looks only for the way in which one fault differs from a good part."""

    view: View
    direction: Features


def with_lessons(differences: Differences, lessons: Iterable[Lesson]) -> Heats:
    heats, residuals = differences
    if residuals is None:
        return heats
    return {**heats, **{view: (residuals @ direction).clip(0) for view, direction in lessons}}


def learnt(
    faults: Iterable[Differences], good: Sequence[Differences], thresholds: Mapping[View, float]
) -> tuple[list[Lesson], dict[View, float], int]:
    """Returns the lessons, all the thresholds, of which none has risen, and how many of the faults may still pass.

    `good` were each left out in turn.
    """
    lessons, new, unlearnt = list[Lesson](), dict(thresholds), 0
    floors = {
        view: _floor(view, [view.score(each.heats[view]) for each in good if view in each.heats]) for view in thresholds
    }
    for heats, residuals in faults:
        scores = {view: view.score(heat) for view, heat in heats.items()}
        # Video is not tiled, so it is not enough that the tiles show it.
        if residuals is None or any(scores[view] > OBVIOUS * thresholds[view] for view in scores.keys() - {DETAIL}):
            continue
        # The view in which it stands out most is made stricter, if that leaves a margin on both sides.
        best = max(scores, key=lambda view: scores[view] / floors[view])
        if scores[best] > MARGIN**2 * floors[best]:
            new[best] = min(new[best], scores[best] / MARGIN)

        lesson = _lesson_of(heats, residuals, thresholds)
        view, own = lesson.view, lesson.view.score(residuals @ lesson.direction)
        others = [view.score(each.residuals @ lesson.direction) for each in good if each.residuals is not None]
        # A good part that was taught as faulty by mistake may differ in no way of its own, and then teaches nothing.
        if own > (floor := max(_floor(view, others), CHANCE)):
            lessons.append(lesson)
            new[view] = max(min(threshold_of(view, others, ENOUGH_PARTS), own / MARGIN**2), floor)
        unlearnt += own < MARGIN**2 * floor and all(score <= new[each] for each, score in scores.items())
    return lessons, new, unlearnt


def _floor(view: View, good: Sequence[float]) -> float:
    return max(CLEARANCE * max(good, default=0), view.drift / 2)


def _lesson_of(heats: Heats, residuals: Features, thresholds: Mapping[View, float]) -> Lesson:
    local = {view: heats[view] / thresholds[view] for view in (SURFACE, EXTRA, MISSING, LOCAL_COLOUR)}
    cells = np.argsort(np.sum(list(local.values()), axis=0), axis=None)[-FAULT_CELLS:]
    reason = max(local, key=lambda view: local[view].ravel()[cells].sum()).reason
    direction = unit(residuals.reshape(-1, residuals.shape[2])[cells].sum(axis=0))
    return Lesson(View(reason, 2, drift=0.1, guess=0.2, spreads=3), direction)
