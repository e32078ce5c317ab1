"""The papers' backbone. Its parameters have the names that the EASY authors' checkpoints use."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn.functional import leaky_relu, max_pool2d

from ..backbone import LEAKY_SLOPE


class Block(nn.Module):
    def __init__(self, before: int, width: int, dropout: float) -> None:
        super().__init__()
        self.conv1, self.conv2, self.conv3 = (
            nn.Conv2d(given, width, 3, padding=1, bias=False) for given in (before, width, width)
        )
        self.bn1, self.bn2, self.bn3 = (nn.BatchNorm2d(width) for _ in range(3))
        self.shortcut = nn.Sequential(nn.Conv2d(before, width, 1, bias=False), nn.BatchNorm2d(width))
        self.dropout = nn.Dropout(dropout)

    def forward(self, maps: Tensor) -> Tensor:
        inner = leaky_relu(self.bn1(self.conv1(maps)), LEAKY_SLOPE, inplace=True)
        inner = leaky_relu(self.bn2(self.conv2(inner)), LEAKY_SLOPE, inplace=True)
        total = self.bn3(self.conv3(inner)) + self.shortcut(maps)
        # A rising function commutes with a maximum, and after the pooling it has a quarter of the work.
        return self.dropout(leaky_relu(max_pool2d(total, 2), LEAKY_SLOPE))


class ResNet12(nn.Module):
    def __init__(self, widths: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Block(before, width, dropout) for before, width in pairwise([3, *widths]))
        self.dim = widths[-1]

    @staticmethod
    def holding(state: Mapping[str, Tensor]) -> "ResNet12":
        """At whatever widths the weights have. The heads that they were trained with are left out."""
        network = ResNet12([len(state[f"layers.{at}.conv1.weight"]) for at in range(4)])
        network.load_state_dict({key: value for key, value in state.items() if key.startswith("layers.")})
        return network

    def up_to(self, block: int, pictures: Tensor) -> Tensor:
        """What goes into this block."""
        for layer in list(self.layers)[:block]:
            pictures = layer(pictures)
        return pictures

    def onward_from(self, block: int, maps: Tensor) -> Tensor:
        for layer in list(self.layers)[block:]:
            maps = layer(maps)
        return maps.mean(dim=(2, 3))

    def forward(self, pictures: Tensor) -> Tensor:
        """pictures: (pictures, 3, size, size), normalised. Returns (pictures, dim)."""
        return self.onward_from(0, pictures)
