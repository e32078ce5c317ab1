"""What to train, and how. The defaults are EASY's."""

import difflib
import math
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from .. import assets
from ..core.backbones.backbone import NORMALISATIONS, SIZES
from ..core.errors import UsageError

FOLDER = Path(assets.__file__).with_name("recipes")

METHODS = ("y", "plain", "meta", "rotation", "mirror")
PRECISIONS = ("auto", "float32", "bfloat16", "float16")


@dataclass(frozen=True)
class Member:
    """One backbone of the ensemble."""

    method: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.method}-{self.seed}"


@dataclass(frozen=True)
class Recipe:
    methods: tuple[str, ...] = ("y",)
    copies: int = 1
    seed: int = 0
    widths: tuple[int, ...] = (64, 160, 320, 640)
    dropout: float = 0.0
    size: int = 84
    normalisation: str = "imagenet"

    epochs: int = 500
    epoch_pictures: int = 0
    cycles: int = 5
    batch: int = 128
    rate: float = 0.1
    cycle_decay: float = 0.9
    warm_up: float = 0.0
    momentum: float = 0.9
    weight_decay: float = 5e-4
    meta_ways: int = 16

    smallest_area: float = 0.08
    jitter: float = 0.4
    flip: bool = True

    choose_among: int = 50
    validate_every: int = 10
    validation_pictures: int = 100

    precision: str = "auto"
    resident_mb: int = 4096
    checkpoint_seconds: float = 30.0

    @property
    def members(self) -> list[Member]:
        return [Member(method, seed) for seed, method in enumerate(self.methods * self.copies, self.seed)]

    def steps_an_epoch(self, pictures: int) -> int:
        return max((self.epoch_pictures or pictures) // self.batch, 1)

    def rate_at(self, step: int, steps: int) -> float:
        """A cosine from the top to zero in each cycle, each top lower than the last."""
        cycle, within = divmod(step * self.cycles, steps)
        warmth = min((step + 1) / (self.warm_up * steps), 1) if self.warm_up else 1
        return warmth * self.rate * self.cycle_decay**cycle * (1 + math.cos(math.pi * within / steps)) / 2


_MINIMUMS = {"seed": 0, "epoch_pictures": 0, "batch": 8, "meta_ways": 2, "validation_pictures": 2, "resident_mb": 0}
_SHARES = ("dropout", "warm_up", "momentum", "weight_decay", "jitter")
_CHOICES = {"normalisation": tuple(NORMALISATIONS), "precision": PRECISIONS}


def recipe_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def load_recipe(text: str) -> Recipe:
    """By name, or from a file."""
    recipe = recipe_from(_values(text, Path(), ()))
    if recipe.cycles > recipe.epochs:
        raise UsageError(f"The recipe {text} has {recipe.cycles} cycles in {recipe.epochs} epochs. Lower `cycles`.")
    return recipe


def recipe_from(values: dict[str, Any]) -> Recipe:
    given: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    return Recipe(**given)


def _values(text: str, beside: Path, extending: tuple[Path, ...]) -> dict[str, Any]:
    path = (FOLDER / f"{text}.toml" if text in recipe_names() else beside / text).resolve()
    if not path.is_file():
        raise UsageError(f"There is no recipe called {text!r}. Give a TOML file, or {', '.join(recipe_names())}.")
    if path in extending:
        raise UsageError(f"The recipe {text} extends itself.")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the recipe {text} as UTF-8 TOML: {error}.") from error
    if not values:
        raise UsageError(f"The recipe {text} is empty.")
    keys = ["extends", *(field.name for field in fields(Recipe))]
    for key, value in values.items():
        if key not in keys:
            near = difflib.get_close_matches(key.lower(), keys, 1)
            cure = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(keys)}."
            raise UsageError(f"The recipe {text} has an unknown key, {key!r}. {cure}")
        if wanted := _objection(key, value):
            raise UsageError(f"In the recipe {text}, {key} must be {wanted}, not {value!r}.")
    inherited = _values(values.pop("extends"), path.parent, (*extending, path)) if "extends" in values else {}
    return inherited | values


def _objection(key: str, value: Any) -> str | None:
    """What the value should have been, if it will not do."""
    number = type(value) in (int, float) and math.isfinite(value)
    if key == "extends":
        good, wanted = isinstance(value, str), "a recipe's name or path"
    elif key == "methods":
        good = isinstance(value, list) and value and all(method in METHODS for method in value)
        wanted = f"a list of some of {', '.join(METHODS)}"
    elif key == "widths":
        good = isinstance(value, list) and len(value) == 4 and all(type(w) is int and w > 0 for w in value)
        wanted = "a list of four whole numbers"
    elif key == "size":
        good, wanted = type(value) is int and value in SIZES, f"a whole number from {SIZES[0]} to {SIZES[-1]}"
    elif key == "flip":
        good, wanted = isinstance(value, bool), "true or false"
    elif key in _CHOICES:
        good, wanted = value in _CHOICES[key], " or ".join(_CHOICES[key])
    elif key in _SHARES:
        good, wanted = number and 0 <= value < 1, "from 0 to below 1"
    elif key in ("smallest_area", "cycle_decay"):
        good, wanted = number and 0 < value <= 1, "above 0 and at most 1"
    elif key in ("rate", "checkpoint_seconds"):
        good, wanted = number and value > 0, "a number above 0"
    else:
        least = _MINIMUMS.get(key, 1)
        good, wanted = type(value) is int and value >= least, f"a whole number of {least} or more"
    return None if good else wanted
