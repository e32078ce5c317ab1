"""Finding hands and their 21 landmarks, with MediaPipe's two networks (Zhang et al., 2020).

The first proposes palms. The second is shown each one, cut out and turned upright, and marks its joints.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...arrays import Features, Picture
from ...heads.geometry import unit
from ...pictures.opencv import cv2
from .hand import MIDDLE_KNUCKLE, PALM, WRIST, Hand

Network = Callable[[Features], Sequence[Features]]
UP = np.array([0.0, -1.0])

PALM_SIDE, HAND_SIDE = 192, 224
ZOOMS = 1.4, 1.0
"""The palm network misses hands that fill the picture, so it first sees the picture with a margin around it."""

MIN_PALM_SCORES = 0.15, 0.5
"""For the first hand and the second. The landmark network vets each, so the first can be far below MediaPipe's 0.5."""

MIN_PRESENCE = 0.7
MIN_SECOND_SIZE = 0.5
"""A hand that is smaller than this share of the other belongs to a bystander."""

MAX_GAIN = 8

_ANCHORS = np.concatenate(
    [
        ((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) * PALM_SIDE / cells).repeat(each, axis=0)
        for cells, each in ((24, 2), (12, 6))
    ]
)


def brightened(picture: Picture) -> Picture:
    """Both networks lose most hands in poor light, and find them again once the picture is amplified."""
    step = max(max(picture.shape) // 64, 1)
    gain = np.clip(230 / max(float(np.percentile(picture[::step, ::step], 99)), 1), 1, MAX_GAIN)
    return picture if gain == 1 else np.asarray(cv2.convertScaleAbs(picture, alpha=gain), np.uint8)


def window(centre: Features, side: float, up: Features, size: int) -> Features:
    """The affine map, (2, 3), from a square of `size` pixels to a square of the picture whose top faces `up`."""
    axes = side / size * np.array([[-up[1], -up[0]], [up[0], -up[1]]])
    return np.column_stack([axes, centre - axes @ [size / 2, size / 2]])


def cut(picture: Picture, affine: Features, size: int) -> Picture:
    """What lies beyond the picture repeats its edge."""
    while np.hypot(*affine[:, 0]) > 1.8 and min(picture.shape[:2]) > 1:  # A warp does not smooth what it shrinks.
        picture = np.asarray(cv2.pyrDown(picture), np.uint8)
        affine = (affine + np.array([0, 0, 0.5])) / 2
    between_centres = np.column_stack([affine[:, :2], affine @ [0.5, 0.5, 1] - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(picture, between_centres, (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.uint8)


class Landmarker:
    def __init__(self, palm_network: Network, landmark_network: Network) -> None:
        self._palm_network, self._landmark_network = palm_network, landmark_network

    def find(self, picture: Picture, zooms: Sequence[float] = ZOOMS) -> tuple[Hand, ...]:
        """Two at most, the larger first."""
        found = (self._hands_in(picture, self._palms(picture, zoom)) for zoom in zooms)
        return next(filter(None, found), ())

    def follow(self, picture: Picture, hands: Sequence[Hand]) -> tuple[Hand, ...]:
        """Look only where the last frame's hands were, which saves the palm network's time."""
        return self._hands_in(picture, map(_window_around, hands))

    def _hands_in(self, picture: Picture, windows: Iterable[Features]) -> tuple[Hand, ...]:
        marked = (self._mark(picture, affine) for affine in windows)
        hands = sorted((hand for hand in marked if hand.score >= MIN_PRESENCE), key=extent, reverse=True)
        return (*hands[:1], *(other for other in hands[1:] if _is_second(other, hands[0])))

    def _palms(self, picture: Picture, zoom: float) -> Iterator[Features]:
        """The window for each, the surest first."""
        height, width = picture.shape[:2]
        affine = window(np.array([width, height]) / 2, zoom * max(width, height), UP, PALM_SIDE)
        offsets, logits = self._palm_network(_as_input(cut(picture, affine, PALM_SIDE)))
        # Each anchor gives a centre, a size, and seven points, of which the wrist and the middle knuckle are used.
        offsets, scores = offsets.reshape(-1, 9, 2), 1 / (1 + np.exp(-logits.ravel().clip(-30, 30)))
        sizes, points = offsets[:, 1].max(axis=1), offsets[:, [0, 2, 4]] + _ANCHORS[:, None]
        for min_score in MIN_PALM_SCORES:
            if scores[best := scores.argmax()] < min_score or sizes[best] <= 0:
                return
            distances = np.hypot(*(points[:, 0] - points[best, 0]).T) / sizes[best]
            weights = scores * (distances < 0.5) * (scores >= 0.6 * scores[best])
            centre, wrist, knuckle = np.average(points, axis=0, weights=weights) @ affine[:, :2].T + affine[:, 2]
            size, up = np.average(sizes, weights=weights) * affine[0, 0], unit(knuckle - wrist)
            yield window(centre + size * up / 2, 2.6 * size, up, HAND_SIDE)
            scores = scores * (distances > 0.75)

    def _mark(self, picture: Picture, affine: Features) -> Hand:
        points, presence, handedness, pose = self._landmark_network(_as_input(cut(picture, affine, HAND_SIDE)))
        points, scale = points.reshape(21, 3), np.hypot(*affine[:, 0])
        landmarks = np.column_stack([points[:, :2] @ affine[:, :2].T + affine[:, 2], scale * points[:, 2]])
        return Hand(landmarks, pose.reshape(21, 3), handedness.item() > 0.5, presence.item())


def extent(hand: Hand) -> float:
    """In pixels. It changes little when the fingers close."""
    return 1.8 * float(np.linalg.norm(hand.landmarks[list(PALM[1:])] - hand.landmarks[WRIST], axis=1).mean())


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
    return extent(other) >= MIN_SECOND_SIZE * extent(first) and bool(apart > extent(first) / 4)


def _as_input(picture: Picture) -> Features:
    return np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32) / 255
