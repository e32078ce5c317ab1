"""What a session tells its subscribers. Every event is an immutable value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from ...core.arrays import Picture
from ...core.boxes import Corners
from ...core.classifier.check import Check
from ...core.classifier.explanation import Evidence, Neighbour
from ...core.classifier.feature_map import FeatureMap
from ...core.events.kinds import Occurrence
from ...core.pictures.frame import Frame
from ...core.pictures.region import Region
from ...core.progress import Progress
from ...core.project.actions import Actions
from ...core.project.contents import Contents
from ...core.project.file import SceneDraft
from ...core.results import Prediction, Result
from ...core.tasks.evaluation import Evaluation
from ...core.tasks.task import Task
from ..notices import Notice
from ..outputs.targets import Target
from ..sources.cameras import Camera
from ..sources.grabber import SourceState
from .history.events import FolderSorted, HistoryChanged, ReviewChanged

Job = Literal["model", "import", "export", "insight", "sort"]


@dataclass(frozen=True)
class NewFrame:
    """It carries no pixels, so that a busy listener builds up no queue of them. Ask the session for the newest."""


@dataclass(frozen=True)
class CamerasFound:
    cameras: tuple[Camera, ...]


@dataclass(frozen=True)
class ProjectOpened:
    path: Path
    region: Region
    project_id: int
    """Counts the projects that this session has opened."""
    task: Task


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
    result: Result
    milliseconds: float
    held: Frame | None = None
    """The picture that it is for, if that is not the source's."""

    @property
    def prediction(self) -> Prediction:
        return self.result.prediction


@dataclass(frozen=True)
class TallyChanged:
    counts: tuple[tuple[int, int], ...] = ()
    """How many objects of each class number have passed. 0 is "none of these"."""


@dataclass(frozen=True)
class ActionFired:
    """Keys, calls and frames have been seen to. The rest is for whoever has a loudspeaker and a screen."""

    number: int
    name: str
    actions: Actions
    sound: bytes | None = field(repr=False)
    picture: bytes | None = field(repr=False)
    zone: str | None = None


@dataclass(frozen=True)
class StrictnessChosen:
    strictness: float


@dataclass(frozen=True)
class RegionChosen:
    region: Region


@dataclass(frozen=True)
class LineChosen:
    line: Corners | None


@dataclass(frozen=True)
class HoldChosen:
    seconds: float


@dataclass(frozen=True)
class LookAlikesFound:
    left_out: Mapping[int, np.ndarray]
    """By shot: the cells of its grid that are taught neither as an object nor as background."""


@dataclass(frozen=True)
class SceneOpened:
    """A taught picture, to have its boxes edited."""

    draft: SceneDraft


@dataclass(frozen=True)
class PseudoLabeling:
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
class Evaluated:
    evaluation: Evaluation


@dataclass(frozen=True)
class PicturesRead:
    pictures: Mapping[int, Picture]
    """By shot. One that is damaged is absent."""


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
    | Occurrence
    | TallyChanged
    | ActionFired
    | StrictnessChosen
    | RegionChosen
    | LineChosen
    | HoldChosen
    | LookAlikesFound
    | SceneOpened
    | PseudoLabeling
    | MapDrawn
    | Explained
    | Checked
    | Evaluated
    | PicturesRead
    | HistoryChanged
    | ReviewChanged
    | FolderSorted
    | Notice
)
Publish = Callable[[Event], None]
"""Called from any thread."""
