"""Painting things out of a picture."""

import numpy as np

from ..arrays import Features, Picture
from .opencv import cv2
from .stills import scaled_size

SIDE = 160
"""The surroundings are continued at this size, which takes milliseconds."""
MARGIN = 0.1
"""Of a box's sides, since an object may reach past its box."""


def painted_out(picture: Picture, unwanted: Features, kept: Features) -> Picture:
    """With the surroundings continued over the unwanted boxes, but not over the kept ones. Both are in shares."""
    margins = MARGIN * (unwanted[:, 2:] - unwanted[:, :2])
    gone, stays = (_mask(picture, each) for each in (unwanted + np.hstack([-margins, margins]), kept))
    small, holes = (
        cv2.resize(each, scaled_size(picture, SIDE), interpolation=cv2.INTER_AREA)
        for each in (picture, cv2.max(gone, stays))
    )
    surroundings = cv2.resize(cv2.inpaint(small, holes, 3, cv2.INPAINT_TELEA), picture.shape[1::-1])
    return np.where((gone > stays)[..., None], surroundings, picture).astype(np.uint8)


def _mask(picture: Picture, corners: Features) -> np.ndarray:
    mask = np.zeros(picture.shape[:2], np.uint8)
    for left, top, right, bottom in (corners.clip(0, 1) * (picture.shape[1::-1] * 2)).round().astype(int):
        mask[top:bottom, left:right] = 255
    return mask
