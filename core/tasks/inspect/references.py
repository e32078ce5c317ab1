"""Whole good parts, and the comparison of a part with the nearest of them, place by place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Features, Indexes
from ...backbones.grids import cell_centres, packed, unpacked
from ...heads.geometry import unit
from .cut import BLACK, Cut, centres_of, sampled
from .views import EXTRA, FEWER, LOCAL_COLOUR, LOST_COLOUR, MISSING, MORE, NEW_COLOUR, OVERALL_COLOUR, SIZE, Heats

NEAREST = 3
"""A difference counts only if it is one from each of so many good parts."""
REPEAT_PENALTY = 10.0
"""A second picture of one part is among them only if there are no other parts."""
COLOUR_WEIGHT = 0.2
"""Of colour and size beside the layout, in choosing them."""
REACH, REACH_PENALTY = 1.2, 0.2
"""In cells. Beyond it, the cosine of two patches loses so much for each square cell."""
ALIGNING_STEPS, STIFFNESS = 4, 1e-4
OFFSETS = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 5, dtype=np.float32)] * 2), axis=-1).reshape(-1, 1, 2)
"""In cells: where a colour is looked for."""
NO_OFFSET = len(OFFSETS) // 2
BRIGHTNESS, LIGHT = 0.25, 0.4
"""As logarithms: how much brighter or darker a part may be on its own, and how far the bench may vouch for more."""
SHADING = 0.7
"""So much of a difference in brightness at one place is put down to shadows and glints."""
KINDS, KIND_SHARPNESS = 16, 30.0


class Summary(NamedTuple):
    """Of one part, or of several along a first axis."""

    layout: Features
    colour: Features
    light: Features
    sizes: Features

    @staticmethod
    def of(cut: Cut) -> "Summary":
        return Summary(cut.layout, cut.colour, cut.light, cut.sizes)

    @staticmethod
    def stacked(summaries: Sequence["Summary"]) -> "Summary":
        return Summary(*map(np.stack, zip(*summaries, strict=True)))

    def colour_distances(self, one: "Summary") -> Features:
        """The light may have changed as the bench's colour has, or the bench may be another."""
        shifts = one.colour - self.colour - np.multiply.outer([0, 1], (one.light - self.light).clip(-LIGHT, LIGHT))
        brighter = shifts.mean(axis=-1, keepdims=True)
        return np.linalg.norm(shifts - brighter.clip(-BRIGHTNESS, BRIGHTNESS), axis=-1).min(axis=0)

    def size_distances(self, one: "Summary") -> Features:
        return np.abs(self.sizes - one.sizes).max(axis=-1)

    def distances(self, one: "Summary") -> Features:
        return 1 - self.layout @ one.layout + COLOUR_WEIGHT * (self.colour_distances(one) + self.size_distances(one))


class Comparison(NamedTuple):
    heats: Heats
    likeness: Features
    """Each patch's cosine with the nearest on those parts, at any place: (rows, columns)."""
    residuals: Features
    """Each patch less the good ones at its place, weighted: (rows, columns, dim)."""


