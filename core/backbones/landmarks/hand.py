"""One hand in a picture."""

from dataclasses import dataclass

import numpy as np

from .figure import Figure

WRIST, THUMB_BASE, THUMB_TIP, MIDDLE_KNUCKLE = 0, 2, 4, 9
PALM = 0, 5, 9, 13, 17
FINGERTIPS = 4, 8, 12, 16, 20
BONES = tuple((WRIST if joint % 4 == 1 else joint - 1, joint) for joint in range(1, 21))


@dataclass(frozen=True, eq=False)
class Hand(Figure):
    """It has 21 landmarks."""

    right: bool
    """Whether it is a right hand, if the picture is not mirrored."""
    score: float

    bones = (*BONES, (5, 9), (9, 13), (13, 17))

    @property
    def size(self) -> float:
        return 1.8 * float(np.linalg.norm(self.landmarks[list(PALM[1:])] - self.landmarks[WRIST], axis=1).mean())

    def as_dict(self) -> dict[str, object]:
        landmarks = self.landmarks.astype(float).round(1).tolist()
        return {"side": "right" if self.right else "left", "score": self.score, "landmarks": landmarks}
