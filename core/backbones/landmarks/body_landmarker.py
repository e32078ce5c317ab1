"""Finding one person's 33 landmarks, with MediaPipe's two networks (Bazarevsky et al., 2020)."""

import numpy as np

from ...arrays import Features, Picture
from ...heads.geometry import unit
from ...pictures.opencv import cv2
from .body import NOSE, Body
from .landmarker import Landmarker, anchors, detections, sigmoid
from .windows import as_input, cut, in_picture, whole, window

DETECTOR_SIDE, BODY_SIDE, HEAT_SIDE = 224, 256, 64
POINTS = 33
MAX_PEOPLE, MIN_SCORE, MIN_PRESENCE = 6, 0.6, 0.9
"""With MediaPipe's 0.5 for both, a toy or a hand is often taken for a person."""

MIN_FOLLOWED_PRESENCE = 0.5
SEARCH_EVERY = 8
"""While a stream follows a person, only one frame in so many is searched for another."""

TAKEOVER_SIZE = 1.25
"""Another person is followed instead only if they are so many times as large."""

_ANCHORS = anchors(DETECTOR_SIDE, [(28, 2), (14, 2), (7, 6)])


class BodyLandmarker(Landmarker[Body]):
    """It gives one body at most, that of the largest person. The others are bystanders."""

    def _find(self, picture: Picture) -> tuple[Body, ...]:
        return self._first_of(picture, self._axes(picture))

    def _follow(self, picture: Picture, previous: tuple[Body, ...], step: int) -> tuple[Body, ...]:
        if not previous:
            return self._find(picture)
        (body,) = previous
        axis = body.axis + body.landmarks[NOSE, :2]
        if step % SEARCH_EVERY:
            body = self._mark(picture, axis)
            return (body,) if body.score >= MIN_FOLLOWED_PRESENCE else self._find(picture)
        others = self._axes(picture)
        larger = sum(_radius(other) > TAKEOVER_SIZE * _radius(axis) for other in others)
        return self._first_of(picture, [*others[:larger], axis, *others[larger:]])

    def _first_of(self, picture: Picture, axes: list[Features]) -> tuple[Body, ...]:
        marked = (self._mark(picture, axis) for axis in axes)
        return next(((body,) for body in marked if body.score >= MIN_PRESENCE), ())

    def _axes(self, picture: Picture) -> list[Features]:
        """For each person, the largest first: the middle of the hips, and a point above the head."""
        affine = whole(picture, 1, DETECTOR_SIDE)
        outputs = self._detector(2 * as_input(cut(picture, affine, DETECTOR_SIDE, cv2.BORDER_CONSTANT)) - 1)
        axes = (
            in_picture(points[1:3], affine) for *_, points in detections(outputs, _ANCHORS, [MIN_SCORE] * MAX_PEOPLE)
        )
        return sorted(axes, key=_radius, reverse=True)

    def _mark(self, picture: Picture, axis: Features) -> Body:
        affine = window(axis[0], 2.5 * _radius(axis), unit(axis[1] - axis[0]), BODY_SIDE)
        points, presence, heat, pose = self._marker(as_input(cut(picture, affine, BODY_SIDE)))
        points = points.reshape(-1, 5)
        landmarks = in_picture(np.column_stack([_refined(points[:, :2], heat[0]), points[:, 2]]), affine)
        pose = pose.reshape(-1, 3)[:POINTS]
        turned = np.column_stack([pose[:, :2] @ unit(affine[:, :2]).T, pose[:, 2]])
        axis = landmarks[POINTS : POINTS + 2, :2] - landmarks[NOSE, :2]
        return Body(landmarks[:POINTS], turned, sigmoid(points[:POINTS, 3]), presence.item(), axis)


def _radius(axis: Features) -> float:
    return float(np.hypot(*(axis[1] - axis[0])))


def _refined(points: Features, heat: Features) -> Features:
    """As in MediaPipe, a point moves to the centre of mass of the 7 × 7 cells around it, where its heat map is hot."""
    cells = np.floor(points * HEAT_SIDE / BODY_SIDE).astype(int)
    around = cells[:, None] + np.indices((7, 7)).reshape(2, -1).T - 3
    inside = (around.min(axis=-1) >= 0) & (around.max(axis=-1) < HEAT_SIDE)
    columns, rows = around.clip(0, HEAT_SIDE - 1).transpose(2, 0, 1)
    mass = sigmoid(heat[np.arange(len(points))[:, None], rows, columns]) * inside
    hot = inside[:, 24] & (mass.max(axis=1) >= 0.5)
    centres = np.vecmat(mass, around) / mass.sum(axis=1, keepdims=True).clip(min=1e-9)
    return np.where(np.reshape(hot, (-1, 1)), centres * BODY_SIDE / HEAT_SIDE, points)
