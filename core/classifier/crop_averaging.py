"""Averaging the crops of a stream's frames over time."""

import numpy as np

from ..arrays import Views

RECENT_FRAMES = 75
"""As many unlabelled queries as soft K-means has in the paper's episodes."""


class CropAverager:
    """Averages crops over time, and keeps the recent frames' averages.

    Where a frame can afford only one crop, frames take the crops in turn. On a still scene the average is then that
    of all the crops of one picture.
    """

    def __init__(self, crops: int, *, one_crop_a_frame: bool = False) -> None:
        self._crops = crops
        self._one_crop_a_frame = one_crop_a_frame
        self._turn = 0
        self._latest_crops: Views = ()
        self._frames: Views = ()

    def next_crops(self, *, still: bool) -> range:
        """Which crops to take from the next frame. A still comes only once, so it takes them all."""
        if still or not self._one_crop_a_frame:
            return range(self._crops)
        return range(self._turn, self._turn + 1)

    def cut(self) -> None:
        """The scene has changed. The average starts again, from the centred crop, and the recent frames stay."""
        self._turn, self._latest_crops = 0, ()

    def add(self, crops: Views) -> Views:
        """Take one frame's features, (..., crops, dim) for each view. Returns the recent frames, newest last."""
        self._turn = (self._turn + crops[0].shape[-2]) % self._crops
        self._latest_crops = _latest(self._latest_crops, crops, self._crops)
        average = tuple(view.mean(axis=-2, keepdims=True) for view in self._latest_crops)
        self._frames = _latest(self._frames, average, RECENT_FRAMES)
        return self._frames


def _latest(old: Views, new: Views, limit: int) -> Views:
    if not old:
        return new
    return tuple(np.concatenate(pair, axis=-2)[..., -limit:, :] for pair in zip(old, new, strict=True))
