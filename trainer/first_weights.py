"""Taking a run's first weights from a finished model, to train it further."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.backbones.weights.local import CARD, backbones_at
from ..core.errors import TrainingError
from .recipe import Recipe


def earlier_training(model: Path, recipe: Recipe, base_classes: Sequence[str]) -> dict[str, Any]:
    """What the new card keeps of the model's own. Refuses a model that this run cannot continue."""
    backbones = {Path(backbone.name).stem: backbone for backbone in backbones_at(str(model))}
    if missing := [member.name for member in recipe.members if member.name not in backbones]:
        raise TrainingError(f"{model} has no backbone called {missing[0]}. Match its `methods`, `copies` and `seed`.")
    if not (model / CARD).is_file():
        raise TrainingError(f"{model} is a checkpoint. Give --start-from a folder that `fewcam train` wrote.")
    card = json.loads((model / CARD).read_bytes())
    if (widths := card["backbones"][0]["widths"]) != list(recipe.widths):
        raise TrainingError(f"{model} has the widths {widths}, and the recipe has {list(recipe.widths)}.")
    # A benchmark warns of the card's base classes, so a model must have seen no others.
    if others := sorted(set(card["data"]["base_classes"]) - set(base_classes)):
        raise TrainingError(f"{model} learned {others[0]}, which is not a base class here. Give the same data.")
    kept = ("recipe_name", "recipe", "shortened", "hardware", "minutes", "validation", "started_from")
    return {key: card.get(key) for key in kept} | {"sha256": [each.revision for each in backbones.values()]}
