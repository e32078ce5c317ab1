"""The empty scene, as the range of colour and texture that each pixel has lately shown.

A range covers a belt whose pattern moves. The light and the camera's shake are measured, and taken out.
"""

import numpy as np

from ..arrays import Features, Picture
from ..pictures.opencv import cv2
from ..pictures.stills import scaled_size

SIDE = 96
MIN_DIFFERENCE = 14.0
"""In levels beyond the range."""
SPAN_SECONDS, SPANS = 0.7, 4
"""The range is that of the last few spans. The present one is left out, or a slow object would creep into it."""
FIRST_REACH = 13
"""Until the range is known, it is what the picture's rim mostly has within a square of this side."""
SURFACE_SHARE, SURFACE_SECONDS = 0.3, 10.0
"""The belt is what fills so much of the rim. For so long, a pixel that comes to show it was covered at the start."""
LEARNING_SECONDS = 1.5
MAX_SHAKE = 7
"""In pixels of the small copy."""
MIN_CLEAR, JUMP = 0.05, 0.1
"""So much of the scene must be in view to measure the light, which seldom changes by more than so much at once."""
FEW = 0.01
"""So large a share of the pixels may differ by chance."""

NEAR, _PATTERN = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)


def appearance(picture: Picture) -> Features:
    """A small copy with five channels: the colour, and how rough it is across and down."""
    width, height = scaled_size(picture, SIDE)
    fine = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
    grey = fine.mean(axis=-1, dtype=np.float32)
    slopes = (np.abs(cv2.Sobel(grey, -1, *way, ksize=1)) for way in ((1, 0), (0, 1)))
    colour, *slopes = (cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA) for each in (fine, *slopes))
    # A pattern's edges are joined. A lone edge is dropped, since an object's outline would make it larger than it is.
    joined = (cv2.morphologyEx(each, cv2.MORPH_CLOSE, _PATTERN) for each in slopes)
    textures = (cv2.blur(cv2.morphologyEx(each, cv2.MORPH_OPEN, _PATTERN), (3, 3)) for each in joined)
    return np.dstack([colour, *(_from_within(each, 3) for each in textures)]).astype(np.float32)


def moved(image: np.ndarray, shift: Features) -> np.ndarray:
    """By whole pixels. What comes in at the border repeats it."""
    rows, columns = (
        (np.arange(length) - step).clip(0, length - 1)
        for length, step in zip(image.shape[:2], shift[::-1].astype(int), strict=True)
    )
    return image[rows][:, columns]


