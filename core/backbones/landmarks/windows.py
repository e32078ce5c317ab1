"""Cutting turned squares from a picture, as the networks want them."""

import math

import numpy as np

from ...arrays import Features, Picture
from ...pictures.opencv import cv2

UP = np.array([0.0, -1.0])
TILE_SIDE, TILE_STRIDE = 0.6, 0.7
"""As a share of the picture's shorter side, and of that tile."""


def window(centre: Features, side: float, up: Features, size: int) -> Features:
    """The affine map, (2, 3), from a square of `size` pixels to a square of the picture whose top faces `up`."""
    axes = side / size * np.array([[-up[1], -up[0]], [up[0], -up[1]]])
    return np.column_stack([axes, centre - axes @ [size / 2, size / 2]])


def cut(picture: Picture, affine: Features, size: int, border: int = cv2.BORDER_REPLICATE) -> Picture:
    while np.hypot(*affine[:, 0]) > 1.8 and min(picture.shape[:2]) > 1:  # A warp does not smooth what it shrinks.
        picture = np.asarray(cv2.pyrDown(picture), np.uint8)
        affine = (affine + np.array([0, 0, 0.5])) / 2
    between_centres = np.column_stack([affine[:, :2], affine @ [0.5, 0.5, 1] - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(picture, between_centres, (size, size), flags=flags, borderMode=border)
    return np.asarray(warped, np.uint8)


def whole(picture: Picture, zoom: float, size: int) -> Features:
    """The window around all of the picture, with a margin if `zoom` is above 1."""
    return window(np.array(picture.shape[1::-1]) / 2, zoom * max(picture.shape[:2]), UP, size)


def tiles(picture: Picture, size: int) -> list[Features]:
    """Overlapping windows that cover the picture: 4 for a square one, 8 at 16:9, and 14 at most."""
    side = max(TILE_SIDE * min(picture.shape[:2]), max(picture.shape[:2]) / 5)
    columns, rows = (
        np.linspace(min(side, length) / 2, length - side / 2, 1 + math.ceil(max(length / side - 1, 0) / TILE_STRIDE))
        for length in picture.shape[1::-1]
    )
    return [window(np.array([x, y]), side, UP, size) for y in rows for x in columns]


def mirrored(affine: Features, size: int) -> Features:
    return affine @ np.array([[-1, 0, size], [0, 1, 0], [0, 0, 1]])


def in_picture(points: Features, affine: Features) -> Features:
    """From a window's pixels. A third column is depth, which is only scaled."""
    flat = points[:, :2] @ affine[:, :2].T + affine[:, 2]
    return np.column_stack([flat, np.hypot(*affine[:, 0]) * points[:, 2:]])


def as_input(picture: Picture) -> Features:
    return np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32) / 255
