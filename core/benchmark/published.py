"""The two papers' own results: 5 ways, in percent, with ResNet12s trained on each split's base classes."""

from typing import NamedTuple


class Published(NamedTuple):
    method: str
    setting: str
    one_shot: float
    five_shots: float
    table: str


_SMALL, _LARGE = "EASY, 2 × ResNet12(1/√2)", "EASY, 3 × ResNet12"
_TWO, _FOUR = "MDFM, two views", "MDFM, four views"
_IN, _TRANS, _SEMI = "inductive", "transductive", "semi-supervised"
_SUPERVISED = "“supervised”, probably transductive"

_CUB = (
    Published("EASY, 4 × ResNet12(1/2)", _IN, 77.97, 91.59, "EASY 4"),
    Published(_LARGE, _IN, 78.56, 91.93, "EASY 4"),
    Published("EASY, 4 × ResNet12(1/2)", _TRANS, 90.50, 93.50, "EASY 7"),
    Published(_LARGE, _TRANS, 90.56, 93.79, "EASY 7"),
    Published("MDFM, trained on miniImageNet", _SUPERVISED, 60.56, 78.30, "MDFM VII"),
)

PUBLISHED = {
    "mini-imagenet": (
        Published(_SMALL, _IN, 70.63, 86.28, "EASY 1"),
        Published(_LARGE, _IN, 71.75, 87.15, "EASY 1"),
        Published(_SMALL, _TRANS, 82.31, 88.57, "EASY 6"),
        Published(_LARGE, _TRANS, 84.04, 89.14, "EASY 6"),
        Published(_TWO, _SUPERVISED, 74.91, 83.88, "MDFM II"),
        Published(_FOUR, _SUPERVISED, 75.70, 86.04, "MDFM II"),
        Published(_TWO, _SEMI, 80.45, 87.65, "MDFM IV"),
        Published(_FOUR, _SEMI, 80.42, 88.09, "MDFM IV"),
    ),
    "tiered-imagenet": (
        Published("EASY, one ResNet12", _IN, 74.31, 87.86, "EASY 2"),
        Published(_LARGE, _IN, 74.71, 88.33, "EASY 2"),
        Published("EASY, one ResNet12", _TRANS, 83.98, 89.26, "EASY 10"),
        Published(_LARGE, _TRANS, 84.29, 89.76, "EASY 10"),
        Published(_TWO, _SUPERVISED, 84.17, 89.95, "MDFM II"),
        Published(_FOUR, _SUPERVISED, 84.57, 90.94, "MDFM II"),
        Published(_TWO, _SEMI, 87.82, 91.90, "MDFM IV"),
        Published(_FOUR, _SEMI, 87.72, 92.08, "MDFM IV"),
    ),
    "cifar-fs": (
        Published(_SMALL, _IN, 75.24, 88.38, "EASY 3"),
        Published(_LARGE, _IN, 76.20, 89.00, "EASY 3"),
        Published(_SMALL, _TRANS, 86.99, 90.20, "EASY 9"),
        Published(_LARGE, _TRANS, 87.16, 90.47, "EASY 9"),
        Published(_TWO, _SUPERVISED, 81.68, 88.57, "MDFM III"),
        Published(_FOUR, _SUPERVISED, 82.20, 89.75, "MDFM III"),
    ),
    "fc100": (
        Published(_SMALL, _IN, 47.94, 64.14, "EASY 5"),
        Published(_LARGE, _IN, 48.07, 64.74, "EASY 5"),
        Published(_SMALL, _TRANS, 54.47, 65.82, "EASY 8"),
        Published(_LARGE, _TRANS, 54.13, 66.86, "EASY 8"),
        Published(_TWO, _SUPERVISED, 46.97, 59.96, "MDFM III"),
        Published(_FOUR, _SUPERVISED, 48.69, 63.58, "MDFM III"),
    ),
    # Neither paper lists its CUB classes, so these may be for either split.
    "cub-chen": _CUB,
    "cub-feat": _CUB,
}
