"""The models, by name."""

import re
from dataclasses import dataclass
from typing import Literal

from ..errors import UsageError


@dataclass(frozen=True)
class Backbone:
    """One frozen network, before anything of it has been fetched."""

    title: str
    library: Literal["timm", "dinov2"]
    name: str
    """A timm model name, or a hub repository."""
    size: int | None = None
    """The input's side in pixels. None takes the size that it was trained at."""
    revision: str | None = None
    """The hub commit. None takes the newest at the first download, and keeps it."""


def _dinov2_small(size: int) -> Backbone:
    return Backbone("DINOv2-S", "dinov2", "facebook/dinov2-small", size, "ed25f3a31f01632728cabb09d1542f84ab7b0056")


_RESNET18 = Backbone("ResNet-18", "timm", "resnet18.a1_in1k", 128, "491b427b45c94c7fb0e78b5474cc919aff584bbf")
_RESNET50 = Backbone("ResNet-50", "timm", "resnet50.a1_in1k", 224, "767268603ca0cb0bfe326fa87277f19c419566ef")

MODELS = {
    "default": (_dinov2_small(140), _RESNET18),
    "accurate": (_dinov2_small(224), _RESNET50),
    "fast": (_RESNET18,),
}


def parse_model(text: str) -> tuple[Backbone, ...]:
    """The backbones of `a,b,...`, each once."""
    return tuple(dict.fromkeys(backbone for name in text.split(",") for backbone in _named(name.strip())))


def _named(name: str) -> tuple[Backbone, ...]:
    if name in MODELS:
        return MODELS[name]
    # Only names from timm's own registry: a project from a stranger must not be able to point at any repository.
    if match := re.fullmatch(r"timm:(\w[\w.-]*)", name, re.ASCII):
        return (Backbone(match[1], "timm", match[1]),)
    raise UsageError(f"There is no model called {name!r}. Choose {', '.join(MODELS)} or timm:NAME.")
