"""From the frames of one source to their answers. The window and `predict` both go this way."""

from collections import defaultdict
from collections.abc import Callable

from ...arrays import Picture, Views
from ..result import Prediction
from .classifier import Classifier
from .crop_averaging import CropAverager
from .scene_cuts import SceneCutDetector
from .smoothing import LabelSmoother
from .support import Support

FREE_ANSWERS = 3
"""So many answers after a cut are not steadied."""


class Watcher:
    """One model's memory of one unbroken run of frames."""

    def __init__(self, embed: Callable[[Picture, range], Views], crops: int, *, one_crop_a_frame: bool) -> None:
        self.recent: Views = ()
        """The last frames' features, newest last."""
        self._embed = embed
        self._stream, self._scene = CropAverager(crops, one_crop_a_frame=one_crop_a_frame), SceneCutDetector()
        self._steady: defaultdict[str, LabelSmoother] = defaultdict(LabelSmoother)
        self._frames_to_fill = crops if one_crop_a_frame else 1
        self._age = 0
        self._familiarity: dict[Support, float | None] = {}
        """Of the last frame. It is the same for every head, and the dearest part of a large project's answer."""

    @property
    def settled(self) -> bool:
        """Whether the scene has lasted long enough for every crop to be in the average."""
        return self._age >= max(self._frames_to_fill, FREE_ANSWERS)

    def see(self, picture: Picture, *, still: bool) -> None:
        if self._scene.is_cut(picture) or still:
            self._stream.cut()
            self._age = 0
        self.recent = self._stream.add(self._embed(picture, self._stream.next_crops(still=still)))
        self._age, self._familiarity = self._age + 1, {}

    def answer(self, classifier: Classifier, name: str = "") -> Prediction:
        """For the last frame seen. Each `name` is steadied by itself."""
        # Taking the first full average as it is makes a still scene end on the answer that its picture would get.
        reset = self._age <= FREE_ANSWERS or self._age == self._frames_to_fill
        new = classifier.predict(self.recent, self._familiarity.get(classifier.support))
        self._familiarity = {classifier.support: new.familiarity}
        return self._steady[name].answer(new, classifier, reset=reset)


def judged_alone(
    embed: Callable[[Picture, range], Views], crops: int, picture: Picture, classifier: Classifier
) -> Prediction:
    """As a still is: with every crop, and with no memory of other frames."""
    watcher = Watcher(embed, crops, one_crop_a_frame=False)
    watcher.see(picture, still=True)
    return watcher.answer(classifier)
