"""The turned, mirrored and scaled copies of a taught picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Features, Picture
from ...boxes import Box, Corners, areas, as_corners, corners_of
from ...project.contents import Scene

PATCHES = 580

ZOOMS, MIN_BOX_CELLS = (1.0, 1.5, 2.0, 3.0), 2.4
"""A picture of small objects is taught on a finer grid, with so many times the cells along each side."""

FULL_SCENES, LATER_COPIES = 32, 2
"""Pictures after the first so many get fewer copies. By then the pictures themselves vary enough."""

WHOLE = 0.0, 0.0, 1.0, 1.0


@dataclass(frozen=True)
class Copy:
    turns: int = 0
    """Quarter turns, after the mirroring."""
    mirrored: bool = False
    scale: float = 1.0
    window: Corners = WHOLE
    """The part that it shows."""
    repeats: int = 1
    """It shows that part so many times along each side, as a sheet of stamps does."""

    @property
    def patches(self) -> float:
        return PATCHES * (self.scale * self.repeats) ** 2 * float(areas(np.array(self.window)))

    def of(self, picture: Picture) -> Picture:
        part = self.turned(cut(picture, np.multiply(self.window, picture.shape[1::-1] * 2)))
        return np.tile(part, (self.repeats, self.repeats, 1))

    def turned(self, picture: Picture) -> Picture:
        return np.rot90(picture[:, ::-1] if self.mirrored else picture, self.turns)

    def placed(self, corners: Features) -> tuple[Features, np.ndarray]:
        """Where the picture's boxes (boxes, 4) lie in this copy, if they do, and the indexes of those that do."""
        start, end = np.reshape(self.window, (2, 2))
        corners = (corners - np.tile(start, 2)) / np.tile(end - start, 2)
        if self.mirrored:
            corners = corners[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
        for _ in range(self.turns):
            corners = corners[:, [1, 2, 3, 0]] * [1, -1, 1, -1] + [0, 1, 0, 1]
        seen = np.flatnonzero(areas(corners.clip(0, 1)))
        places = np.tile(np.argwhere(np.ones((self.repeats, self.repeats))), 2)
        return ((corners[seen] + places[:, None]) / self.repeats).reshape(-1, 4), np.tile(seen, len(places))


PLAIN_COPIES = (
    Copy(),
    Copy(0, True, 0.7),
    Copy(1, False, 0.85),
    Copy(2, True, 1.25),
    Copy(3, True, 0.55),
    Copy(2, False, 1.0),
)

# A patch's features tell how large its grid is. From the plain copies alone, that would pass for the object's size.
CLOSE_UPS = (Copy(0, False, 1.2), Copy(1, True, 0.9), Copy(3, False, 1.6))
"""Large objects on a small grid."""
CLOSE_UP_SCALE = 0.42
SHEETS = (Copy(1, True, 0.5, repeats=2), Copy(0, False, 0.33, repeats=3))
"""Small objects on a large grid."""
MIN_SHEET_CELLS = 2.0


def cells_of(boxes: Sequence[Box[int | None]]) -> Features:
    """The mean side of each, in cells of the usual grid."""
    return np.sqrt(PATCHES * areas(corners_of(boxes)))


def zoom_of(scene: Scene) -> float:
    """The least that gives the picture's usual box enough cells."""
    return next((zoom for zoom in ZOOMS if zoom * _usual_cells(scene) >= MIN_BOX_CELLS), ZOOMS[-1])


def _usual_cells(scene: Scene) -> float:
    return float(np.median(cells_of(scene.boxes))) if scene.boxes else MIN_BOX_CELLS


def plain_copy(scene: Scene) -> Copy:
    return Copy(scale=zoom_of(scene))


def copies_of(scene: Scene, rank: int) -> list[Copy]:
    copies, zoom = list(PLAIN_COPIES[:LATER_COPIES]), zoom_of(scene)
    if rank < FULL_SCENES:
        objects = corners_of([box for box in scene.boxes if box.label])
        around = zip(CLOSE_UPS if len(objects) else (), np.resize(objects, (len(CLOSE_UPS), 4)), strict=False)
        copies = [*PLAIN_COPIES, *(_close_up(copy, corners) for copy, corners in around)]
        copies += [sheet for sheet in SHEETS if sheet.scale * zoom * _usual_cells(scene) >= MIN_SHEET_CELLS][-1:]
    return [replace(copy, scale=copy.scale * zoom) for copy in copies]


def _close_up(copy: Copy, corners: Features) -> Copy:
    """Its window is widened where the object would not fit."""
    side = min(max(CLOSE_UP_SCALE / copy.scale, 1.1 * float(np.max(corners[2:] - corners[:2]))), 1)
    start = ((corners[:2] + corners[2:] - side) / 2).clip(0, 1 - side).astype(float)
    return replace(copy, window=as_corners(np.append(start, start + side).round(2)))


def cut(picture: Picture, edges: Features) -> Picture:
    """Between those edges, in pixels. It has at least one."""
    size = np.array(picture.shape[1::-1])
    left, top = edges[:2].round().clip(0, size - 1).astype(int)
    right, bottom = edges[2:].round().clip([left + 1, top + 1], size).astype(int)
    return picture[top:bottom, left:right]
