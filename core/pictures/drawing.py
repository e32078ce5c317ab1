"""Answers drawn on a picture, for files and reports."""

import functools
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Features, Picture
from ..boxes import Box
from .opencv import cv2
from .pose import Pose

# Okabe and Ito's palette for colour-blind eyes, with grey for its black.
CLASS_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#999999")
WARM, HOT = 0.7, 1.3
"""The heat at which the tint starts, and at which it is full."""


def colour_of(number: int) -> str:
    return CLASS_COLOURS[(number - 1) % len(CLASS_COLOURS)]


def heat_colours(heat: Features) -> Picture:
    """RGBA, from clear through yellow to red."""
    level = ((heat - WARM) / (HOT - WARM)).clip(0, 1)
    return np.stack([255 + 0 * level, 220 * (1 - level), 0 * level, 170 * level], axis=-1).astype(np.uint8)


def with_heat(picture: Picture, heat: Features, pose: Pose) -> Picture:
    axes = pose.matrix[:, :2] / heat.shape[::-1]
    matrix = np.column_stack([axes, pose.matrix[:, 2] + axes.sum(axis=1) / 2])
    tint = heat_colours(np.asarray(cv2.warpAffine(heat, matrix, picture.shape[1::-1]), np.float32))
    return np.asarray(
        Image.alpha_composite(Image.fromarray(picture).convert("RGBA"), Image.fromarray(tint)).convert("RGB")
    )


def with_boxes(picture: Picture, boxes: Iterable[Box[tuple[str, str]]], title: str = "") -> Picture:
    """Each label is a text and a colour."""
    image = Image.fromarray(picture)
    pen, side = ImageDraw.Draw(image), max(max(image.size) // 50, 10)

    def tag(text: str, left: float, top: float, colour: str, size: int) -> None:
        width = pen.textlength(text, _font(size)) + 4
        left = max(min(left, image.width - width), 0)
        pen.rectangle((left, top, left + width, top + 1.25 * size), colour)
        pen.text((left + 2, top), text, "black", _font(size))

    for (text, colour), corners in boxes:
        left, top, right, bottom = np.multiply(corners, image.size * 2).tolist()
        pen.rectangle((left, top, right, bottom), outline=colour, width=max(side // 6, 2))
        if text:
            tag(text, left, max(top - 1.25 * side, 0), colour, side)
    if title:
        tag(title, 0, image.height - 1.25 * (large := side * 3 // 2), "white", large)
    return np.asarray(image)


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's, which has far more letters than Pillow's own."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return ImageFont.truetype(Path(package.origin).with_name("mpl-data") / "fonts/ttf/DejaVuSans.ttf", size)
