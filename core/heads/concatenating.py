"""EASY's order for an ensemble of like backbones: the raw features are joined first, and normalised once."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Views, Weights
from .base import BaseHead
from .interface import FittedHead
from .support import Support

if TYPE_CHECKING:
    from ..onnx_graph import Value


@dataclass(frozen=True)
class FittedConcatenating:
    fitted: Any

    def scores(self, queries: Views) -> Weights:
        return self.fitted.scores((np.concatenate(queries, axis=-1),))

    def in_onnx(self, views: Sequence["Value"]) -> "Value":
        return self.fitted.in_onnx([views[0].op("Concat", *views[1:], axis=1)])


class EasyHead(BaseHead):
    @abstractmethod
    def fit(self, support: Views, membership: Weights) -> FittedHead: ...

    def fit_on(self, support: Support) -> FittedHead:
        if not support.alike:
            return self.fit(support.views, support.membership)
        return FittedConcatenating(self.fit((np.concatenate(support.views, axis=-1),), support.membership))
