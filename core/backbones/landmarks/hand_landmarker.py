"""Finding hands and their 21 landmarks, with MediaPipe's two networks (Zhang et al., 2020)."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...arrays import Features, Picture
from ...heads.geometry import unit
from .hand import MIDDLE_KNUCKLE, PALM, WRIST, Hand
from .landmarker import Landmarker, anchors, detections
from .windows import as_input, cut, in_picture, whole, window

PALM_SIDE, HAND_SIDE = 192, 224
ZOOMS = 1.4, 1.0
"""The palm network misses hands that fill the picture, so it first sees the picture with a margin around it."""

MIN_PALM_SCORES = 0.15, 0.5
"""For the first hand and the second. The landmark network vets each, so the first can be far below MediaPipe's 0.5."""

MIN_PRESENCE = 0.7
MIN_SECOND_SIZE = 0.5
"""A hand that is smaller than this share of the other belongs to a bystander."""

SEARCH_EVERY = 4
"""While a stream follows a hand, only one frame in so many is searched for another."""

_ANCHORS = anchors(PALM_SIDE, [(24, 2), (12, 6)])


class HandLandmarker(Landmarker[Hand]):
    """It gives two hands at most."""

    def _find(self, picture: Picture, zooms: Sequence[float] = ZOOMS) -> tuple[Hand, ...]:
        found = (self._hands_in(picture, self._palms(picture, zoom)) for zoom in zooms)
        return next(filter(None, found), ())

    def _follow(self, picture: Picture, previous: tuple[Hand, ...], step: int) -> tuple[Hand, ...]:
        if not previous:
            return self._find(picture, [ZOOMS[step % len(ZOOMS)]])
        windows = map(_window_around, previous)
        if step % SEARCH_EVERY:
            return self._hands_in(picture, windows) or self._find(picture, ZOOMS[:1])
        found = self._find(picture, ZOOMS[:1])
        return found if len(found) >= len(previous) else self._hands_in(picture, windows) or found

    def _hands_in(self, picture: Picture, windows: Iterable[Features]) -> tuple[Hand, ...]:
        marked = (self._mark(picture, affine) for affine in windows)
        hands = sorted((hand for hand in marked if hand.score >= MIN_PRESENCE), key=lambda hand: -hand.size)
        return (*hands[:1], *(other for other in hands[1:] if _is_second(other, hands[0])))

    def _palms(self, picture: Picture, zoom: float) -> Iterator[Features]:
        """The window for each, the surest first."""
        affine = whole(picture, zoom, PALM_SIDE)
        outputs = self._detector(as_input(cut(picture, affine, PALM_SIDE)))
        for size, points in detections(outputs, _ANCHORS, MIN_PALM_SCORES):
            centre, wrist, knuckle = in_picture(points[[0, 1, 3]], affine)
            size, up = size * affine[0, 0], unit(knuckle - wrist)
            yield window(centre + size * up / 2, 2.6 * size, up, HAND_SIDE)

    def _mark(self, picture: Picture, affine: Features) -> Hand:
        points, presence, handedness, pose = self._marker(as_input(cut(picture, affine, HAND_SIDE)))
        landmarks = in_picture(points.reshape(21, 3), affine)
        return Hand(landmarks, pose.reshape(21, 3), handedness.item() > 0.5, presence.item())


def _window_around(hand: Hand) -> Features:
    """As MediaPipe tracks: twice the upright box around the palm and the joints nearest to it."""
    points = hand.landmarks[:, :2]
    up = unit(points[MIDDLE_KNUCKLE] - points[WRIST])
    axes = np.array([[-up[1], up[0]], -up])
    turned = points[[*PALM, 1, 2, 3, 6, 10, 14, 18]] @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    return window((low + high) / 2 @ axes + 0.1 * (high - low)[1] * up, 2 * (high - low).max(), up, HAND_SIDE)


def _is_second(other: Hand, first: Hand) -> bool:
    apart = np.linalg.norm(other.landmarks[:, :2] - first.landmarks[:, :2], axis=1).mean()
    return other.size >= MIN_SECOND_SIZE * first.size and bool(apart > first.size / 4)
