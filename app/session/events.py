"""What the pipeline's threads tell whoever is watching. Every event is an immutable value."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...core.errors import Cancelled, FewcamError
from ...core.pictures.region import Region
from ...core.progress import Progress
from ...core.project.contents import Contents
from ...core.tasks.classify.check import Check
from ...core.tasks.classify.explanation import Evidence, Neighbour
from ...core.tasks.classify.feature_map import FeatureMap
from ...core.tasks.result import Prediction
from ..log import log_fault
from ..outputs.targets import Target
from ..sources.cameras import Camera

Job = Literal["model", "import", "export", "insight"]


@dataclass(frozen=True)
class NewFrame:
    """It carries no pixels, so that a busy listener builds up no queue of them. Ask the pipeline for the newest."""


@dataclass(frozen=True)
class SourceState:
    address: str
    title: str
    trouble: str | None = None


@dataclass(frozen=True)
class CamerasFound:
    cameras: tuple[Camera, ...]


@dataclass(frozen=True)
class ProjectOpened:
    path: Path
    region: Region


@dataclass(frozen=True)
class ContentsChanged:
    contents: Contents


@dataclass(frozen=True)
class ShotStored:
    """Sent once the shot is on disk, after the contents that hold it."""

    number: int


@dataclass(frozen=True)
class HeadChosen:
    name: str
    among: tuple[str, ...]
    """fewcam's own heads, and any from a file."""


@dataclass(frozen=True)
class OutputsChosen:
    targets: tuple[Target, ...]


@dataclass(frozen=True)
class PortsFound:
    ports: tuple[str, ...]


@dataclass(frozen=True)
class ModelInUse:
    name: str
    device: str
    backbones: tuple[str, ...]
    crops: int


@dataclass(frozen=True)
class Backlog:
    """How many shots still wait for some of their crops."""

    shots: int


@dataclass(frozen=True)
class Working:
    job: Job
    progress: Progress | None
    """None when the job has ended."""


@dataclass(frozen=True)
class Answer:
    predictions: Mapping[str, Prediction]
    """By head."""
    head: str
    view_weights: tuple[tuple[str, float], ...]
    """Fusion's weight for each backbone."""
    milliseconds: float
    place: tuple[float, float] | None = None
    """On the map, while one is shown."""

    @property
    def prediction(self) -> Prediction:
        return self.predictions[self.head]


@dataclass(frozen=True)
class StrictnessChosen:
    strictness: float


@dataclass(frozen=True)
class Watching:
    """Whether frames may be adopted as shots."""

    enabled: bool


@dataclass(frozen=True)
class MapDrawn:
    feature_map: FeatureMap | None
    """None while there are too few shots."""


@dataclass(frozen=True)
class Explained:
    """Sent at once with the nearest shots, and again when the evidence is found. Empty where there is no answer."""

    prediction: Prediction = field(default_factory=Prediction)
    nearest: tuple[Neighbour, ...] = ()
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Checked:
    check: Check


@dataclass(frozen=True)
class Offer:
    """Something that the user can do about a notice. `accept` returns at once."""

    title: str
    accept: Callable[[], None]


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False
    offer: Offer | None = None
    passing: bool = False
    """Good news, which need not stay on the screen."""
    about: str | None = None
    """It takes the place of an earlier notice about the same thing."""


Event = (
    NewFrame
    | SourceState
    | CamerasFound
    | ProjectOpened
    | ContentsChanged
    | ShotStored
    | HeadChosen
    | OutputsChosen
    | PortsFound
    | ModelInUse
    | Backlog
    | Working
    | Answer
    | StrictnessChosen
    | Watching
    | MapDrawn
    | Explained
    | Checked
    | Notice
)
Publish = Callable[[Event], None]
"""Called from any thread."""


@contextlib.contextmanager
def reporting_errors(publish: Publish, offer: Offer | None = None) -> Iterator[None]:
    """Turn an error into a notice. A thread that died of one would leave a window that seems to work, and does not."""
    try:
        yield
    except Cancelled:
        pass
    except FewcamError as error:
        publish(Notice(str(error), error=True, offer=offer))
    except Exception as error:
        publish(Notice(log_fault(error), error=True, offer=offer))
