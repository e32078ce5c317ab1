"""The three views of the models `hands` and `body`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Picture, Views
from ...pictures.miniature import ChangeDetector
from ..crops import Box, Cuts
from ..embedding import Course, Embedding
from .figure import Figures
from .hand import Hand
from .kinds import Kind
from .landmarker import Landmarker
from .light import brightened
from .windows import UP, cut, window

CROP_SIDE, RESNET_DIM = 160, 512

REFRESH_FRAMES = 4
"""While a stream follows a figure, only one frame in so many has its appearance taken."""

QUIET_FRAMES = 2
"""After so many frames without a change or a figure, one gets the whole search, since a stream then stops asking."""


@dataclass(frozen=True)
class FigureEmbedder:
    kind: Kind
    landmarker: Landmarker[Any]

    def embed(
        self,
        resnet: Callable[[Cuts], Views],
        picture: Picture,
        boxes: Sequence[Box],
        first: int,
        previous: Embedding | None = None,
    ) -> Embedding:
        """`first` is the index of the first box among the picture's crops.

        A frame has time for one picture through the network. So where there is a figure, even crops are cut from the
        figure's own picture, in proportion, and odd ones from the whole.
        """
        figures, course = self._tracked(picture, previous)
        shape, found = np.tile(self.kind.shape_features(figures), (len(boxes), 1)), {self.kind.key: figures}
        if figures and previous and first % REFRESH_FRAMES:
            return Embedding((shape, *np.zeros((2, len(boxes), RESNET_DIM), np.float32)), found, course)
        picture = brightened(picture)
        of_figure = (np.arange(first, first + len(boxes)) % 2 == 0) & bool(figures)
        scale = np.tile(CROP_SIDE / np.array(picture.shape[1::-1]), 2)
        close = _close_up(picture, figures) if of_figure.any() else picture
        cuts = [
            (close, [tuple((box * scale).round().astype(int).tolist())]) if chosen else (picture, [box])
            for box, chosen in zip(boxes, of_figure, strict=True)
        ]
        (rows,) = resnet(cuts)
        return Embedding((shape, rows * of_figure[:, None], rows * ~of_figure[:, None]), found, course)

    def _tracked(self, picture: Picture, previous: Embedding | None) -> tuple[Figures, Course]:
        before = previous and previous.course
        step = before.step + 1 if before else 0
        if figures := self.landmarker.track(picture, previous and previous.figures, step):
            return figures, Course(step)
        changes = (before and before.changes) or ChangeDetector()
        quiet = 0 if changes.has_changed(picture) or not before else before.quiet + 1
        return self.landmarker.track(picture) if quiet == QUIET_FRAMES else (), Course(step, changes, quiet)


def _close_up(picture: Picture, figures: Figures) -> Picture:
    """A left hand is mirrored, since either hand may make a sign."""
    points = np.concatenate([figure.landmarks[:, :2] for figure in figures]).clip(0, picture.shape[1::-1])
    side = 1.5 * max(np.ptp(points, axis=0).max(), 0.7 * figures[0].size, 1)
    crop = cut(picture, window((points.min(axis=0) + points.max(axis=0)) / 2, side, UP, CROP_SIDE), CROP_SIDE)
    return crop[:, ::-1] if isinstance(figures[0], Hand) and not figures[0].right else crop
