"""The shots that answers are drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Indexes, Views, Weights
from ..backbones.landmarks.kinds import Kind
from ..heads.base import BaseHead
from ..heads.interface import FittedHead
from ..heads.linear import Moments
from ..heads.listed_crops import Crops
from ..heads.support import Support
from .familiarity import Familiarity, spread
from .hands import VIEW_WEIGHTS, HandFamiliarity


@dataclass(frozen=True, eq=False)
class Shots:
    """The shots of every class that has any. views: (..., shots, dim) each. membership: (shots, classes)."""

    names: tuple[str, ...]
    views: Views
    membership: Weights
    alike: bool = False
    """Whether the views have one scale."""
    crops: Crops | None = None
    """(..., shots, crops, dim) each: some of the crops that `views` is the average of."""
    backgrounds: frozenset[str] = frozenset()
    adopted: int = 0
    """How many of the last shots were taken by self-training."""
    waiting: int = 0
    """How many of the last of those take no part in the answers yet."""
    ids: tuple[int, ...] = ()
    """Of the shots, where they are a project's."""
    numbers: Mapping[str | None, int] = field(default_factory=dict)
    """Of the classes by name, likewise."""
    moments: tuple[Moments, ...] = ()
    """Of the crops of the shots that are not waiting, for each view, where a large project keeps them up."""
    landmarks: Kind | None = None
    """Where these are the three views of the model `hands` or `body`."""

    @cached_property
    def labels(self) -> Indexes:
        return self.membership.argmax(axis=-1) if self.names else np.zeros(0, np.intp)

    @property
    def own(self) -> "Shots":
        """The user's shots alone. A support that kept itself would hold its arrays until the next collection."""
        return self._own if self.adopted else self

    @cached_property
    def _own(self) -> "Shots":
        return self._without_last(self.adopted)

    @cached_property
    def _counting(self) -> "Shots":
        return self._without_last(self.waiting)

    @cached_property
    def familiarity(self) -> Familiarity | HandFamiliarity:
        """Adopted shots have no say in it, or each could make the next stranger a little more familiar."""
        if self.adopted:
            return self.own.familiarity
        if self.landmarks:
            return HandFamiliarity(self.views, self.membership, self.crops)
        return Familiarity(self.views, self.membership, self.crops)

    def fitted(self, head: BaseHead, unlabelled: Views | None = None) -> FittedHead:
        shots, sizes = self._counting if self.waiting else self, self.own.membership.sum(axis=0)
        known = VIEW_WEIGHTS if self.landmarks else ()
        return head.fit_on(
            Support(shots.views, shots.membership, self.alike, shots.crops, self.moments, unlabelled, sizes, known)
        )

    def with_shots(self, rows: Indexes) -> "Shots":
        """`rows` ascend. Classes that are left with no shot go too."""
        classes = np.unique(self.labels[rows])
        return replace(
            self,
            names=tuple(self.names[at] for at in classes),
            views=tuple(view[..., rows, :] for view in self.views),
            membership=self.membership[np.ix_(rows, classes)],
            crops=self.crops and tuple(view.take(rows, axis=-3) for view in self.crops),
            adopted=int((rows >= len(self.membership) - self.adopted).sum()),
            waiting=int((rows >= len(self.membership) - self.waiting).sum()),
            ids=self.ids and tuple(self.ids[row] for row in rows),
            moments=(),
        )

    def thinned(self, limit: int) -> "Shots":
        """With so many of each class's shots at most."""
        return self.with_shots(np.sort(np.concatenate([spread(column, limit) for column in self.membership.T])))

    def with_views(self, places: Sequence[int]) -> "Shots":
        views, crops, moments = (
            part and tuple(part[at] for at in places) for part in (self.views, self.crops, self.moments)
        )
        return replace(
            self, views=views, crops=crops, moments=moments, landmarks=self.landmarks if len(places) == 3 else None
        )

    def with_one_crop(self) -> "Shots":
        if not self.crops:
            return self
        firsts = tuple(np.asarray(view)[..., 0, :].copy() for view in self.crops)
        return replace(self, views=firsts, crops=None, moments=())

    def _without_last(self, count: int) -> "Shots":
        return self.with_shots(np.arange(len(self.membership) - count))
