"""Heads that users write, held to the same interface as fewcam's own."""

import contextlib
import copy
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Views, Weights
from ..errors import FewcamError, HeadError
from .base import BaseHead
from .geometry import softmax
from .support import Support


@contextlib.contextmanager
def blaming(name: str, file: str | None) -> Iterator[None]:
    """An error in a head's file becomes one line that says where. With no file, a programmer wants the traceback."""
    try:
        yield
    except Exception as error:
        if file is None or isinstance(error, FewcamError):
            raise
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        place = f" at line {lines[-1]}" if lines else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise HeadError(f"The head {name} failed{place} of {file}. {cause}") from error


class ForeignHead(BaseHead):
    """Gives the head one episode at a time, unless it says that it is `batched`.

    Each fit gets a copy of the head, so one that keeps what it learns in `self` is safe between episodes and threads.
    """

    def __init__(self, head: Any, name: str, file: str | None = None) -> None:
        if not isinstance(getattr(head, "transductive", None), bool):
            raise HeadError(
                f"The head {name} must set `transductive`: True if one query's scores depend on the others."
            )
        self.name, self.file, self.transductive = name, file, head.transductive
        self._head = head

    def fit_on(self, support: Support) -> "_Fitted":
        views, membership = support.views, support.membership
        episodes = [()] if getattr(self._head, "batched", False) else np.ndindex(views[0].shape[:-2])
        with blaming(self.name, self.file):
            fits = {at: copy.copy(self._head).fit(_own_copy(views, at), membership.copy()) for at in episodes}
        return _Fitted(self, fits, membership.shape[-1])


@dataclass(frozen=True)
class _Fitted:
    head: ForeignHead
    fits: dict[tuple[int, ...], Any]
    classes: int

    def scores(self, queries: Views) -> Weights:
        name, scores = self.head.name, np.empty((*queries[0].shape[:-1], self.classes))
        for at, fitted in self.fits.items():
            with blaming(name, self.head.file):
                given = np.asarray(fitted.scores(_own_copy(queries, at)), dtype=float)
            if given.shape != scores[at].shape:
                raise HeadError(f"The head {name} gave scores of shape {given.shape}, not {scores[at].shape}.")
            scores[at] = given
        if not np.isfinite(scores).all():
            raise HeadError(f"The head {name} gave scores that are NaN or infinite.")
        shares = scores.min() >= 0 and np.allclose(scores.sum(axis=-1), 1, atol=1e-3)
        return scores if shares else softmax(scores.mT).mT


def _own_copy(views: Views, at: tuple[int, ...]) -> Views:
    """What it does to them in place must not reach the other heads."""
    return tuple(view[at].copy() for view in views)
