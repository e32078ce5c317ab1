"""What a hand and a body have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ...arrays import Features, Indexes


@dataclass(frozen=True, eq=False)
class Figure(ABC):
    landmarks: Features
    """(points, 3), in MediaPipe's order and in pixels: across, down, and away from the camera."""
    pose: Features
    """The same points in metres, free of perspective."""

    bones: ClassVar[tuple[tuple[int, int], ...]]

    @property
    @abstractmethod
    def size(self) -> float:
        """In pixels. It changes little when fingers or limbs move."""

    @property
    def seen(self) -> Indexes:
        """Which of the landmarks are in view. The others are guesses."""
        return np.arange(len(self.landmarks))

    @property
    def seen_bones(self) -> tuple[tuple[int, int], ...]:
        seen = set(self.seen.tolist())
        return tuple(bone for bone in self.bones if seen.issuperset(bone))

    def shifted(self, left: int, top: int) -> Self:
        return replace(self, landmarks=self.landmarks + [left, top, 0])  # noqa: RUF005


Figures = tuple[Figure, ...]
