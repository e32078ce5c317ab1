"""The sub-pictures whose features are averaged (EASY, section 3.2).

The paper draws them at random. Here they are a fixed sequence, so that a picture always gets the same answer, and
fewer crops are always the start of more crops, so that stored features outlive a change of number.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `fewcam --help` reads the limits here, and does not wait for NumPy.
    from ..arrays import Picture

VERSION = 2
"""Part of the key of stored features. Raise it when the boxes or their resizing change."""

MAX_CROPS = 100

KEPT_CROPS = 8
"""So many of a shot's first crops are also used one by one. Fitting on more costs time and memory."""

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

Cuts = Sequence[tuple["Picture", Sequence[Box]]]
"""Pictures, each with the boxes to cut from it."""


def crop_shares(index: int) -> tuple[float, float, float]:
    """The share of the picture's area, and of the room that is left across and down."""
    return ((1 + _halton(index, 5)) / 2, _halton(index, 2), _halton(index, 3)) if index else (1.0, 0.5, 0.5)


def is_square(index: int) -> bool:
    """The others keep the picture's shape, and are squeezed. A few squares keep a centred object large and true."""
    return index % 4 == 1


def centred_square(width: int, height: int) -> Box:
    """The largest."""
    side = min(width, height)
    left, top = round((width - side) / 2), round((height - side) / 2)
    return left, top, left + side, top + side


def crop_box(index: int, width: int, height: int) -> Box:
    """Crop 0 is the whole picture."""
    area, x, y = crop_shares(index)
    wide, high = [min(width, height)] * 2 if is_square(index) else (width, height)
    across, down = (math.ceil(math.sqrt(area * side * side)) for side in (wide, high))
    left, top = (width - wide) // 2 + round(x * (wide - across)), (height - high) // 2 + round(y * (high - down))
    return left, top, left + across, top + down


def _halton(index: int, base: int) -> float:
    """A sequence in [0, 1) of which every start is evenly spread."""
    return 0.0 if index == 0 else (index % base + _halton(index // base, base)) / base
