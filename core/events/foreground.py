"""What differs from the empty scene, which is learned as the frames come."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Picture
from ..pictures.miniature import IdleThrottle
from ..pictures.opencv import cv2
from .background import MIN_DIFFERENCE, NEAR, Background, appearance, moved, rim_of

MIN_AREA = 0.004
MIN_EDGES = 30
"""In levels between neighbouring pixels. A blob with none as sharp is a shadow."""
MAX_RAIL = 0.12
"""A blob so thin that reaches from border to border is an edge in the scene, which the camera's shake has moved."""
GHOST_EDGES = 0.5
"""A blob whose outline is so much fainter in the frame than in the empty scene is where something used to be."""
COVERED, COVERED_SECONDS = 0.85, 3.0
"""If nearly everything differs for so long, the camera may have been moved."""
LEFT_AREA, STIRRED = 0.04, 0.1
"""An object that was taken for the scene is at least so large, and so much of it changes as it sets off."""
FIRST_EDGES, FIRST_AREA, MAX_FIRST = 20, 0.008, 8
"""In the first picture, an object is a closed outline: at least so sharp, so large, and one of the largest."""

_CLOSING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass(frozen=True, eq=False)
class Blob:
    corners: Features
    """As shares of the picture, with the camera's shake taken out."""
    mask: np.ndarray
    """Small, and with a margin."""
    was_there: bool = False
    """Whether it is uncovering the belt, so that it must have been taken for part of the scene at the start."""


class Foreground:
    def __init__(self) -> None:
        self._background: Background | None = None
        self._former: Background | None = None
        """That from before the view was covered. If it was by a large object, the scene will come back."""
        self._seen, self._clear, self._shift = np.zeros((0, 0, 5), np.float32), np.zeros((0, 0), bool), np.zeros(2)
        self._uncovered_at = self._uncovered_share = 0.0
        self._throttle, self._blobs = IdleThrottle(), list[Blob]()

    def blobs(self, picture: Picture, time: float) -> list[Blob]:
        if self._throttle.is_due(picture, time):
            self._blobs = self._find_blobs(picture, time)
        return self._blobs

    def without(self, picture: Picture, blobs: list[Blob]) -> Picture:
        """With the empty scene painted over those."""
        if not (blobs and self._background):
            return picture
        scene, mask = self._background.mean[..., :3].clip(0, 255), np.max([blob.mask for blob in blobs], axis=0)
        mask, empty = (cv2.resize(each.astype(np.uint8), picture.shape[1::-1]) for each in (mask, scene))
        return np.where(mask[..., None] > 0, empty, picture).astype(np.uint8)

    def adopt(self, blob: Blob) -> None:
        """It is part of the scene after all."""
        if self._background:
            self._background.adopt(self._seen, moved(blob.mask, -self._shift) > 0)
            self._blobs = [each for each in self._blobs if each is not blob]

    def _find_blobs(self, picture: Picture, time: float) -> list[Blob]:
        seen = appearance(picture)
        if not self._background or seen.shape != self._seen.shape:
            self._start(_without_objects(seen), time)
            self._former = None
        elif time > self._uncovered_at + COVERED_SECONDS:
            self._former = self._former or self._background
            self._start(seen, time)
        assert self._background
        self._seen, self._shift, differences = self._background.compare(seen, self._clear)
        if self._former and (differences > MIN_DIFFERENCE).mean() > 1 - COVERED:
            former = self._former.compare(seen, np.zeros_like(self._clear))
            if (former[2] > MIN_DIFFERENCE).mean() < (differences > MIN_DIFFERENCE).mean():
                self._background, self._former, (self._seen, self._shift, differences) = self._former, None, former
        background, seen, differs = self._background, self._seen, differences > MIN_DIFFERENCE
        uncovered, covered = background.uncover(seen, time)
        if uncovered.any():  # As it slides over its own picture, it differs from that only in places.
            for mask in _shapes(covered.astype(np.uint8), LEFT_AREA):
                if differs[mask > 0].mean() > STIRRED and (uncovered & (cv2.dilate(mask, _CLOSING) > 0)).any():
                    differs |= mask > 0
        differs, self._uncovered_share = (
            (differs & ~uncovered).astype(np.uint8),
            self._uncovered_share + uncovered.mean(),
        )

        edges = cv2.morphologyEx(seen - background.mean, cv2.MORPH_GRADIENT, NEAR).max(axis=-1)
        found, solid, taken = [], np.zeros_like(differs), np.zeros(differs.shape, bool)
        for mask in _shapes(differs, MIN_AREA):
            if np.quantile(edges[mask > 0], 0.95) < MIN_EDGES:
                continue
            if _is_ghost(seen, background.mean, mask):
                background.adopt(seen, cv2.dilate(mask, _CLOSING) > 0)
            else:
                solid |= mask
        for hull in _hulls(solid):
            (left, top, width, height), grown = cv2.boundingRect(hull), np.asarray(cv2.dilate(hull & solid, _CLOSING))
            corners = np.divide([left, top, left + width, top + height], hull.shape[::-1] * 2)
            if _borders_reached(hull) > 1 and min(width, height) < MAX_RAIL * max(width, height):
                continue
            was_there = self._uncovered_share > LEFT_AREA and (uncovered & (cv2.dilate(grown, _CLOSING) > 0)).any()
            found.append(Blob(corners, moved(grown, self._shift), bool(was_there)))
            taken |= grown > 0
        self._clear = ~taken
        background.learn(seen, self._clear, self._clear & (differs == 0), time)
        if taken.mean() < COVERED:
            self._uncovered_at = time
        return found

    def _start(self, empty: Features, time: float) -> None:
        self._background, self._clear, self._uncovered_at = (
            Background(empty, time),
            np.ones(empty.shape[:2], bool),
            time,
        )