@dataclass(frozen=True, eq=False)
class References:
    """The first axis is that of the parts. A part with fewer cells than the others repeats some."""

    bursts: Indexes
    summaries: Summary
    patches: NDArray[np.int8]
    """(parts, cells, dim)."""
    places: Features
    """(parts, cells, 2), as shares of the cut."""
    maps: Features
    """(parts, height, width, 6): red, green, blue, and the cut's `weights`, `solid` and `inside`."""
    kinds: Features
    """The centres of clusters of patches: (kinds, dim)."""
    amounts: Features
    """(parts, kinds)."""

    @staticmethod
    def of(parts: Sequence[tuple[int, Cut]]) -> "References":
        cuts = [cut for _, cut in parts]
        cells, centres = max(cut.weights.size for cut in cuts), centres_of(cuts[0].colours.shape)
        kinds = _kinds_of(np.concatenate([cut.patches[::3] for cut in cuts]))
        layers = ((cut.colours, cut.weights, cut.solid, cut.inside) for cut in cuts)
        return References(
            np.array([burst for burst, _ in parts]),
            Summary.stacked([Summary.of(cut) for cut in cuts]),
            np.stack([np.resize(packed(cut.grid), (cells, cut.grid.shape[2])) for cut in cuts]),
            np.stack([np.resize(cell_centres(*cut.weights.shape), (cells, 2)) for cut in cuts]),
            np.stack([np.dstack([sampled(layer, centres) for layer in some]) for some in layers]),
            kinds,
            np.stack([_amounts(_memberships(cut, kinds)) for cut in cuts]),
        )

    @property
    def same_burst(self) -> NDArray[np.bool_]:
        return self.bursts == self.bursts[:, None]

    def compare(self, cut: Cut, without: int | None = None) -> Comparison:
        """Perhaps leaving a burst out."""
        own, shape = Summary.of(cut), cut.weights.shape
        distances = self.summaries.distances(own)
        is_repeat = (self.same_burst & (distances < distances[:, None])).any(axis=1)
        order = np.argsort(distances + REPEAT_PENALTY * is_repeat, kind="stable")
        nearest = order[self.bursts[order] != without][:NEAREST]
        extra, missing, new, lost, cosines, matches = map(
            np.stack, zip(*(self._against(cut, at) for at in nearest), strict=True)
        )
        memberships, whole = _memberships(cut, self.kinds), cut.whole
        surplus = _amounts(memberships) - self.amounts[nearest]
        more = memberships / memberships.max(axis=0) * surplus.min(axis=0).clip(0)
        heats = {
            EXTRA: extra.min(axis=0),
            MISSING: missing.min(axis=0),
            NEW_COLOUR: new.min(axis=0),
            LOST_COLOUR: lost.min(axis=0),
            LOCAL_COLOUR: np.minimum(new, lost).min(axis=0),
            OVERALL_COLOUR: whole * float(self.summaries.colour_distances(own)[nearest].min()),
            SIZE: whole * float(self.summaries.size_distances(own)[nearest].min()),
            FEWER: whole * float((-surplus).min(axis=0).max().clip(0)),
            MORE: more.max(axis=1),
        }
        return Comparison(
            {view: heat.reshape(shape) for view, heat in heats.items()},
            cosines.max(axis=0).reshape(shape),
            (cut.grid - matches.mean(axis=0).reshape(cut.grid.shape)) * cut.weights[..., None],
        )

    def _against(self, cut: Cut, at: int) -> tuple[Features, ...]:
        """For each of the cut's cells: four heats, its best cosine, and its match on that part."""
        patches, places, maps = unpacked(self.patches[at]), self.places[at], self.maps[at]
        cosines = cut.grid.reshape(cut.weights.size, -1) @ patches.T
        cells = np.array(cut.weights.shape[::-1], np.float32)
        colours, marks = np.ascontiguousarray(maps[..., :3]), np.ascontiguousarray(maps[..., 3:])
        targets, best = places[cosines.argmax(axis=1)], cosines.max(axis=1)
        trust = cut.solid.ravel() * sampled(marks, targets[None])[0, :, 1] * best.clip(0) ** 4
        centres = cell_centres(*cut.weights.shape)
        aligned = _aligned(centres, targets, trust + 1e-6, cells)
        weights, solid, inside = sampled(marks, aligned[None])[0].T
        seen = inside * cut.inside.ravel()

        squares = sum(np.square(np.subtract.outer(aligned[:, n], places[:, n]) * cells[n]) for n in (0, 1))
        near = cosines - REACH_PENALTY * np.maximum(squares - REACH**2, 0)
        extra = (1 - near.max(axis=1)).clip(0, 1) * cut.weights.ravel()
        missing = (1 - near.max(axis=0)).clip(0, 1)[np.argmin(squares, axis=1)] * weights

        # The overall colour has a view of its own, so here it is taken out, and the light with it.
        own, theirs = sampled(cut.colours, centres + OFFSETS / cells), sampled(colours, aligned + OFFSETS / cells)
        shares = cut.solid.ravel() * seen + 1e-6
        gain = (shares @ (theirs[NO_OFFSET] + 1)) / (shares @ (own[NO_OFFSET] + 1))
        own, theirs, either = np.log(own * gain + BLACK), np.log(theirs + BLACK), np.maximum(cut.solid.ravel(), solid)
        new, lost = (_least(shifts) * either * seen for shifts in (own[NO_OFFSET] - theirs, theirs[NO_OFFSET] - own))
        return extra * seen, missing * seen * cut.seam.ravel(), new, lost, best, patches[near.argmax(axis=1)]


def _least(shifts: Features) -> Features:
    """shifts: (offsets, cells, 3). Returns the size of each cell's smallest."""
    shifts = shifts @ (np.eye(3, dtype=np.float32) - SHADING / 3)
    return np.sqrt(np.einsum("...c,...c", shifts, shifts).min(axis=0))


def _aligned(places: Features, targets: Features, trust: Features, cells: Features) -> Features:
    """The places, moved by the affine map that takes most of them to their targets."""
    rows, weights, moved = np.column_stack([places - 0.5, np.ones_like(trust)]), trust, places
    for _ in range(ALIGNING_STEPS):
        weighted = rows.T * (weights / weights.sum())
        moved = places + rows @ np.linalg.solve(weighted @ rows + STIFFNESS * np.eye(3), weighted @ (targets - places))
        weights = trust / (1 + np.square((moved - targets) * cells).sum(axis=1)) ** 2
    return moved.astype(np.float32)


def _kinds_of(patches: Features) -> Features:
    """By K-means on the sphere."""
    kinds = patches[np.linspace(0, len(patches) - 1, KINDS).astype(int)]
    for _ in range(8):
        kinds = unit(np.eye(KINDS, dtype=np.float32)[(patches @ kinds.T).argmax(axis=1)].T @ patches + 1e-3 * kinds)
    return kinds


def _memberships(cut: Cut, kinds: Features) -> Features:
    """(cells, kinds), which sum to 1."""
    odds = np.exp(KIND_SHARPNESS * (cut.grid.reshape(cut.weights.size, -1) @ kinds.T))
    return odds / odds.sum(axis=1, keepdims=True) * (cut.solid.reshape(-1, 1) / cut.solid.sum()) + 1e-12


def _amounts(memberships: Features) -> Features:
    """The root evens out the noise of large and small counts."""
    return np.sqrt(memberships.sum(axis=0))
