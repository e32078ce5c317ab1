"""Fitting the `Details` only when their crops have changed. Those of many crops are also kept in the project."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...arrays import Features
from ...backbones.grids import unpacked
from ..interface import SupportSet
from .crops import MIN_SHARP_A_CLASS, sharp_examples, sharp_patches
from .details import Details
from .locator import DIM
from .plan import details_key, sharp_key
from .running_fit import digest_of

MIN_KEPT_PATCHES = 40_000


class DetailsFit:
    def __init__(self) -> None:
        self._details: Details | None = None
        self._numbers: Sequence[int] = ()
        self._digest = b""
        self._boxes: set[object] = set()

    def fit(self, support: SupportSet, numbers: Sequence[int]) -> Details | None:
        """With votes for these classes. The last fit serves until the crops of added boxes are all made."""
        extractor, patches = support.extractor, sharp_patches(support.contents.scenes)
        wanted = [
            (shot, sharp_key(extractor, box.corners, copy, patches), numbers.index(box.label))
            for shot, box, copy in sharp_examples(support.contents.scenes)
            if box.label in numbers
        ]
        made = [each for each in wanted if support.has(*each[:2])]
        digest, columns = digest_of(made), [column for *_, column in made]
        boxes: set[object] = {(scene.shot.id, box) for scene in support.contents.scenes for box in scene.boxes}
        waiting = self._details and made != wanted and self._boxes <= boxes
        if numbers == self._numbers and (digest == self._digest or waiting):
            return self._details
        self._numbers, self._digest, self._boxes, self._details = numbers, digest, boxes, None
        kept = support.kept(details_key(extractor))
        if kept and kept[0].tobytes() == digest and len(kept) == 1 + len(Details.__annotations__):
            self._details = Details(*kept[1:])
            return self._details
        if len(numbers) > 1 and np.bincount(columns, minlength=len(numbers)).min() >= MIN_SHARP_A_CLASS:
            self._details = Details.of([partial(_grid, support, shot, key) for shot, key, _ in made], columns)
        if self._details and len(made) * patches >= MIN_KEPT_PATCHES:
            support.keep(details_key(extractor), (np.frombuffer(digest, np.uint8), *vars(self._details).values()))
        elif kept:
            support.keep(details_key(extractor), None)
        return self._details

    def keep(self, support: SupportSet) -> None:
        scenes = support.contents.scenes
        many = len(sharp_examples(scenes)) * sharp_patches(scenes) >= MIN_KEPT_PATCHES
        if many or support.kept(details_key(support.extractor)):
            self.fit(support, [entry.number for entry in support.contents.classes if entry.boxes])


def _grid(support: SupportSet, shot: int, key: str) -> Features:
    arrays = support.arrays(shot, key)
    return unpacked(arrays[0]) if arrays else np.zeros((1, 1, DIM), np.float32)  # Its picture is damaged too.
