"""The ways of looking at a part. Each gives a map of heat, has a threshold of its own, and can fail the part."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Features

WORDS = {
    "foreign": "this is not the part",
    "size": "the size or outline differs",
    "missing": "something is missing here",
    "extra": "something is extra here",
    "surface": "the surface differs",
    "colour": "the colour differs",
}
"""For each reason."""


@dataclass(frozen=True, eq=False)
class View:
    reason: str
    worst: int
    """A part's score is the mean of so many of its hottest cells."""
    drift: float = 0.0
    """What another day's light and placing add to a score, which shots taken together do not show."""
    guess: float = 1.0
    """The threshold while there are too few parts to measure one. It suits parts that are very much alike."""
    spreads: float = 2.5
    """How far the threshold lies above the scores of good parts, in their standard deviations."""
    telling: float = 1.0
    """How much its failing says about the kind of fault. Most faults upset several views."""

    def score(self, heat: Features) -> float:
        return float(np.sort(heat, axis=None)[-self.worst :].mean())


Heats = Mapping[View, Features]

SURFACE = View("surface", 16, drift=0.05, guess=0.14, spreads=1.35, telling=1.1)
"""Each patch against the nearest good one, anywhere on any part."""
EXTRA = View("extra", 8, drift=0.1, guess=0.25)
"""Each patch against those at the same place on the nearest good parts."""
MISSING = View("missing", 3, drift=0.1, guess=0.2, telling=1.6)
"""The reverse: each patch of those parts against the ones at the same place on this."""
NEW_COLOUR = View("extra", 3, drift=0.12, guess=0.18, telling=0.6)
"""The colour at each place, looked for at about that place on those parts."""
LOST_COLOUR = View("missing", 3, drift=0.12, guess=0.18, telling=0.6)
"""The reverse, which shows a small piece that has gone and left the plain colour around it."""
LOCAL_COLOUR = View("colour", 3, drift=0.12, guess=0.18, telling=0.9)
"""Both at once: one colour has taken the place of another."""
OVERALL_COLOUR = View("colour", 1, drift=0.08, guess=0.1, telling=2)
SIZE = View("size", 1, drift=0.1, guess=0.12, telling=2)
FEWER = View("missing", 1, drift=0.08, guess=0.1)
MORE = View("extra", 1, drift=0.08, guess=0.1)
"""How much there is of each kind of patch, wherever it lies."""
FOREIGN = View("foreign", 1, drift=0.3, guess=0.4, telling=2)
"""Each coarse patch beside the part against the nearest of the bench's."""
UNLIKE = View("foreign", 1, drift=0.45, guess=0.5, telling=40)
"""The mean distance of the part's patches. Another thing altogether fails every view, and this one says why."""
DETAIL = View("surface", 2, drift=0.08, guess=0.2, telling=1.1)
"""As `SURFACE`, on the tiles of a large still picture."""

COLOURS = NEW_COLOUR, LOST_COLOUR, LOCAL_COLOUR, OVERALL_COLOUR
VIEWS = SURFACE, EXTRA, MISSING, *COLOURS, SIZE, FEWER, MORE, FOREIGN, UNLIKE, DETAIL
WHOLE_PART = OVERALL_COLOUR, SIZE, FEWER, UNLIKE
"""These cannot say where."""
