"""What an annotation file says of one picture, whatever its format."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...errors import InputNote, PictureError
from ..names import class_name

Size = tuple[float, float]
SHARES: Size = (1, 1)
"""The size of a picture whose coordinates run from 0 to 1."""

DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
"""What comes of reading a file that does not follow its format."""


class BadAnnotation(ValueError):
    """Its message is the reason, in words for the user."""


@dataclass(frozen=True)
class Annotation:
    label: str
    corners: tuple[float, ...]
    where: str
    """Its place in its file, for messages."""
    crowd: bool = False
    """COCO's mark for a heap of objects that were not boxed one by one."""
    size: Size | None = None
    """The width and height of the picture, in the units of the corners, if its file gives them."""
    source: str = ""
    """Its file."""
    outline: tuple[float, ...] = ()
    """The x and y of a polygon's corners, if it is one."""

    @staticmethod
    def around(label: object, points: Iterable[object], where: str, crowd: bool = False) -> "Annotation":
        """`points` has x and y in turn: two corners, or a polygon. Raises ValueError or TypeError."""
        values = numbers(points)
        if len(values) < 4 or len(values) % 2 or not all(map(math.isfinite, values)):
            raise BadAnnotation("its coordinates are incomplete")
        if label is None or not str(label).strip():
            raise BadAnnotation("it has no class")
        across, down = values[::2], values[1::2]
        corners, outline = (min(across), min(down), max(across), max(down)), tuple(values) if len(values) > 4 else ()
        return Annotation(class_name(str(label)), corners, where, crowd, outline=outline)


@dataclass
class Entry:
    source: str
    name: str
    """The picture, as the file names it. Empty where the file names none."""
    size: Size | None = None
    sidecar: bool = False
    """Whether the format has a file for each picture, which is named after it."""
    part: str = ""
    """The part of the data set that the file puts the picture in, such as `testing`."""
    annotations: list[Annotation] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    """The labels of the whole picture."""
    faults: list[PictureError] = field(default_factory=list)
    """One for each annotation that was left out."""
    notes: list[InputNote] = field(default_factory=list)
    _where: str = ""

    @contextlib.contextmanager
    def reading(self, where: str) -> Iterator[None]:
        """Wraps the reading of one annotation, so that a bad one is named and the rest go on."""
        self._where = f"{where} of {self.source}"
        try:
            yield
        except DAMAGE as error:
            reason = error if isinstance(error, BadAnnotation) else "it is incomplete, or has text in place of a number"
            self.faults.append(PictureError(f"Left out {self._where}: {reason}."))

    def add(
        self, label: object, points: Iterable[object], *, crowd: bool = False, outline: Sequence[float] | None = None
    ) -> None:
        """`outline` is for a format that gives a polygon besides its box, or whose points are several pieces."""
        found = Annotation.around(label, points, self._where, crowd)
        if outline is not None:
            found = replace(found, outline=tuple(outline))
        left, top, right, bottom = found.corners
        if self.size != SHARES and 0 < max(right - left, bottom - top) <= 1:
            raise BadAnnotation("its box is no larger than a pixel. This format counts in pixels, not from 0 to 1")
        self.annotations.append(replace(found, size=self.size, source=self.source))


def numbers(values: Iterable[object]) -> list[float]:
    """A number may be written as text, with a decimal comma."""
    return [float(str(value).replace(",", ".")) for value in values]


def stated_size(width: object, height: object) -> Size | None:
    """Returns None for a size that is missing, or 0, which labelImg writes for a picture that it could not measure."""
    with contextlib.suppress(ValueError):
        across, down = numbers((width, height))
        if 0 < across < math.inf and 0 < down < math.inf:
            return across, down
    return None


def not_a_box(kind: object) -> BadAnnotation:
    return BadAnnotation(f"it is of the kind “{kind}”, which does not outline an object")
