"""How well backbones tell apart classes that they never saw: NCM on the validation classes, by `benchmark`'s code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Features
from ..core.backbones.networks.resnet12 import ResNet12
from ..core.benchmark.evaluator import evaluate
from ..core.benchmark.feature_set import FeatureSet
from ..core.benchmark.plan import Plan
from .augment import Augment, cut, random_windows
from .batches import fetched
from .corpus import Corpus
from .recipe import Recipe

EPISODES, BATCH = 2000, 128

Accuracy = dict[str, float]
"""In percent, by the number of shots."""


class Validation:
    def __init__(self, recipe: Recipe, corpus: Corpus, device: torch.device) -> None:
        self._recipe, self._corpus, self._device = recipe, corpus, device
        self._augment = Augment(recipe, device)
        smallest, ways = int(np.bincount(corpus.validation.labels).min()), min(len(corpus.validation.classes), 5)
        self.plans = [
            Plan(ways=ways, shots=shots, queries=min(smallest - shots, 15), episodes=EPISODES)
            for shots in (1, 5)
            if shots < smallest
        ]

    def network(self, state: Mapping[str, Tensor]) -> ResNet12:
        """A copy, so that judging it disturbs neither the training nor its compiled code."""
        network = ResNet12.holding(state).eval()
        return network.to(self._device, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]

    @torch.inference_mode()
    def base_mean(self, network: ResNet12, limit: int) -> Tensor:
        """Over at most so many pictures, evenly spread. Each is cropped to half or more, as fewcam's crops are."""
        base, random = self._corpus.base, np.random.default_rng(0)
        rows = np.linspace(0, len(base.labels) - 1, min(limit, len(base.labels))).round().astype(np.intp)
        total = torch.zeros(network.dim, device=self._device)
        for some, pixels in fetched(base, np.split(rows, range(BATCH, len(rows), BATCH)), self._device):
            crops = cut(pixels, random_windows(base.shapes[some], 0.5, random), self._recipe.size)
            total += network(self._augment.normalised(crops)).sum(dim=0)
        return total / len(rows)

    @torch.inference_mode()
    def features(self, network: ResNet12, base_mean: Tensor) -> Features:
        pixels = self._corpus.validation.pixels
        assert pixels is not None
        features = torch.cat([network(self._augment.normalised(some)) for some in pixels.split(BATCH)])
        return (features - base_mean.to(self._device)).cpu().numpy()

    def accuracy(self, views: Sequence[Features]) -> Accuracy:
        features = FeatureSet.of(views, self._corpus.validation.labels)
        features = replace(features, alike=len(views) > 1 and len(set(self._recipe.methods)) == 1)
        return {
            str(plan.shots): round(evaluate(features, ["ncm"], plan).accuracy["ncm"].mean, 2) for plan in self.plans
        }
