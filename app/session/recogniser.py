"""The values that the keeper and the inference thread hand each other."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...core.arrays import Picture, Views
from ...core.backbones.model import Model
from ...core.tasks.classify.classifier import Classifier
from ...core.tasks.classify.feature_map import FeatureMap
from ...core.tasks.classify.stream import judged_alone
from ...core.tasks.classify.support import Support
from ...core.tasks.result import Prediction


@dataclass(frozen=True)
class Ablation:
    """Parts of the method that are switched off, to show what they add. No project stores them."""

    one_crop: bool = False
    backbones_off: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Lens:
    """A model, less whatever is switched off."""

    model: Model
    crops: int
    views: tuple[int, ...]

    @staticmethod
    def of(model: Model, crops: int, switches: Ablation) -> "Lens":
        every = tuple(range(len(model.backbones)))
        views = tuple(at for at in every if at not in switches.backbones_off)
        return Lens(model, 1 if switches.one_crop else crops, views or every)

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(self.model.titles[at] for at in self.views)

    def sees_as(self, other: "Lens") -> bool:
        return self.model is other.model and (self.crops, self.views) == (other.crops, other.views)

    def embed(self, picture: Picture, crops: range) -> Views:
        views = self.model.embed(picture, crops)
        return tuple(views[at] for at in self.views)

    def narrowed(self, support: Support) -> Support:
        return (support.with_one_crop() if self.crops == 1 else support).with_views(self.views)


@dataclass(frozen=True)
class Recogniser:
    """All that it takes to judge a frame."""

    lens: Lens
    classifiers: Mapping[str, Classifier]
    """One for each head, so that they can be compared."""
    head: str
    feature_map: FeatureMap | None = None
    """Only while a map is shown."""

    @property
    def classifier(self) -> Classifier:
        return self.classifiers[self.head]

    @property
    def support(self) -> Support:
        return self.classifier.support


@dataclass(frozen=True, eq=False)
class Sighting:
    """A frame, and what was made of it."""

    picture: Picture
    features: Views
    prediction: Prediction
    recogniser: Recogniser
    settled: bool
    """Whether the scene had lasted for a moment."""

    def alone(self) -> Prediction:
        lens = self.recogniser.lens
        return judged_alone(lens.embed, lens.crops, self.picture, self.recogniser.classifier)
