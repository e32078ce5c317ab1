"""ResNet12s on this computer: folders that the trainer wrote, and checkpoints in the EASY authors' format."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ...errors import ModelError
from ..backbone import NORMALISATIONS, SIZES, Backbone

CARD, RUN = "card.json", "run.json"
"""A training run writes the second when it starts, and the first when it ends."""

FORMAT_VERSION = 1

CHECKPOINT_INPUTS = {
    "mini-imagenet": (84, "mini-imagenet"),
    "tiered-imagenet": (84, "mini-imagenet"),
    "cifar-fs": (32, "imagenet"),
    "fc100": (84, "imagenet"),
    "cub": (84, "imagenet"),
}
"""The size and normalisation for each of the authors' data sets. A checkpoint records neither."""


def backbones_at(text: str) -> tuple[Backbone, ...]:
    """A folder, or a checkpoint's path with perhaps `@` and its data set."""
    front, _, data_set = text.rpartition("@")
    if Path(text).exists() or data_set not in CHECKPOINT_INPUTS:
        front, data_set = text, "mini-imagenet"
    path = Path(front)
    try:
        if (path / CARD).is_file():
            return _trained(path)
        if (path / RUN).is_file():
            raise ModelError(f"The training in {path} has not ended. Run its `fewcam train` command again.")
        if path.is_dir():
            raise ModelError(f"{path} is not a model: it has no {CARD}. Give a folder that `fewcam train` wrote.")
        if not path.is_file():
            raise ModelError(f"There is no model at {path}. Put it back, or choose another model.")
        if path.suffix == ".safetensors" or path.name == CARD:
            raise ModelError(f"{path} is only a part of a model. Give its folder.")
        size, normalisation = CHECKPOINT_INPUTS[data_set]
        return (Backbone(path.name, "resnet12", str(path), size, _digest(path), normalisation, f"EASY {data_set}"),)
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error}.") from error


def _trained(folder: Path) -> tuple[Backbone, ...]:
    from safetensors import SafetensorError

    try:
        card = json.loads((folder / CARD).read_bytes())
        if card["format"] > FORMAT_VERSION:
            raise ModelError(f"The model {folder} was made by a newer fewcam. Upgrade fewcam to use it.")
        if card["size"] not in SIZES or card["normalisation"] not in NORMALISATIONS or not card["backbones"]:
            raise ValueError("its size, normalisation or backbones will not do")
        return tuple(_member(folder, card, entry) for entry in card["backbones"])
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        cause = f"its card lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"The model {folder} is damaged ({cause}). Copy it again, or train it again.") from error


def _member(folder: Path, card: dict[str, Any], entry: dict[str, Any]) -> Backbone:
    from safetensors import safe_open

    file = folder / Path(entry["file"]).name
    digest = _digest(file)
    with safe_open(file, "numpy") as weights:
        base_mean = tuple(weights.get_tensor("base_mean").tolist())
    family = f"{entry['method']} {entry['widths']} {card['size']}"
    classes = tuple(map(str, card["data"]["base_classes"]))
    size, normalisation = int(card["size"]), card["normalisation"]
    return Backbone(str(entry["title"]), "resnet12", str(file), size, digest, normalisation, family, classes, base_mean)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