class Background:
    def __init__(self, seen: Features, time: float) -> None:
        self.mean, self._time, self._began = seen.copy(), time, time
        self._spans = np.stack([_first_range(seen)] * (SPANS - 1) + [np.stack([seen, seen])])
        """The least and the most of each span, the present one last: (SPANS, 2, rows, columns, channels)."""
        self._watched = np.zeros(seen.shape[:2])
        """The seconds for which each pixel has been in view during its present span."""
        self._surface, self._has_shown_surface = _surface_of(seen), np.zeros(seen.shape[:2], bool)

    def compare(self, seen: Features, clear: np.ndarray) -> tuple[Features, Features, Features]:
        """Follow the light. Returns the picture without the camera's shake, that shake, and each pixel's difference.

        `clear` marks the pixels that showed the empty scene last time.
        """
        spans = self._spans[:-1]
        low, high = np.minimum(spans[:, 0].min(axis=0), self.mean), np.maximum(spans[:, 1].max(axis=0), self.mean)
        low, high = (np.asarray(each, np.float32) for each in (cv2.erode(low, NEAR), cv2.dilate(high, NEAR)))
        shift = np.zeros(2)

        def share(each: Features) -> float:
            return float((_beyond(low, high, each)[clear] > MIN_DIFFERENCE).mean())

        if clear.mean() < MIN_CLEAR:
            return seen, shift, _beyond(low, high, seen)
        # A large object also changes most pixels alike, but leaves more of them unexplained than a change of light.
        colours = ((each[..., :3] + 8) * clear[..., None] for each in (seen, self.mean))
        now, usual = (cv2.blur(each, (FIRST_REACH, FIRST_REACH))[clear][::3] for each in colours)
        gain = np.median(now / usual, axis=0)
        gain = np.r_[gain, [gain.mean()] * 2].astype(np.float32)
        unexplained, lit = share(seen), share(seen / gain)
        if lit <= (unexplained + FEW / 10 if np.abs(gain - 1).max() < JUMP else unexplained / 4):
            self.mean, self._spans, low, high = (each * gain for each in (self.mean, self._spans, low, high))
            self._surface, unexplained = None if self._surface is None else self._surface * gain, lit
        if unexplained > FEW / 4 and (shift := self._shake(seen, low, high)).any():
            is_known = moved(np.pad(np.ones(np.subtract(clear.shape, 2), bool), 1), -shift)
            seen = np.where(is_known[..., None], moved(seen, -shift), self.mean)
            # An object that reaches the picture's border goes on into the part of the scene that is out of view.
            differences, strip = _beyond(low, high, seen, 6 + int(np.abs(shift).max())), shift + np.sign(shift)
            return seen, shift, moved(moved(differences, strip), -strip)
        return seen, shift, _beyond(low, high, seen)

    def _shake(self, seen: Features, low: Features, high: Features) -> Features:
        """The shift of the scene that leaves the fewest pixels unexplained. Along a rail, none is the best guess."""
        if min(seen.shape[:2]) < 4 * MAX_SHAKE:
            return np.zeros(2)
        scene = np.pad(self.mean[..., :3], [(MAX_SHAKE, MAX_SHAKE)] * 2 + [(0, 0)], "edge")
        # Objects must have no say, so colours that the scene has nowhere near are taken out.
        reach = np.ones((2 * MAX_SHAKE + 1,) * 2, np.uint8)
        colours = seen[..., :3].clip(cv2.erode(self.mean[..., :3], reach), cv2.dilate(self.mean[..., :3], reach))
        errors = cv2.matchTemplate(scene, colours, cv2.TM_SQDIFF)
        shifts = (MAX_SHAKE - np.array(cv2.minMaxLoc(errors)[2])) * np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
        shares = [(_beyond(moved(low, each), moved(high, each), seen) > MIN_DIFFERENCE).mean() for each in shifts]
        return shifts[np.argmin(shares + FEW / 4 * np.count_nonzero(shifts, axis=1))]

    def uncover(self, seen: Features, time: float) -> tuple[np.ndarray, np.ndarray]:
        """Learn the pixels from which an object that lay there at the start has gone.

        Returns them, and those that have shown no belt so far.
        """
        if self._surface is None and time < self._began + SURFACE_SECONDS:
            self._surface = _surface_of(seen)
        if self._surface is None or time > self._began + SURFACE_SECONDS:
            return np.zeros_like(self._has_shown_surface), ~self._has_shown_surface
        is_surface = cv2.morphologyEx(_shows(self._surface, seen).astype(np.uint8), cv2.MORPH_OPEN, _PATTERN) > 0
        uncovered = is_surface & ~self._has_shown_surface & ~_shows(self._surface, self.mean)
        self._has_shown_surface |= is_surface
        self.adopt(seen, uncovered)
        self._spans[:, :, uncovered] = self._surface[:, None]
        return uncovered, ~self._has_shown_surface

    def learn(self, seen: Features, clear: np.ndarray, usual: np.ndarray, time: float) -> None:
        """The `usual` pixels widen the range at once. The other `clear` ones, such as a shadow's, do so in time."""
        self._time, seconds = time, max(time - self._time, 0)
        self.mean += (seen - self.mean) * clear[..., None] * min(seconds / LEARNING_SECONDS, 0.2)
        present = self._spans[-1]
        np.copyto(present, [np.minimum(present[0], seen), np.maximum(present[1], seen)], where=usual[..., None])
        self._watched += usual * seconds
        if (ended := self._watched >= SPAN_SECONDS).any():
            self._spans[:-1, :, ended] = self._spans[1:, :, ended]
            self._spans[-1][:, ended], self._watched[ended] = seen[ended], 0

    def adopt(self, seen: Features, mask: np.ndarray) -> None:
        """From now on, this is the empty scene there."""
        for each in (self.mean, self._spans):
            np.copyto(each, seen, where=mask[..., None])


def rim_of(image: np.ndarray) -> np.ndarray:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _beyond(low: Features, high: Features, seen: Features, margin: int = 0) -> Features:
    """By how many levels each pixel is out of its range. Within `margin` of the border, only its colour counts."""
    red, green, blue, *textures = cv2.split(np.maximum(low - seen, seen - high))
    return np.maximum.reduce([red, green, blue, _from_within(np.maximum(*textures), margin)])


def _from_within(image: Features, margin: int) -> Features:
    """Near the border a pattern is cut off, and cannot be measured."""
    is_large = 0 < 2 * margin < min(image.shape)
    return np.pad(image[margin:-margin, margin:-margin], margin, "edge") if is_large else image


def _shows(surface: Features, seen: Features) -> np.ndarray:
    return _beyond(surface[0], surface[1], seen) < MIN_DIFFERENCE


def _first_range(seen: Features) -> Features:
    reach = np.ones((FIRST_REACH, FIRST_REACH), np.uint8)
    low, high = cv2.erode(seen, reach), cv2.dilate(seen, reach)
    usual = np.quantile(rim_of(high - low), SURFACE_SHARE, axis=0).astype(np.float32)
    return np.stack([np.maximum(low, seen - usual), np.minimum(high, seen + usual)])


def _surface_of(seen: Features) -> Features | None:
    """The least and the most that the commonest surface on the rim shows: (2, channels). None if none is common."""
    ranges = np.stack([rim_of(each) for each in _first_range(seen)], axis=1)
    alike = np.abs(ranges[:, None] - ranges).max(axis=(2, 3)) < MIN_DIFFERENCE
    commonest = alike[alike.sum(axis=1).argmax()]
    return np.median(ranges[commonest], axis=0) if commonest.mean() >= SURFACE_SHARE else None
