"""What differs from the empty scene, which is learned as the frames come."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Picture
from ..pictures.miniature import IdleThrottle
from ..pictures.opencv import cv2
from ..pictures.stills import scaled_size

SIDE = 96
MIN_DIFFERENCE, NOISE_FACTOR = 14.0, 5.0
"""A pixel differs by so many levels, and by so many times what the quieter pixels do."""
MIN_AREA = 0.004
MIN_EDGES = 30
"""In levels between neighbouring pixels. A blob with none as sharp is a shadow."""
LEARNING_SECONDS = 1.5
GHOST_EDGES = 0.5
"""A blob whose outline is so much fainter in the frame than in the empty scene is where something used to be."""
COVERED, COVERED_SECONDS = 0.85, 3.0
"""If nearly everything differs for so long, the camera has been moved."""

_NEAR, _CLOSING = np.ones((3, 3), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass(frozen=True, eq=False)
class Blob:
    corners: Features
    mask: np.ndarray


class Foreground:
    def __init__(self) -> None:
        self._empty = np.zeros((0, 0, 3), np.float32)
        self._clear = np.zeros((0, 0), bool)
        self._time = self._uncovered_at = 0.0
        self._throttle, self._blobs = IdleThrottle(), list[Blob]()

    def blobs(self, picture: Picture, time: float) -> list[Blob]:
        if self._throttle.is_due(picture, time):
            self._blobs = self._find_blobs(picture, time)
        return self._blobs

    def _find_blobs(self, picture: Picture, time: float) -> list[Blob]:
        small = cv2.resize(picture, scaled_size(picture, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
        if small.shape != self._empty.shape or time > self._uncovered_at + COVERED_SECONDS:
            self._empty, self._clear, self._uncovered_at = small.copy(), np.ones(small.shape[:2], bool), time
        self._time, seconds = time, max(time - self._time, 0)
        if self._clear.any():  # A change of light moves every pixel alike.
            self._empty *= np.median((small[self._clear] + 8) / (self._empty[self._clear] + 8), axis=0)
        difference = np.abs(small - self._empty).max(axis=-1)
        noise = float(np.quantile(difference[self._clear], 0.3)) if self._clear.any() else 0
        differs = (difference > max(MIN_DIFFERENCE, NOISE_FACTOR * noise)).astype(np.uint8)
        differs = cv2.morphologyEx(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, _CLOSING), cv2.MORPH_OPEN, _NEAR)

        edges = cv2.morphologyEx(small - self._empty, cv2.MORPH_GRADIENT, _NEAR).max(axis=-1)
        found, taken = [], np.zeros_like(differs)
        for outline in cv2.findContours(differs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            mask = np.asarray(cv2.drawContours(np.zeros_like(differs), [outline], 0, (1,), cv2.FILLED))
            if mask.mean() < MIN_AREA or np.quantile(edges[mask > 0], 0.95) < MIN_EDGES:
                continue
            grown = np.asarray(cv2.dilate(mask, _CLOSING))
            if self._is_ghost(small, mask):
                self._empty[grown > 0] = small[grown > 0]
            else:
                left, top, width, height = cv2.boundingRect(outline)
                found.append(Blob(np.divide([left, top, left + width, top + height], mask.shape[::-1] * 2), grown))
                taken[grown > 0] = 1
        self._clear = taken == 0
        self._empty += (small - self._empty) * self._clear[..., None] * min(seconds / LEARNING_SECONDS, 0.2)
        if taken.mean() < COVERED:
            self._uncovered_at = time
        return found

    def without(self, picture: Picture, others: np.ndarray) -> Picture:
        """With the empty scene painted over the masked pixels."""
        mask, empty = (
            cv2.resize(each, picture.shape[1::-1]) for each in (others, self._empty.clip(0, 255).astype(np.uint8))
        )
        return np.where(mask[..., None] > 0, empty, picture).astype(np.uint8)

    def _is_ghost(self, small: Features, mask: np.ndarray) -> bool:
        if not (rim := cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, _NEAR) > 0).any():
            return False
        now, before = (cv2.morphologyEx(each, cv2.MORPH_GRADIENT, _NEAR)[rim].mean() for each in (small, self._empty))
        return bool(now < GHOST_EDGES * before)
