"""The locator's regression, kept up to date with a project's pictures. A large one is also kept in the project."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Features
from ...backbones.grids import unpacked
from ...boxes import corners_of
from ...project.contents import Boxes, Scene
from ..interface import SupportSet
from .augmentations import Copy, copies_of, plain_copy
from .locator import DIM
from .look_alikes import look_alikes, templates_of
from .plan import grid_key, sums_key
from .regression import Marked, RunningRegression

TEMPLATES_A_CLASS = 3
MIN_KEPT_COPIES, MAX_UNKEPT_COPIES = 100, 30
"""A project with fewer copies than the first is fitted in a moment. Up to the second are added as it opens."""

Wanted = Mapping[bytes, tuple[Scene, Copy]]
"""By a digest of all that decides a copy's part in the sums, but for the templates."""


@dataclass(frozen=True, eq=False)
class _Included:
    """A copy as the regression has it."""

    scene: Scene
    copy: Copy
    left_out: np.ndarray
    """(rows, columns)."""

    @property
    def marked(self) -> Marked:
        corners, seen = self.copy.placed(corners_of(self.scene.boxes))
        return Marked(corners, [self.scene.boxes[at].label for at in seen], self.left_out.ravel())


class RunningFit:
    def __init__(self) -> None:
        self.regression = RunningRegression()
        self._included: dict[bytes, _Included] = {}
        self._stamp = b""
        """Of the templates that the look-alikes were found by."""
        self._kept: set[bytes] | None = None
        """The copies in the project's own sums, and their stamp. None until those have been read."""

    @property
    def left_out(self) -> dict[int, np.ndarray]:
        """By shot, for those that count."""
        included = self._included.values()
        return {each.scene.shot.id: each.left_out for each in included if each.copy == plain_copy(each.scene)}

    def follow(self, support: SupportSet, *, only_to_keep: bool = False) -> None:
        wanted = {
            digest_of(scene.shot.id, scene.shot.digest, scene.boxes, copy): (scene, copy)
            for rank, scene in enumerate(support.contents.scenes)
            for copy in copies_of(scene, rank)
        }
        if self._kept is None:
            self._restore(support, wanted)
        templates, stamp = _templates(support)
        if only_to_keep and not self._is_due({stamp, *wanted}):
            return
        self._take_out(support, wanted)
        for name, (scene, copy) in wanted.items():
            old = self._included.get(name)
            if (old and stamp == self._stamp) or (grid := stored_grid(support, scene, copy)) is None:
                continue
            new = self._included[name] = _Included(scene, copy, _left_out(grid, scene.boxes, copy, templates))
            if old:
                self.regression.change_left_out(grid, old.marked, new.marked, _seed(grid))
            else:
                self.regression.add(grid, new.marked, _seed(grid))
        self._stamp = stamp
        if self._is_due({stamp, *self._included}):
            self._keep(support)

    def _take_out(self, support: SupportSet, wanted: Wanted) -> None:
        for name in [name for name in self._included if name not in wanted]:
            old = self._included.pop(name)
            if (grid := stored_grid(support, old.scene, old.copy)) is None:  # Its part can no longer be worked out.
                self.regression, self._included = RunningRegression(), {}
                return
            self.regression.add(grid, old.marked, _seed(grid), -1)

    def _is_due(self, present: set[bytes]) -> bool:
        """Sums that hold a removed picture are replaced at once."""
        kept = self._kept or set()
        return not kept <= present or (len(present) > MIN_KEPT_COPIES and len(present - kept) > MAX_UNKEPT_COPIES)

    def _keep(self, support: SupportSet) -> None:
        names, masks = [self._stamp, *self._included], [each.left_out for each in self._included.values()]
        worthwhile = len(names) > MIN_KEPT_COPIES
        index = (
            np.frombuffer(b"".join(names), np.uint8).reshape(len(names), -1),
            np.array([mask.shape for mask in masks]),
            np.packbits(np.concatenate([np.zeros(0, bool), *map(np.ravel, masks)])),
        )
        support.keep(sums_key(support.extractor), (*index, *self.regression.arrays()) if worthwhile else None)
        self._kept = set(names) if worthwhile else set()

    def _restore(self, support: SupportSet, wanted: Wanted) -> None:
        self._kept = set()
        if not (arrays := support.kept(sums_key(support.extractor))):
            return
        try:
            digests, shapes, bits, *sums = arrays
            stamp, *names = (row.tobytes() for row in digests)
            self._kept = {stamp, *names}
            masks = np.split(np.unpackbits(bits).astype(bool), shapes.prod(axis=1).cumsum())[:-1]
            included = {
                name: _Included(*wanted[name], mask.reshape(shape))
                for name, mask, shape in zip(names, masks, shapes, strict=True)
            }
            self.regression, self._included, self._stamp = RunningRegression.of(sums), included, stamp
        except (KeyError, TypeError, ValueError):  # They hold a picture that has changed, or they are damaged.
            self._kept = {b"unusable"}


def stored_grid(support: SupportSet, scene: Scene, copy: Copy) -> Features | None:
    arrays = support.arrays(scene.shot.id, grid_key(support.extractor, copy))
    return unpacked(arrays[0]) if arrays else None


def digest_of(*values: object) -> bytes:
    return hashlib.sha256(repr(values).encode()).digest()


def _seed(grid: Features) -> int:
    return int(abs(grid[0, 0, 0]) * 1e6)


def _templates(support: SupportSet) -> tuple[Features, bytes]:
    """Of the first boxes of each class, so that they soon stop changing. Also a digest of which they are."""
    seen, found, sources = Counter[int | None](), [np.zeros((0, DIM), np.float32)], list[Sequence[object]]()
    for scene in support.contents.scenes:
        first = []
        for box in scene.boxes:
            seen[box.label] += 1
            first += [box] if box.label and seen[box.label] <= TEMPLATES_A_CLASS else []
        if first and (grid := stored_grid(support, scene, plain_copy(scene))) is not None:
            found.append(templates_of(grid, corners_of(first)))
            sources.append((scene.shot.id, grid.shape, [box.corners for box in first]))
    return np.concatenate(found), digest_of(sources)


def _left_out(grid: Features, boxes: Boxes, copy: Copy, templates: Features) -> np.ndarray:
    corners, seen = copy.placed(corners_of(boxes))
    own = templates_of(grid, corners[[boxes[at].label is not None for at in seen]])
    return look_alikes(grid, corners, np.concatenate([templates, own])).reshape(grid.shape[:2])
