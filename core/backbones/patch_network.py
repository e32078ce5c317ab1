"""DINOv2's patch grid of a picture, or of a turned part of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..arrays import Features, Picture
from ..pictures.opencv import cv2
from ..pictures.rotated_box import RotatedBox
from .backbone import Backbone
from .grids import PATCH_SIDE, grid_shape
from .runtimes.engines import Engine
from .runtimes.onnx_sessions import Run


@dataclass(frozen=True)
class PatchNetwork:
    backbone: Backbone
    key: str
    """For stored features."""
    run: Run
    engine: Callable[[], Engine]

    def grid(self, picture: Picture, patches: float, pose: RotatedBox | None = None) -> Features:
        """Returns (rows, columns, dim) at unit length: about so many patches, as nearly square as they can be."""
        width, height = (pose.width, pose.height) if pose else picture.shape[1::-1]
        rows, columns = grid_shape(width, height, patches)
        image = Image.fromarray(_cut(picture, pose) if pose else np.ascontiguousarray(picture))
        small = np.asarray(image.resize((columns * PATCH_SIDE, rows * PATCH_SIDE), Image.Resampling.BICUBIC))
        return self.run(np.ascontiguousarray(small.transpose(2, 0, 1)[None], np.float32))


def _cut(picture: Picture, pose: RotatedBox) -> Picture:
    """At the picture's own resolution. Beyond its edge, the edge's pixels are repeated."""
    size = max(round(pose.width), 1), max(round(pose.height), 1)
    axes = pose.matrix[:, :2] / size
    matrix = np.column_stack([axes, pose.matrix[:, 2] + axes.sum(axis=1) / 2 - 0.5])  # OpenCV counts pixels' centres.
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return np.asarray(cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)
