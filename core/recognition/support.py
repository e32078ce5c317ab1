"""The shots that answers are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Indexes, Views, Weights
from ..heads.concatenating import for_like_views
from ..heads.fusion import Fusion
from ..heads.interface import FittedHead, Head
from .familiarity import Familiarity


@dataclass(frozen=True, eq=False)
class Support:
    """The shots of every class that has any. views: (..., shots, dim) each. membership: (shots, classes)."""

    names: tuple[str, ...]
    views: Views
    membership: Weights
    alike: bool = False
    """Whether the views have one scale."""
    crops: Views | None = None
    """(..., shots, crops, dim) each: some of the crops that `views` is the average of."""
    backgrounds: frozenset[str] = frozenset()
    adopted: int = 0
    """How many of the last shots were taken by self-training."""
    waiting: int = 0
    """How many of the last of those take no part in the answers yet."""
    ids: tuple[int, ...] = ()
    """Of the shots, where they are a project's."""

    @cached_property
    def labels(self) -> Indexes:
        return self.membership.argmax(axis=-1) if self.names else np.zeros(0, np.intp)

    @cached_property
    def own(self) -> "Support":
        """The user's shots alone."""
        return self.with_shots(np.arange(len(self.membership) - self.adopted)) if self.adopted else self

    @cached_property
    def familiarity(self) -> Familiarity:
        """Adopted shots have no say in it, or each could make the next stranger a little more familiar."""
        own = self.own
        return Familiarity(own.views, own.membership, own.crops) if own is self else own.familiarity

    def fitted(self, head: Head, unlabelled: Views | None = None) -> FittedHead:
        """Only fusion has a use for single crops, or for unlabelled pictures."""
        if self.waiting:
            return self.with_shots(np.arange(len(self.membership) - self.waiting)).fitted(head, unlabelled)
        if isinstance(head, Fusion):
            return head.fit(self.views, self.membership, unlabelled, self.crops)
        return (for_like_views(head) if self.alike else head).fit(self.views, self.membership)

    def with_shots(self, rows: Indexes) -> "Support":
        """`rows` ascend. Classes that are left with no shot go too."""
        classes = np.unique(self.labels[rows])
        return replace(
            self,
            names=tuple(self.names[at] for at in classes),
            views=tuple(view[..., rows, :] for view in self.views),
            membership=self.membership[np.ix_(rows, classes)],
            crops=self.crops and tuple(view[..., rows, :, :] for view in self.crops),
            adopted=int((rows >= len(self.membership) - self.adopted).sum()),
            waiting=int((rows >= len(self.membership) - self.waiting).sum()),
            ids=self.ids and tuple(self.ids[row] for row in rows),
        )

    def with_views(self, places: Sequence[int]) -> "Support":
        crops = self.crops and tuple(self.crops[at] for at in places)
        return replace(self, views=tuple(self.views[at] for at in places), crops=crops)

    def with_one_crop(self) -> "Support":
        return replace(self, views=tuple(view[..., 0, :] for view in self.crops), crops=None) if self.crops else self