def _shapes(marks: np.ndarray, min_area: float, *, opening: bool = True) -> list[np.ndarray]:
    """A mask for each patch of marked pixels, with its holes filled."""
    marks = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, _CLOSING)
    marks = cv2.morphologyEx(marks, cv2.MORPH_OPEN, NEAR) if opening else marks
    outlines = cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    masks = (np.asarray(cv2.drawContours(np.zeros_like(marks), [each], 0, (1,), cv2.FILLED)) for each in outlines)
    return [mask for mask in masks if mask.mean() >= min_area]


def _hulls(marks: np.ndarray) -> list[np.ndarray]:
    """Patches that reach into each other's convex hull are one object, with some of the belt's colour in it."""
    hulls: list[np.ndarray] = []
    while len(outlines := cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]) != len(hulls):
        hulls = [np.asarray(cv2.fillConvexPoly(np.zeros_like(marks), cv2.convexHull(each), (1,))) for each in outlines]
        marks = np.max(hulls, axis=0)
    return hulls


def _borders_reached(mask: np.ndarray) -> int:
    return sum(bool(border.any()) for border in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))


def _without_objects(seen: Features) -> Features:
    """A guess at the empty scene: the surroundings are continued over whatever has a closed outline."""
    edges = cv2.morphologyEx(seen[..., :3], cv2.MORPH_GRADIENT, NEAR).max(axis=-1)
    shapes = _shapes(
        (edges > max(FIRST_EDGES, 2.5 * float(np.median(rim_of(edges))))).astype(np.uint8), FIRST_AREA, opening=False
    )
    inner = sorted((mask for mask in shapes if _borders_reached(mask) < 2), key=np.sum)[-MAX_FIRST:]
    if not inner:
        return seen
    holes = cv2.dilate(np.max(inner, axis=0), _CLOSING)
    channels = (cv2.inpaint(each, holes, 3, cv2.INPAINT_NS) for each in cv2.split(seen.clip(0, 255).astype(np.uint8)))
    return np.where(holes[..., None] > 0, np.dstack([*channels]), seen).astype(np.float32)


def _is_ghost(seen: Features, empty: Features, mask: np.ndarray) -> bool:
    if not (rim := cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, _CLOSING) > 0).any():
        return False
    now, before = (cv2.morphologyEx(each[..., :3], cv2.MORPH_GRADIENT, NEAR)[rim].mean() for each in (seen, empty))
    return bool(now < GHOST_EDGES * before)
