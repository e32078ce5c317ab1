"""Patch grids, as the tasks use and store them."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..arrays import Features, Picture
from ..heads.geometry import unit
from ..pictures.rotated_box import RotatedBox

PATCH_SIDE = 14
MIN_CELLS = 4
"""Along either side, however narrow the picture is."""


class PatchExtractor(Protocol):
    @property
    def key(self) -> str: ...

    def grid(self, picture: Picture, patches: float, pose: RotatedBox | None = None) -> Features: ...


def grid_shape(width: float, height: float, patches: float) -> tuple[int, int]:
    """Rows and columns."""
    rows, columns = np.sqrt([patches * height / width, patches * width / height]).clip(MIN_CELLS, patches / MIN_CELLS)
    return round(rows), round(columns)


def cell_centres(rows: int, columns: int) -> Features:
    """As shares of the width and the height: (rows × columns, 2)."""
    down, across = np.indices((rows, columns), np.float32).reshape(2, -1) + 0.5
    return np.column_stack([across / columns, down / rows])


def neighbourhoods(grid: NDArray) -> list[NDArray]:
    """The grid shifted by a cell in each of the nine ways, row by row, with its edge repeated."""
    rows, columns = grid.shape[:2]
    padded = np.pad(grid, [(1, 1), (1, 1)] + [(0, 0)] * (grid.ndim - 2), "edge")
    return [padded[top : top + rows, left : left + columns] for top in range(3) for left in range(3)]


def packed(grid: Features) -> NDArray[np.int8]:
    """Only a patch's direction matters, so each takes the whole range and its scale is not kept."""
    return np.round(grid * (127 / np.abs(grid).max(axis=-1, keepdims=True))).astype(np.int8)


def unpacked(grid: NDArray) -> Features:
    return unit(grid.astype(np.float32))
