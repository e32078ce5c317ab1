"""Bringing pictures of more than eight bits down to eight."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..arrays import Picture
from .camera_peak import Origin, camera_peak

SENSOR_BITS = (8, 10, 12, 14, 16)
"""Industrial cameras and microscopes write so many into 16, and no header says so."""

DARK = 64
"""What 14 bits come to when the upper 8 of 16 are taken."""

_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0
_SAMPLE_SIDE = 1024


class GreyScale:
    """One scale for the whole of a grey picture, which may then be converted a tile at a time."""

    def __init__(self, image: Image.Image, origin: Origin | None = None) -> None:
        size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
        self._black, self._white = _range(np.asarray(image.resize(size, Image.Resampling.NEAREST)), origin)
        self._inverted = getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == _WHITE_IS_ZERO
        self._transparent = image.info.get("transparency")

    @staticmethod
    def suits(image: Image.Image) -> bool:
        return image.mode.startswith(("I", "F"))

    def __call__(self, tile: Image.Image) -> Image.Image:
        values = np.asarray(tile)
        grey = _eight_bits(values, self._black, self._white)
        return Image.fromarray(np.where(values == self._transparent, 255, 255 - grey if self._inverted else grey))


def deep_colour(path: Path, origin: Origin | None) -> Picture | None:
    """Upright. Pillow reads only the upper half of 16-bit colour, which may be all but empty."""
    from .opencv import cv2

    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
    if values is None:
        return None
    black, white = _range(values[:: len(values) // _SAMPLE_SIDE + 1], origin)
    return np.asarray(cv2.convertScaleAbs(values, alpha=256 / (white - black), beta=-0.499), np.uint8)


def _range(sample: np.ndarray, origin: Origin | None) -> tuple[float, float]:
    """The values of black, and of just past white."""
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return 0, 1
    low, high = float(sample.min()), float(sample.max())
    if sample.dtype.kind != "f" and low >= 0 and high < 2**16:
        widened = not (sample % 257).any() or not (sample % 256).any()  # From 8 bits: if it is dark, it was so.
        if origin and not widened and high < 2 ** SENSOR_BITS[-2]:
            high = max(high, camera_peak(origin))
        return 0, 2 ** (16 if widened else next(bits for bits in SENSOR_BITS if high < 2**bits))
    low, high = map(float, np.percentile(sample, [0.1, 99.9]))  # A highlight may be far brighter than white.
    if low >= 0 and (high <= 1 or DARK <= high < 256):
        return 0, 1 if high <= 1 else 256
    return min(low, 0), max(high, min(low, 0) + 1e-6)


def _eight_bits(values: np.ndarray, black: float, white: float) -> Picture:
    scaled = (values.astype(np.float32) - black) * (256 / (white - black))
    return np.nan_to_num(scaled).clip(0, 255).astype(np.uint8)
