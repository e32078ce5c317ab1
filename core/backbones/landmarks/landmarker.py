"""MediaPipe's way to landmarks: a detector proposes windows, and a second network marks the joints in each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np

from ...arrays import Features, Picture
from .figure import Figure
from .light import brightened

Network = Callable[[Features], Sequence[Features]]
F = TypeVar("F", bound=Figure)


class Landmarker(ABC, Generic[F]):
    """It keeps nothing between pictures, so any number of streams may share one."""

    def __init__(self, detector: Network, marker: Network) -> None:
        self._detector, self._marker = detector, marker

    def track(self, picture: Picture, previous: tuple[F, ...] | None = None, step: int = 0) -> tuple[F, ...]:
        """The figures in a picture, the largest first.

        In a stream, `previous` is what this gave for the frame before, and `step` counts the frames. A frame then
        takes only its share of the search. Without `previous`, the whole search is made.
        """
        picture = brightened(picture)
        return self._find(picture) if previous is None else self._follow(picture, previous, step)

    @abstractmethod
    def _find(self, picture: Picture) -> tuple[F, ...]: ...

    @abstractmethod
    def _follow(self, picture: Picture, previous: tuple[F, ...], step: int) -> tuple[F, ...]: ...


def anchors(side: int, layers: Iterable[tuple[int, int]]) -> Features:
    """(anchors, 2), in the detector's pixels. Each layer has so many cells across, and so many anchors in a cell."""
    grids = (((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, each) for cells, each in layers)
    return side * np.concatenate([grid.repeat(each, axis=0) for grid, each in grids])


def detections(
    outputs: Sequence[Features], places: Features, min_scores: Iterable[float]
) -> Iterator[tuple[float, float, Features]]:
    """Each one's score, size and points, the surest first, and at most one for each of the scores.

    The points are its centre and then the detector's key points. Anchors that agree are averaged.
    """
    offsets, scores = outputs[0].reshape(len(places), -1, 2), sigmoid(outputs[1].ravel())
    sizes, points = offsets[:, 1].max(axis=1), np.delete(offsets, 1, axis=1) + places[:, None]
    for min_score in min_scores:
        if scores[best := scores.argmax()] < min_score or sizes[best] <= 0:
            return
        distances = np.hypot(*(points[:, 0] - points[best, 0]).T) / sizes[best]
        weights = scores * (distances < 0.5) * (scores >= 0.6 * scores[best])
        yield (
            float(scores[best]),
            float(np.average(sizes, weights=weights)),
            np.average(points, axis=0, weights=weights),
        )
        scores = scores * (distances > 0.75)


def sigmoid(logits: Features) -> Features:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))
