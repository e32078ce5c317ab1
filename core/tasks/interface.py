"""What every task offers. The session and the outputs know a task by this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..arrays import Features
from ..backbones.embedding import Ablation, Embedding, Extractor
from ..heads.interface import Head
from ..pictures.frame import Frame
from ..pictures.region import Region
from ..project.contents import Contents
from .classify.familiarity import SECOND_RULE
from .result import FrameResult


@dataclass(frozen=True)
class SupportSet:
    """A project's shots under one model."""

    contents: Contents
    embeddings: Mapping[int, Embedding]
    """By shot id. A shot may still lack some crops, and is absent until it has one."""
    extractor: Extractor
    borders: Sequence[Features] = ()
    """Of some of the shots, to tell where they were taken."""
    threshold_rule: int = SECOND_RULE


@dataclass(frozen=True)
class FitOptions:
    heads: Mapping[str, Head]
    """All of them answer, so that they can be compared."""
    head: str
    """The one whose answer counts."""
    strictness: float
    ablation: Ablation | None = None
    """Given only while the map of the shots is shown."""


class Task(Protocol):
    """One instance serves one project, and may keep whatever makes its next fit quicker."""

    def fit(self, support: SupportSet, options: FitOptions) -> "FittedTask": ...


class FittedTask(Protocol):
    """Immutable, so that threads can share it."""

    def predict(self, frame: Frame, region: Region) -> FrameResult:
        """From this frame alone."""
        ...

    def open_stream(self, previous: "TaskStream | None" = None) -> "TaskStream":
        """`previous` is the same source's stream under an earlier fit. Its memory is taken over, where it applies."""
        ...

    def with_strictness(self, strictness: float) -> "FittedTask": ...


class TaskStream(Protocol):
    """Owns all memory of one source's earlier frames."""

    def update(self, frame: Frame, region: Region) -> FrameResult:
        """The same frame may be given again, as when the source is paused and the fit or the region has changed."""
        ...
