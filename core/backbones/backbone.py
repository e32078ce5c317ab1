"""What is known of a network before it is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

NORMALISATIONS = {
    "imagenet": ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    "mini-imagenet": ([125.3 / 255, 123.0 / 255, 113.9 / 255], [63.0 / 255, 62.1 / 255, 66.7 / 255]),
}
"""The mean and the standard deviation of red, green and blue."""

SIZES = range(16, 1025)
"""A ResNet12's input is halved four times."""

LEAKY_SLOPE = 0.1
"""Of a ResNet12's activations."""


@dataclass(frozen=True)
class Backbone:
    """One frozen network."""

    title: str
    library: Literal["timm", "dinov2", "resnet12", "mediapipe"]
    name: str
    """A timm model name, a hub repository, or a ResNet12's file."""
    size: int | None = None
    """The input's side in pixels. None takes the size that it was trained at."""
    revision: str | None = None
    """The hub commit, or the file's digest. None takes the newest at the first download, and keeps it."""
    normalisation: str = "imagenet"
    """Of a ResNet12's input."""
    family: str | None = None
    """Equal for backbones that were trained alike, whose features therefore have one scale."""
    base_classes: Sequence[str] = ()
    base_mean: Sequence[float] = ()
    """The mean feature of those classes. Both are empty where they are not known."""
    repository: str | None = None
    """On the hub, for weights that take ImageNet's normalisation. None asks timm, whose import takes seconds."""
    blocks: int | None = None
    """With this, DINOv2 takes a picture of any size, and gives its patch grid after so many blocks."""

    @property
    def from_hub(self) -> bool:
        return self.library != "resnet12"

    @property
    def needs_pytorch(self) -> bool:
        """Even on a CPU, to be converted: one of timm's that is not in the catalogue, or a pickled checkpoint."""
        return self.repository is None if self.from_hub else not self.name.endswith(".safetensors")
