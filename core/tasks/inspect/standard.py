"""All that is known of good parts, and every view's heat for one picture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Features
from .bank import MemoryBank
from .bench import beside
from .cut import Cut
from .part import SURELY_PART, Cells
from .references import References
from .tiles import tile_weights
from .views import DETAIL, FOREIGN, SURFACE, UNLIKE, Heats

COOL = 0.07
"""Surface heat below this is too low to be drawn."""


class Sight(NamedTuple):
    """What the network made of one picture."""

    coarse: Features
    contrast: Features
    """As `contrast_in` gives it."""
    mask: Features
    """Of the part, on the coarse grid."""
    cut: Cut | None
    """None with no part."""
    tiles: Features | None = None

    @property
    def around(self) -> Cells:
        """The coarse cells in which a foreign thing is looked for."""
        return beside(self.mask, self.cut.pose, self.cut.size) if self.cut else np.ones(self.mask.shape, bool)

    @property
    def bench(self) -> Features:
        """(patches, dim)."""
        return self.coarse[self.around | (self.mask < SURELY_PART[0])]


class Differences(NamedTuple):
    heats: Heats
    residuals: Features | None = None


@dataclass(frozen=True, eq=False)
class Standard:
    bank: MemoryBank
    references: References
    bench: MemoryBank
    tiles: MemoryBank | None

    def differences(self, sight: Sight, without: int | None = None) -> Differences:
        """Perhaps leaving a burst out."""
        cut = sight.cut
        heats = {FOREIGN: self.bench.heat(sight.coarse, sight.contrast[0] * sight.around, without)}
        if not cut:
            return Differences(heats)
        compared = self.references.compare(cut, without)
        heats[SURFACE] = self._surface(cut, (1 - compared.likeness).clip(0) * cut.weights, without)
        heats[UNLIKE] = cut.whole * np.average(1 - compared.likeness, weights=cut.solid)
        if self.tiles and sight.tiles is not None:
            heats[DETAIL] = self.tiles.heat(sight.tiles, tile_weights(cut, sight.tiles.shape), without)
        return Differences({**heats, **compared.heats}, compared.residuals)

    def _surface(self, cut: Cut, bound: Features, without: int | None) -> Features:
        """`bound` is the heat against the nearest parts alone. The bank can only lower it, and takes long to search.

        So it is searched for the hottest cells, and then for those that could still count towards the score.
        """

        def searched(heat: Features, cells: Cells) -> Features:
            return np.where(cells, np.minimum(heat, self.bank.heat(cut.grid, cut.weights * cells, without)), heat)

        hottest = bound >= np.sort(bound, axis=None)[-3 * SURFACE.worst]
        heat = searched(bound, hottest)
        return searched(heat, ~hottest & (bound > min(np.sort(heat[hottest])[-SURFACE.worst], COOL)))
