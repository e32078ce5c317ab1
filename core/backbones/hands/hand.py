"""One hand in a picture."""

from dataclasses import dataclass, replace

from ...arrays import Features

WRIST, THUMB_BASE, THUMB_TIP, MIDDLE_KNUCKLE = 0, 2, 4, 9
PALM = 0, 5, 9, 13, 17
FINGERTIPS = 4, 8, 12, 16, 20
BONES = tuple((WRIST if joint % 4 == 1 else joint - 1, joint) for joint in range(1, 21))
KNUCKLES = (5, 9), (9, 13), (13, 17)

VIEW_TITLES = "Hand shape", "Hand crop", "Whole picture"
"""Of the `hands` model. The first two are zeros where no hand is found."""


@dataclass(frozen=True, eq=False)
class Hand:
    landmarks: Features
    """(21, 3), in MediaPipe's order and in pixels: across, down, and away from the camera."""
    pose: Features
    """The same points in metres, free of perspective."""
    right: bool
    """Whether it is a right hand, if the picture is not mirrored."""
    score: float

    def shifted(self, left: int, top: int) -> "Hand":
        return replace(self, landmarks=self.landmarks + [left, top, 0])  # noqa: RUF005

    def as_dict(self) -> dict[str, object]:
        landmarks = self.landmarks.astype(float).round(1).tolist()
        return {"side": "right" if self.right else "left", "score": self.score, "landmarks": landmarks}
