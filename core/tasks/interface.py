"""What every task offers. The session and the outputs know a task by this alone."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from ..arrays import Features, Picture
from ..backbones.embedding import Ablation, Embedding, Extractor
from ..classifier.check import Check
from ..classifier.classifier import Classifier
from ..classifier.feature_map import FeatureMap
from ..heads.base import BaseHead
from ..pictures.frame import Frame
from ..pictures.region import Region
from ..pictures.zone import Zone
from ..progress import Progress
from ..project.contents import Contents
from ..results import Result

Arrays = tuple[NDArray, ...]
Step = Mapping[str, Callable[[Any], Arrays]]
"""Ways to make arrays from a shot's picture or clip, by keys that name what they hold."""
Planner = Callable[[Contents, Extractor], Mapping[int, Sequence[Step]]]
"""What to make of each shot. A shot counts from its first step on."""


@dataclass(frozen=True)
class SupportSet:
    """A project's shots under one model."""

    contents: Contents
    embeddings: Mapping[int, Embedding]
    """By shot id. A shot may still lack some crops, and is absent until it has one."""
    extractor: Extractor
    borders: Sequence[Features] = ()
    """Of some of the shots, to tell where they were taken."""
    arrays: Callable[[int, str], Arrays | None] = lambda shot, key: None
    """In place of the embeddings, for a task with a `plan`: by shot and key, once made. Call it only during the fit."""
    has: Callable[[int, str], bool] = lambda shot, key: False
    """Whether those arrays are made, without reading them."""
    keep: Callable[[str, Arrays | None], None] = lambda key, arrays: None
    """With a `plan`: caches arrays that are about all the shots, if the file can be written. None removes them."""
    kept: Callable[[str], Arrays | None] = lambda key: None
    """They may be from before any edit."""


@dataclass(frozen=True)
class FitOptions:
    heads: Mapping[str, BaseHead]
    """All of them answer, so that they can be compared."""
    head: str
    """The one whose answer counts."""
    strictness: float
    ablation: Ablation | None = None
    """Given only while the map of the shots is shown."""


class Learner(Protocol):
    """One instance serves one project, and may keep whatever makes its next fit quicker."""

    def fit(self, support: SupportSet, options: FitOptions) -> "FittedTask": ...


class FittedTask(Protocol):
    """Immutable, so that threads can share it."""

    def predict(self, frame: Frame, region: Region) -> Result:
        """From this frame alone."""
        ...

    def open_stream(self, previous: "TaskStream | None" = None) -> "TaskStream":
        """`previous` is the same source's stream under an earlier fit. Its memory is taken over, where it applies."""
        ...

    def with_strictness(self, strictness: float) -> "FittedTask": ...


@runtime_checkable
class HasHeads(FittedTask, Protocol):
    """Its answers can be explained, and its shots checked and mapped."""

    @property
    def extractor(self) -> Extractor: ...

    @property
    def classifiers(self) -> Mapping[str, Classifier]: ...

    @property
    def classifier(self) -> Classifier: ...

    @property
    def feature_map(self) -> FeatureMap | None: ...

    def checking(self, head: BaseHead, contents: Contents) -> Generator[Progress, None, Check]: ...


@runtime_checkable
class LeavesOutLookAlikes(FittedTask, Protocol):
    @property
    def left_out(self) -> Mapping[int, NDArray]:
        """By shot, (rows, columns): the cells that are taught neither as an object nor as background."""
        ...


@runtime_checkable
class JudgesZones(FittedTask, Protocol):
    def open_zone_stream(self, previous: "ZoneStream | None") -> "ZoneStream | None":
        """With None, as for any other task, each zone is answered as a region is."""
        ...


class ZoneStream(Protocol):
    def update(self, frame: Frame, zones: Sequence[Zone], pictures: Mapping[str, Picture]) -> dict[str, Result]:
        """The pictures, which the zones have cut from the frame, and the results are by the zones' names."""
        ...


class TaskStream(Protocol):
    """Owns all memory of one source's earlier frames."""

    def update(self, frame: Frame, region: Region) -> Result:
        """The same frame may be given again, as when the source is paused and the fit or the region has changed."""
        ...
