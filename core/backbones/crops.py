"""The sub-pictures whose features are averaged (EASY, section 3.2).

The paper draws them at random. Here they are a fixed sequence, so that a picture always gets the same answer, and
fewer crops are always the start of more crops, so that stored features outlive a change of number.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `fewcam --help` reads the limits here, and does not wait for NumPy.
    from ..arrays import Picture

SQUARES, EDGE_TO_EDGE = LAYOUTS = 1, 2
"""Ways to lay out the crops, which are alike on a square picture. A project keeps the one that it was made with.

The number is part of the key of stored features. Add one when the boxes or their resizing change.
"""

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


def is_square(index: int, layout: int) -> bool:
    """The others keep the picture's shape, and are squeezed. A few squares keep a centred object large and true."""
    return layout == SQUARES or index % 4 == 1


def crop_box(index: int, width: int, height: int, layout: int = SQUARES) -> Box:
    """Crop 0 is the whole picture, or with `SQUARES` its largest centred square."""
    area, x, y = crop_shares(index)
    if layout == SQUARES:
        across = down = min(math.ceil(math.sqrt(area * width * height)), width, height)
    elif is_square(index, layout):
        side = min(width, height)
        left, top, right, bottom = crop_box(index, side, side)
        x, y = (width - side) // 2, (height - side) // 2
        return left + x, top + y, right + x, bottom + y
    else:
        across, down = (math.ceil(math.sqrt(area * side * side)) for side in (width, height))
    left, top = round(x * (width - across)), round(y * (height - down))
    return left, top, left + across, top + down


def _halton(index: int, base: int) -> float:
    """A sequence in [0, 1) of which every start is evenly spread."""
    return 0.0 if index == 0 else (index % base + _halton(index // base, base)) / base
