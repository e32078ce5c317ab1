"""A picture in other light, in which the networks find what they had missed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Features, Picture
from ...pictures.opencv import cv2

MAX_GAIN = 8


def brightened(picture: Picture) -> Picture:
    """The networks lose most hands in poor light, and find them again once the picture is amplified."""
    gain = np.clip(230 / max(float(np.percentile(_samples(picture), 99)), 1), 1, MAX_GAIN)
    return picture if gain == 1 else np.asarray(cv2.convertScaleAbs(picture, alpha=gain), np.uint8)


@dataclass(frozen=True, eq=False)
class Looks:
    """Each is made when it is first needed."""

    plain: Picture

    @cached_property
    def balanced(self) -> Picture:
        """Without the colour of its light."""
        return _balanced(self.plain)

    @cached_property
    def grey(self) -> Picture:
        grey = cv2.cvtColor(cv2.cvtColor(self.plain, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        return _balanced(np.asarray(grey, np.uint8))

    @cached_property
    def lifted(self) -> Picture:
        """With lighter shadows."""
        return _with_gammas(self.plain, np.full(3, 0.5))


def _balanced(picture: Picture) -> Picture:
    """Each colour gets the gamma that brings its mean to a light grey."""
    return _with_gammas(picture, np.log(0.55) / np.log((_samples(picture).mean(axis=(0, 1)) / 255).clip(0.02, 0.9)))


def _with_gammas(picture: Picture, gammas: Features) -> Picture:
    table = 255 * np.linspace(0, 1, 256)[None, :, None] ** gammas
    return np.asarray(cv2.LUT(picture, table.astype(np.uint8)), np.uint8)


def _samples(picture: Picture) -> Picture:
    step = max(max(picture.shape) // 64, 1)
    return picture[::step, ::step]
