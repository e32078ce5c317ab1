"""What differs between the models `hands` and `body`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...arrays import Features
from . import body_shape, hand_shape
from .body_landmarker import BodyLandmarker
from .hand_landmarker import HandLandmarker
from .landmarker import Landmarker


@dataclass(frozen=True, eq=False)
class Kind:
    model: str
    key: str
    """Of its figures, in a `Prediction` and in the JSON line."""
    titles: tuple[str, str, str]
    """Of its views. The first two are zeros where no figure is found."""
    landmarker: type[Landmarker[Any]]
    shape_features: Callable[[Any], Features]
    version: int
    """Of the landmarks and their features, which projects cache."""


HANDS = Kind(
    "hands",
    "hands",
    ("Hand shape", "Hand crop", "Whole picture"),
    HandLandmarker,
    hand_shape.shape_features,
    hand_shape.VERSION,
)
BODY = Kind(
    "body",
    "bodies",
    ("Pose", "Body crop", "Whole picture"),
    BodyLandmarker,
    body_shape.shape_features,
    body_shape.VERSION,
)
KINDS = {kind.model: kind for kind in (HANDS, BODY)}


def kind_with(titles: Sequence[str]) -> Kind | None:
    """The one whose views these are."""
    return next((kind for kind in KINDS.values() if kind.titles == tuple(titles)), None)
