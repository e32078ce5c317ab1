"""What the backbones make of a picture, and the one way to get it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Picture, Views
from ..pictures.miniature import ChangeDetector
from .grids import PatchExtractor
from .landmarks.figure import Figures
from .landmarks.landmarker import Landmarker


class Course(NamedTuple):
    """How far the search for figures has come in a stream."""

    step: int
    """How many frames it has followed on from."""
    changes: ChangeDetector | None = None
    quiet: int = 0
    """For how many frames nothing has been found, and nothing has changed."""


@dataclass(frozen=True, eq=False, slots=True)
class Embedding:
    """The features of one picture, in the order of its crops."""

    views: Views
    """(crops, dim) for each backbone. A view that is absent, as when no hand is seen, is zeros."""
    found: Mapping[str, Figures] = field(default_factory=dict)
    """The `hands` or the `bodies`, if the model looks for them. They are not cached."""
    course: Course | None = None

    @property
    def figures(self) -> Figures | None:
        return next(iter(self.found.values()), None)

    @property
    def crops(self) -> int:
        return len(self.views[0])

    def extended(self, more: "Embedding") -> "Embedding":
        """With the picture's next crops."""
        return Embedding(tuple(np.concatenate(pair) for pair in zip(self.views, more.views, strict=True)))


@dataclass(frozen=True)
class Ablation:
    """Parts of the method that are switched off, to show what they add. No project stores them."""

    one_crop: bool = False
    backbones_off: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Extractor:
    """A loaded model with its number of crops. Two are equal when their embeddings can be mixed."""

    run: Callable[[Picture, range, Embedding | None], Embedding]
    crops: int
    backbones: tuple[int, ...]
    """Which of the model's are in use."""
    titles: tuple[str, ...]
    """Of all the model's backbones."""
    alike: bool
    """Whether the views have one scale."""
    one_crop_a_frame: bool
    """Whether a stream can afford only one crop of each frame, as on a CPU."""
    key: str = ""
    """Names what `run` gives, for stored features."""
    patches: PatchExtractor | None = None
    """For a task that has asked for it."""
    landmarker: Landmarker[Any] | None = None
    """With the models `hands` and `body`, it gives a picture's landmarks alone, at a fraction of the cost."""
    run_whole: Callable[[Sequence[Picture]], Views] | None = None
    stops_early: bool = False
    """Whether a still picture may be answered from its first crops, once the others cannot change the answer."""

    def embed(self, picture: Picture, crops: range, previous: Embedding | None = None) -> Embedding:
        whole = self.run(picture, crops, previous)
        return replace(whole, views=tuple(whole.views[at] for at in self.backbones))

    def embed_whole(self, pictures: Sequence[Picture]) -> Views:
        """The first crop of each picture, in one batch: (pictures, dim) for each view."""
        assert self.run_whole is not None
        views = self.run_whole(pictures)
        return tuple(views[at] for at in self.backbones)

    def ablated(self, ablation: Ablation) -> "Extractor":
        backbones = tuple(at for at in self.backbones if at not in ablation.backbones_off)
        return replace(self, crops=1 if ablation.one_crop else self.crops, backbones=backbones or self.backbones)
