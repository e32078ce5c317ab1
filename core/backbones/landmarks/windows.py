"""Cutting turned squares from a picture, as the networks want them."""

import numpy as np

from ...arrays import Features, Picture
from ...pictures.opencv import cv2

UP = np.array([0.0, -1.0])
MAX_GAIN = 8


def brightened(picture: Picture) -> Picture:
    """The networks lose most hands in poor light, and find them again once the picture is amplified."""
    step = max(max(picture.shape) // 64, 1)
    gain = np.clip(230 / max(float(np.percentile(picture[::step, ::step], 99)), 1), 1, MAX_GAIN)
    return picture if gain == 1 else np.asarray(cv2.convertScaleAbs(picture, alpha=gain), np.uint8)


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


def in_picture(points: Features, affine: Features) -> Features:
    """From a window's pixels. A third column is depth, which is only scaled."""
    flat = points[:, :2] @ affine[:, :2].T + affine[:, 2]
    return np.column_stack([flat, np.hypot(*affine[:, 0]) * points[:, 2:]])


def as_input(picture: Picture) -> Features:
    return np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32) / 255
