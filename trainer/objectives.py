"""The five losses. Each owns the heads that it needs, which are dropped when training ends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from ..core.backbones.networks.resnet12 import ResNet12

Change = Callable[[Tensor], Tensor]

TURNS: Sequence[Change] = [lambda pictures, turns=turns: pictures.rot90(turns, (2, 3)) for turns in range(4)]
MIRRORS: Sequence[Change] = [lambda pictures: pictures.flip(2), lambda pictures: pictures.flip(3), lambda p: p.mT]
"""Vertically, horizontally and diagonally."""


@dataclass(frozen=True)
class Mixup:
    """Where one step mixes its pictures, and by how much."""

    block: int
    share: Tensor
    """On the device, so that a recorded step can be replayed with another."""

    @staticmethod
    def drawn(random: np.random.Generator, device: torch.device) -> "Mixup":
        share = torch.full((), random.beta(2, 2), device=device)
        return Mixup(int(random.integers(4)), share)


def changed(pictures: Tensor, changes: Sequence[Change]) -> tuple[Tensor, Tensor]:
    """An equal share of the batch for each change. Also returns which one each picture got."""
    shares = [change(share) for change, share in zip(changes, pictures.tensor_split(len(changes)), strict=True)]
    which = torch.cat([torch.full((len(share),), at, device=pictures.device) for at, share in enumerate(shares)])
    return torch.cat(shares).contiguous(memory_format=torch.channels_last), which


class Plain(nn.Module):
    """MDFM's standard view."""

    def __init__(self, backbone: ResNet12, classes: int) -> None:
        super().__init__()
        self.backbone, self.linear = backbone, nn.Linear(backbone.dim, classes)

    def forward(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        return cross_entropy(self.linear(self.backbone(pictures)), labels)


class SelfSupervised(Plain):
    """The class, and also how the picture was turned or mirrored (MDFM, eq. 11 to 13)."""

    def __init__(self, backbone: ResNet12, classes: int, changes: Sequence[Change]) -> None:
        super().__init__(backbone, classes)
        self.changes, self.which = changes, nn.Linear(backbone.dim, len(changes))

    def forward(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        pictures, which = changed(pictures, self.changes)
        features = self.backbone(pictures)
        return cross_entropy(self.linear(features), labels) + cross_entropy(self.which(features), which)


class YShaped(SelfSupervised):
    """EASY, section 3.1: one pass of manifold mixup, and one of turned pictures."""

    def __init__(self, backbone: ResNet12, classes: int) -> None:
        super().__init__(backbone, classes, TURNS)

    def forward(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        return self.mixup(pictures, labels, mixup) + super().forward(pictures, labels, mixup) / 2

    def mixup(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        """The batch is shuffled already, so each picture's neighbour is a random partner."""
        share, block = mixup.share, mixup.block
        maps = self.backbone.up_to(block, pictures)
        logits = self.linear(self.backbone.onward_from(block, share * maps + (1 - share) * maps.roll(1, 0)))
        return share * cross_entropy(logits, labels) + (1 - share) * cross_entropy(logits, labels.roll(1))


class MetaLearned(nn.Module):
    """MetaOptNet's scheme with its ridge head: fit half of an episode, and learn from the loss on the other half."""

    PENALTY = 5.0

    def __init__(self, backbone: ResNet12, ways: int) -> None:
        super().__init__()
        self.backbone, self.ways = backbone, ways
        self.scale = nn.Parameter(torch.tensor(8.0))  # Much sharper at the start, and the features collapse.

    def forward(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        """The pictures come class by class."""
        features = self.backbone(pictures).float()
        with torch.autocast(pictures.device.type, enabled=False):
            by_class = normalize(features - features.mean(dim=0)).unflatten(0, (self.ways, -1))
            support, queries = (half.flatten(0, 1) for half in by_class.tensor_split(2, dim=1))
            one_hot = torch.eye(self.ways, device=pictures.device)
            gram = support @ support.T + self.PENALTY * torch.eye(len(support), device=pictures.device)
            # Unlike `solve`, this does not wait for the GPU, and it lets a NaN through to be reported as one.
            dual, _ = torch.linalg.solve_ex(gram, one_hot.repeat_interleave(len(support) // self.ways, dim=0))
            truth = one_hot.repeat_interleave(len(queries) // self.ways, dim=0)
            return cross_entropy(self.scale * (queries @ support.T @ dual), truth)


Objective = Plain | MetaLearned


def make_objective(method: str, backbone: ResNet12, classes: int, ways: int) -> Objective:
    match method:
        case "y":
            return YShaped(backbone, classes)
        case "rotation" | "mirror":
            return SelfSupervised(backbone, classes, TURNS if method == "rotation" else MIRRORS)
        case "meta":
            return MetaLearned(backbone, ways)
    return Plain(backbone, classes)
