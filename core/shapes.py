"""What is painted over a frame. The window, the web page and `--draw` all paint these, and know no task."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from .arrays import Features
from .boxes import Corners
from .pictures.rotated_box import RotatedBox
from .pictures.zone import Points

# Okabe and Ito's palette for colour-blind eyes, with grey for its black.
CLASS_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#999999")


def colour_of(number: int) -> str:
    """White stands for no class."""
    return CLASS_COLOURS[(number - 1) % len(CLASS_COLOURS)] if number > 0 else "#ffffff"


class Outline(NamedTuple):
    corners: Corners
    """As shares of the frame."""
    caption: str
    colour: str
    track: int | None = None
    points: Points = ()
    """Of a zone's polygon, which is drawn in place of the box around it."""


class Skeleton(NamedTuple):
    points: Features
    """(points, 2), in the frame's pixels."""
    bones: tuple[tuple[int, int], ...]
    colour: str


class HeatMap(NamedTuple):
    grid: Features
    """(rows, columns), where 1 is the threshold."""
    box: RotatedBox
    """Where the grid lies, in the frame's pixels."""


@dataclass(frozen=True, eq=False)
class Shapes:
    outlines: tuple[Outline, ...] = ()
    """The last lies on top."""
    skeletons: tuple[Skeleton, ...] = ()
    heat: HeatMap | None = None
    line: Corners | None = None
    """The two ends of the counting line, as shares of the frame."""

    def as_dict(self) -> dict[str, Any]:
        """Only those that there are."""
        grid, box = self.heat or (None, None)
        shapes = {
            "outlines": [_without_empty_points(outline) for outline in self.outlines],
            "skeletons": [each._asdict() | {"points": _rounded(each.points, 1)} for each in self.skeletons],
            "heat": grid is not None and box and {"grid": _rounded(grid, 2), "matrix": _rounded(box.matrix, 1)},
            "line": self.line,
        }
        return {name: value for name, value in shapes.items() if value}


def _without_empty_points(outline: Outline) -> dict[str, Any]:
    return {name: value for name, value in outline._asdict().items() if value != ()}


def _rounded(array: Features, digits: int) -> list[Any]:
    return array.astype(float).round(digits).tolist()
