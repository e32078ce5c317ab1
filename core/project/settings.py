"""What a project remembers besides its classes."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..backbones.crops import EDGE_TO_EDGE, LAYOUTS, MAX_CROPS, SQUARES
from ..boxes import Corners
from ..pictures.region import Region
from ..tasks.classify.familiarity import DEFAULT_STRICTNESS, FIRST_RULE, SECOND_RULE, THRESHOLD_RULES
from .contents import CLASSIFY, TASK_NAMES


@dataclass(frozen=True)
class Settings:
    model: str = "default"
    head: str = "fusion"
    crops: int | None = None
    """None until a model has been loaded, whose device decides."""
    strictness: float = DEFAULT_STRICTNESS
    source: str | None = None
    """None takes the first camera."""
    region: Region = field(default_factory=Region)
    outputs: tuple[str, ...] = ()
    crop_layout: int = EDGE_TO_EDGE
    threshold_rule: int = SECOND_RULE
    task: str = CLASSIFY
    line: Corners | None = None
    """Where crossings are counted: its two ends, as shares of the frame."""

    @staticmethod
    def for_task(task: str) -> "Settings":
        """Of a new project."""
        if task == CLASSIFY:
            return Settings()
        return Settings(model="fast", crops=1, region=Region(sides=(1, 1)), task=task)

    @property
    def awaits_model(self) -> bool:
        """Whether no model has been chosen or loaded yet."""
        return self.model == "default" and self.crops is None

    def overridden(self, **flags: Any) -> "Settings":
        """With each flag that was given."""
        return replace(self, **{name: value for name, value in flags.items() if value not in (None, ())})

    def to_rows(self) -> dict[str, str]:
        return {name: json.dumps(value) for name, value in asdict(self).items()}

    @staticmethod
    def from_rows(rows: Mapping[str, str]) -> "Settings":
        """Raises ValueError for a value that fewcam would not have written."""
        values: dict[str, Any] = {"crop_layout": SQUARES, "threshold_rule": FIRST_RULE}  # Where it does not say.
        for name in rows.keys() & Settings().to_rows().keys():
            match name, json.loads(rows[name]):
                case ("model" | "head" | "source", str() as value) | ("crops" | "source" | "line", None as value):
                    values[name] = value
                case "crops", int() as value if 1 <= value <= MAX_CROPS:
                    values[name] = value
                case "strictness", int() | float() as value if 0 <= value <= 1:
                    values[name] = value
                case "outputs", list() as value if all(isinstance(target, str) for target in value):
                    values[name] = tuple(value)
                case "crop_layout", int() as value if value in LAYOUTS:
                    values[name] = value
                case "threshold_rule", int() as value if value in THRESHOLD_RULES:
                    values[name] = value
                case "task", str() as value if value in TASK_NAMES:
                    values[name] = value
                case "line", list() as value if len(value) == 4 and all(map(_is_number, value)):
                    values[name] = tuple(value)
                case "region", {"x": x, "y": y, "size": size, **more} if all(map(_is_number, (x, y, size))):
                    values[name] = Region(x, y, size, _sides(more.get("sides")), bool(more.get("stills")))
                case _:
                    raise ValueError(f"the setting {name} is {rows[name]}")
        return Settings(**values)


def _sides(value: object) -> tuple[float, float] | None:
    match value:
        case [width, height] if _is_number(width) and _is_number(height):
            return width, height
        case None:
            return None
    raise ValueError(f"the sides of the region are {value}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
