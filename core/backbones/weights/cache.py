"""What is kept on disk about each backbone, so that a warm start needs neither the network nor PyTorch."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from .... import assets
from ...errors import ModelError
from ...files import replacing
from ..backbone import NORMALISATIONS, Backbone

PACKED = Path(assets.__file__).with_name("packed")
"""Where the desktop bundle has its weights. Other installations have no such folder."""


def cache_folder() -> Path:
    return Path(os.environ.get("FEWCAM_CACHE") or platformdirs.user_cache_path("fewcam", appauthor=False))


@dataclass(frozen=True)
class Fetched:
    """A backbone whose weights are on this computer."""

    repository: str
    revision: str
    weights: str
    """The file."""
    size: int
    mean: list[float]
    std: list[float]

    @property
    def key(self) -> str:
        """Equal wherever the features of a crop are equal, on any machine."""
        return f"{self.repository}@{self.revision} {self.size}px"


def onnx_path(backbone: Backbone) -> Path:
    return _folder(backbone) / "network.onnx"


def int8_path(backbone: Backbone) -> Path:
    return _folder(backbone) / "network-int8.onnx"


def packed_folder(backbone: Backbone) -> Path:
    return PACKED / backbone.name.replace("/", "--")


def read_fetched(backbone: Backbone) -> Fetched | None:
    if not backbone.from_hub:
        assert backbone.revision and backbone.size
        kind = f"resnet12/{backbone.normalisation}"
        return Fetched(kind, backbone.revision, backbone.name, backbone.size, *NORMALISATIONS[backbone.normalisation])
    try:
        return Fetched(**json.loads((_folder(backbone) / "fetched.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_fetched(backbone: Backbone, fetched: Fetched) -> None:
    with replacing(_folder(backbone) / "fetched.json") as scratch:
        scratch.write_text(json.dumps(asdict(fetched)))


def damaged_weights(backbone: Backbone, fetched: Fetched, error: Exception) -> ModelError:
    file, cause = Path(fetched.weights), str(error).strip().partition("\n")[0]
    cure = f"Delete {file.parents[2]} to have it downloaded again" if backbone.from_hub else f"Copy {file} again"
    return ModelError(f"Cannot load {backbone.title} ({cause}). {cure}.")


def _folder(backbone: Backbone) -> Path:
    name = backbone.name.replace("/", "--") if backbone.from_hub else f"resnet12-{backbone.normalisation}"
    parts = [
        name,
        backbone.size,
        backbone.blocks and f"grid{backbone.blocks}",
        backbone.revision and backbone.revision[:12],
    ]
    return cache_folder() / "backbones-v2" / "-".join(str(part) for part in parts if part)
