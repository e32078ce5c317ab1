"""The features of labelled pictures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Features, Indexes, Views
from ..errors import DataError


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """The features of labelled pictures, from one backbone or several.

    >>> import numpy as np
    >>> from fewcam.core import FeatureSet
    >>> FeatureSet.of([np.eye(3)], ["cat", "dog", "cat"]).sizes
    {'cat': 2, 'dog': 1}
    """

    views: Views
    """(pictures, dim) for each backbone, in float32."""
    labels: Indexes
    """Each picture's place in `classes`."""
    classes: tuple[str, ...]
    titles: tuple[str, ...]
    """Of the views."""
    pictures: tuple[str, ...]
    """Their names."""
    base_mean: Views | None = None
    """(dim) for each view: the mean feature of the classes that the backbone was trained on, where it is known."""
    alike: bool = False
    """Whether the views have one scale, so that EASY's heads join them before normalising."""
    crops: Views | None = None
    """(pictures, crops, dim) for each view: some of the crops that `views` is the average of, where they were kept."""

    @staticmethod
    def of(views: Sequence[ArrayLike], labels: ArrayLike) -> "FeatureSet":
        """From plain arrays: (pictures, dim) for each view, and each picture's class as a name or a number."""
        arrays = tuple(np.ascontiguousarray(view, dtype=np.float32) for view in views)
        given = np.asarray(labels)
        shapes = [view.shape for view in arrays]
        if not arrays or any(len(shape) != 2 or 0 in shape or shape[:1] != given.shape for shape in shapes):
            raise DataError(f"Features must be (pictures, dim) and labels (pictures), not {shapes} and {given.shape}.")
        if not all(np.isfinite(view).all() for view in arrays):
            raise DataError("The features hold NaN or infinite values.")
        classes, places = np.unique(given, return_inverse=True)
        titles = tuple(f"view {at + 1}" for at in range(len(arrays)))
        return FeatureSet(
            arrays, places, tuple(classes.astype(str).tolist()), titles, tuple(map(str, range(len(given))))
        )

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.classes, np.bincount(self.labels, minlength=len(self.classes)).tolist(), strict=True))

    @property
    def rows_of_classes(self) -> list[Indexes]:
        return np.split(np.argsort(self.labels, kind="stable"), np.cumsum(list(self.sizes.values()))[:-1])

    def with_rows(self, rows: Indexes) -> "FeatureSet":
        """Classes that are left with no picture go too."""
        kept, labels = np.unique(self.labels[rows], return_inverse=True)
        return replace(
            self,
            views=tuple(view[rows] for view in self.views),
            crops=self.crops and tuple(view[rows] for view in self.crops),
            labels=labels,
            classes=tuple(self.classes[at] for at in kept),
            pictures=tuple(self.pictures[row] for row in rows),
        )

    def with_classes(self, names: Collection[str], most: int | None = None) -> "FeatureSet":
        """And at `most` the first so many pictures of each."""
        pairs = zip(self.classes, self.rows_of_classes, strict=True)
        return self.with_rows(np.concatenate([rows[:most] for name, rows in pairs if name in names]))

    def with_views(self, places: Sequence[int]) -> "FeatureSet":
        return replace(
            self,
            views=tuple(self.views[at] for at in places),
            crops=self.crops and tuple(self.crops[at] for at in places),
            titles=tuple(self.titles[at] for at in places),
            base_mean=self.base_mean and tuple(self.base_mean[at] for at in places),
        )

    def centred(self) -> "FeatureSet":
        """Less the base mean, if there is one (EASY, eq. 1)."""
        if self.base_mean is None:
            return self
        views, crops = (
            tuple(view - mean for view, mean in zip(some, self.base_mean, strict=False))
            for some in (self.views, self.crops or ())
        )
        return replace(self, views=views, crops=crops or None, base_mean=None)

    def concatenated(self) -> "FeatureSet":
        """As one view of raw features (EASY, section 3.3)."""
        mean, crops = (some and (_side_by_side(some),) for some in (self.base_mean, self.crops))
        titles = (" + ".join(self.titles),)
        return replace(self, views=(_side_by_side(self.views),), crops=crops, titles=titles, base_mean=mean)


def _side_by_side(views: Views) -> Features:
    return np.concatenate(views, axis=-1)
