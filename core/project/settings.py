"""What a project remembers besides its classes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from ..backbones.crops import MAX_CROPS
from ..boxes import Corners
from ..classifier.familiarity import DEFAULT_STRICTNESS
from ..errors import UsageError
from ..pictures.region import Region

MAX_HOLD = 86_400


@with_config(ConfigDict(strict=True, allow_inf_nan=False))
@dataclass(frozen=True)
class Settings:
    model: str = "default"
    head: str = "fusion"
    crops: Annotated[int, Field(ge=1, le=MAX_CROPS)] | None = None
    """None until a model has been loaded, whose device decides."""
    strictness: Annotated[float, Field(ge=0, le=1)] = DEFAULT_STRICTNESS
    source: str | None = None
    """None takes the first camera."""
    region: Region = field(default_factory=Region)
    outputs: tuple[str, ...] = ()
    task: str = "classify"
    """Files of the first format name none."""
    line: Corners | None = None
    """Where crossings are counted: its two ends, as shares of the frame."""
    hold: Annotated[float, Field(ge=0, le=MAX_HOLD)] = 0.0
    """So many seconds must a new state last before it is the answer."""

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
        try:
            return _SCHEMA.validate_json(json.dumps({name: json.loads(rows[name]) for name in rows}))
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise ValueError(f"the setting {name} is {rows.get(name)}") from error


def checked_hold(seconds: float) -> float:
    if not (isinstance(seconds, int | float) and 0 <= seconds <= MAX_HOLD):
        raise UsageError(f"The hold time must be from 0 to {MAX_HOLD:,} seconds, not {seconds!r}.")
    return float(seconds)


_SCHEMA = TypeAdapter(Settings)
