"""The models, by name."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ... import assets
from ..errors import UsageError
from ..files import is_network_path
from .backbone import Backbone
from .landmarks.kinds import KINDS
from .weights.local import backbones_at


def _dinov2_small(size: int) -> Backbone:
    name = "facebook/dinov2-small"
    return Backbone("DINOv2-S", "dinov2", name, size, "ed25f3a31f01632728cabb09d1542f84ab7b0056", repository=name)


def _resnet(depth: int, size: int, revision: str) -> Backbone:
    name = f"resnet{depth}.a1_in1k"
    return Backbone(f"ResNet-{depth}", "timm", name, size, revision, repository=f"timm/{name}")


_RESNET18 = _resnet(18, 128, "491b427b45c94c7fb0e78b5474cc919aff584bbf")
_RESNET50 = _resnet(50, 224, "767268603ca0cb0bfe326fa87277f19c419566ef")

MODELS = {
    "default": (_dinov2_small(140), _RESNET18),
    "accurate": (_dinov2_small(224), _RESNET50),
    "fast": (_RESNET18,),
}


def patch_backbone(blocks: int) -> Backbone:
    """Its size is only that at which it is autotuned."""
    return replace(_dinov2_small(196), title="DINOv2-S patches", blocks=blocks)


LANDMARK_MODELS = {
    name: (Backbone(kind.titles[0], "mediapipe", name), *(replace(_RESNET18, title=each) for each in kind.titles[1:]))
    for name, kind in KINDS.items()
}
HANDS, BODY = LANDMARK_MODELS

BUNDLED = "easy"
BUNDLED_FOLDER = Path(assets.__file__).with_name(BUNDLED)

# Only names from timm's own registry: a project from a stranger must not be able to point at any repository.
_TIMM = re.compile(r"timm:(\w[\w.-]*)", re.ASCII)


def parse_model(text: str) -> tuple[Backbone, ...]:
    """The backbones of `a,b,...`, each once."""
    for name in sorted((names := set(_names(text))) & set(LANDMARK_MODELS)):
        if len(names) > 1:
            raise UsageError(f"The model {name} cannot be joined with others.")
        return LANDMARK_MODELS[name]
    return tuple(dict.fromkeys(backbone for name in _names(text) for backbone in _named(name)))


def full_name(text: str) -> str:
    """With every path made absolute, so that a project can store it. No file is read, or need be there."""
    return text and ",".join(_names(text))


def _named(name: str) -> tuple[Backbone, ...]:
    if name in MODELS:
        return MODELS[name]
    if match := _TIMM.fullmatch(name):
        return (Backbone(match[1], "timm", match[1]),)
    return backbones_at(str(BUNDLED_FOLDER) if name == BUNDLED else name)


def _names(text: str) -> Iterator[str]:
    parts = text.split(",")
    if any(is_network_path(part.strip()) for part in parts):  # Opening a project must contact no other computer.
        raise UsageError(f"The model {text} is on another computer. Copy it to this one.")
    while parts:
        # A path may have commas of its own.
        count = next((n for n in range(len(parts), 1, -1) if os.path.lexists(",".join(parts[:n]).strip())), 1)
        name, parts = ",".join(parts[:count]).strip(), parts[count:]
        if name in (*MODELS, *LANDMARK_MODELS, BUNDLED) or _TIMM.fullmatch(name):
            yield name
        elif not name.startswith("timm:") and (os.path.lexists(name) or re.search(r"[/\\.@]", name)):
            yield str(Path(os.path.expanduser(name)).absolute())  # noqa: PTH111 (it raises for an unknown user)
        else:
            choices = f"{', '.join([*MODELS, *LANDMARK_MODELS])}, {BUNDLED}, timm:NAME or a trained model's path"
            raise UsageError(f"There is no model called {name!r}. Choose {choices}.")
