"""The papers' own settings. Every value is written out, so that no change to fewcam's defaults can reach them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..backbones.cropping import Cropping
from ..heads.base import BaseHead
from ..heads.fusion import Fusion
from ..heads.ncm import NCM
from ..heads.soft_kmeans import SoftKMeans
from .feature_set import FeatureSet


@dataclass(frozen=True)
class Preset:
    """The functions take the published split's name, or None, since the papers vary with the data set."""

    episodes: int
    crops: int
    cropping: Callable[[int, str | None], Cropping]
    heads: Callable[[str | None], Mapping[str, BaseHead]]
    prepare: Callable[[FeatureSet], FeatureSet]
    ways: int = 5
    shots: tuple[int, ...] = (1, 5)
    queries: int = 15


def _easy_cropping(count: int, split: str | None) -> Cropping:
    smallest_area = 0.14 if split in ("cifar-fs", "fc100", "cub-chen", "cub-feat") else 0.08
    return Cropping(count, smallest_area, centre=32 / 36 if split == "cifar-fs" else 84 / 92)


def _mdfm_heads(split: str | None) -> dict[str, BaseHead]:
    """The paper does not say which pictures its subspace is fitted on, so here are both."""
    subspace = "laplacian" if split in ("mini-imagenet", "tiered-imagenet") else "pca"
    return {
        f"fusion ({subspace} on {pictures})": Fusion(
            mu=1.0,  # The paper takes scikit-learn's defaults, where C = 1.
            eta=0.5,
            losses="literal",
            beta=10.0,
            weights="learned",
            classifier="logistic",
            crops="mean",
            subspace=subspace,
            dimensions=16,
            subspace_on=pictures,
            adopt="each-class",
            patience=5,
        )
        for pictures in ("episode", "support")
    }


PRESETS = {
    "easy": Preset(
        episodes=10_000,
        crops=30,
        cropping=_easy_cropping,
        heads=lambda split: {"ncm": NCM(beta=5.0), "soft-kmeans": SoftKMeans(beta=5.0, iterations=30, stream="paper")},
        prepare=lambda features: features.concatenated().centred(),
    ),
    "mdfm": Preset(
        episodes=600,
        crops=1,
        cropping=lambda count, split: Cropping(count),
        heads=_mdfm_heads,
        prepare=lambda features: features,
    ),
}
