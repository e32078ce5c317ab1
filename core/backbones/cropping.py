"""Ways to crop a data set's pictures: fewcam's own, and the EASY paper's."""

import math
import random
from dataclasses import dataclass

from .crops import KEPT_CROPS, Box, centred_square, crop_box


@dataclass(frozen=True)
class Cropping:
    count: int
    smallest_area: float | None = None
    """With this, several crops are the paper's random resized crops, and not fewcam's fixed ones."""
    centre: float = 1.0
    """A lone crop is a centred square, as in the papers. This is its share of the picture's shorter side."""

    def __str__(self) -> str:
        """Equal wherever the boxes are."""
        if self.count == 1:
            return f"the centre {self.centre:.3f} of the shorter side" if self.centre < 1 else "the centred square"
        return (
            f"{self.count} random boxes of area {self.smallest_area} to 1"
            if self.smallest_area
            else f"{self.count} fixed crops, edge to edge"
        )

    @property
    def kept(self) -> int:
        """How many crops are kept beside their average. The paper keeps none."""
        return 0 if self.count == 1 or self.smallest_area else min(self.count, KEPT_CROPS)

    def boxes(self, width: int, height: int, seed: bytes) -> list[Box]:
        """`seed` is the picture's digest, so that even random boxes are the same at every run."""
        if self.count > 1 and self.smallest_area:
            chance = random.Random(seed)
            return [_random_box(chance, width, height, self.smallest_area) for _ in range(self.count)]
        if self.count == 1 and self.centre < 1:
            side = max(round(self.centre * min(width, height)), 1)
            left, top = (width - side) // 2, (height - side) // 2
            return [(left, top, left + side, top + side)]
        if self.count == 1:
            return [centred_square(width, height)]
        return [crop_box(index, width, height) for index in range(self.count)]


def _random_box(chance: random.Random, width: int, height: int, smallest_area: float) -> Box:
    """A uniform area, and a shape between 3:4 and 4:3. As in torchvision, ten misfits in a row give the centre."""
    for _ in range(10):
        area, shape = width * height * chance.uniform(smallest_area, 1), (4 / 3) ** chance.uniform(-1, 1)
        across, down = round(math.sqrt(area * shape)), round(math.sqrt(area / shape))
        if 0 < across <= width and 0 < down <= height:
            left, top = int(chance.random() * (width - across + 1)), int(chance.random() * (height - down + 1))
            return left, top, left + across, top + down
    return centred_square(width, height)
