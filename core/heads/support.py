"""The one value that every head is fitted on."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Features, Views, Weights
from .linear import Moments
from .listed_crops import Crops


@dataclass(frozen=True, eq=False)
class Support:
    """Each head takes what it has a use for."""

    views: Views
    """(..., shots, dim) each, raw."""
    membership: Weights
    """(shots, classes), one-hot."""
    alike: bool = False
    """Whether the views have one scale."""
    crops: Crops | None = None
    """(..., shots, crops, dim) each: some of the crops that `views` is the average of."""
    moments: tuple[Moments, ...] = ()
    """Of those crops, for each view, where a large project keeps them up."""
    unlabelled: Views | None = None
    """(..., pictures, dim) each, for self-training."""
    class_sizes: Features | None = None
    """How many shots the user gave each class, where a small class is no less likely than a large one."""
    view_weights: tuple[float, ...] = ()
    """Where they are known beforehand. A query may then lack a view, which is all zeros."""

    def crop_rows(self) -> tuple[Views, Weights]:
        """The views and the membership, with each crop as a shot of its own."""
        if not self.crops:
            return self.views, self.membership
        crops = tuple(map(np.asarray, self.crops))
        rows = tuple(view.reshape(*view.shape[:-3], -1, view.shape[-1]) for view in crops)
        return rows, self.membership.repeat(crops[0].shape[-2], axis=0)
