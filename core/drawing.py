"""Answers drawn on a picture, for files and reports."""

import functools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .. import assets
from .arrays import Features, Picture
from .pictures.frame import Frame
from .pictures.opencv import cv2
from .pictures.rotated_box import RotatedBox
from .results import Result
from .shapes import Outline

WARM, HOT = 0.7, 1.3
"""The heat at which the tint starts, and at which it is full."""


def heat_colours(heat: Features) -> Picture:
    """RGBA, from clear through yellow to red."""
    level = ((heat - WARM) / (HOT - WARM)).clip(0, 1)
    return np.stack([255 + 0 * level, 220 * (1 - level), 0 * level, 170 * level], axis=-1).astype(np.uint8)


def annotated(frame: Frame, result: Result) -> Picture:
    shapes = result.shapes
    image = Image.fromarray(_with_heat(frame.pixels, *shapes.heat) if shapes.heat else frame.pixels)
    pen, width = ImageDraw.Draw(image), max(max(image.size) // 300, 2)
    if shapes.line:
        pen.line(np.multiply(shapes.line, image.size * 2).tolist(), "white", width)
    for points, bones, colour in shapes.skeletons:
        for bone in bones:
            pen.line(points[list(bone)].ravel().tolist(), colour, width)
    return with_outlines(np.asarray(image), shapes.outlines, result.prediction.summary)


def _with_heat(picture: Picture, heat: Features, box: RotatedBox) -> Picture:
    axes = box.matrix[:, :2] / heat.shape[::-1]
    matrix = np.column_stack([axes, box.matrix[:, 2] + axes.sum(axis=1) / 2])
    tint = heat_colours(np.asarray(cv2.warpAffine(heat, matrix, picture.shape[1::-1]), np.float32))
    return np.asarray(
        Image.alpha_composite(Image.fromarray(picture).convert("RGBA"), Image.fromarray(tint)).convert("RGB")
    )


def with_outlines(picture: Picture, outlines: Iterable[Outline], title: str = "") -> Picture:
    image = Image.fromarray(picture)
    pen, side = ImageDraw.Draw(image), max(max(image.size) // 50, 10)

    def tag(text: str, left: float, top: float, colour: str, size: int) -> None:
        width = pen.textlength(text, _font(size)) + 4
        left = max(min(left, image.width - width), 0)
        pen.rectangle((left, top, left + width, top + 1.25 * size), colour)
        pen.text((left + 2, top), text, "black", _font(size))

    for corners, text, colour, _, points in outlines:
        left, top, right, bottom = np.multiply(corners, image.size * 2).tolist()
        if points:
            pen.line(np.multiply([*points, points[0]], image.size).ravel().tolist(), colour, max(side // 8, 2))
            size = max(min(side, int((right - left) / 7)), 9)
            middle = (left + right - pen.textlength(text, _font(size))) / 2
            tag(text, middle, top, colour, size)
            continue
        pen.rectangle((left, top, right, bottom), outline=colour, width=max(side // 6, 2))
        if text:
            tag(text, left, max(top - 1.25 * side, 0), colour, side)
    if title:
        tag(title, 0, image.height - 1.25 * (large := side * 3 // 2), "white", large)
    return np.asarray(image)


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Pillow's own has too few letters."""
    return ImageFont.truetype(Path(assets.__file__).with_name("fonts") / "DejaVuSans.ttf", size)
