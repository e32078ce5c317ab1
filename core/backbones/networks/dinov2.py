"""DINOv2 in PyTorch, for a GPU, from its folded weights."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, interpolate, layer_norm, normalize, scaled_dot_product_attention

from .dinov2_weights import EPSILON, HEAD_WIDTH, Affine, BlockWeights, Dinov2Weights


class Block(nn.Module):
    def __init__(self, weights: BlockWeights, *, last: bool) -> None:
        super().__init__()
        self.last = last
        self.qkv, self.proj = _linear(weights.qkv), _linear(weights.proj)
        self.fc1, self.fc2 = _linear(weights.fc1), _linear(weights.fc2)

    def forward(self, tokens: Tensor) -> Tensor:
        """tokens: (crops, tokens, width). Only the class token is wanted of the last block, so only it goes on."""
        count, width = tokens.shape[1:]
        parts = self.qkv(layer_norm(tokens, [width], eps=EPSILON))
        query, key, value = parts.reshape(-1, count, 3 * width // HEAD_WIDTH, HEAD_WIDTH).transpose(1, 2).chunk(3, 1)
        if self.last:
            tokens, query, count = tokens[:, :1], query[:, :, :1], 1
        attended = scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.proj(attended.transpose(1, 2).reshape(-1, count, width))
        return tokens + self.fc2(gelu(self.fc1(layer_norm(tokens, [width], eps=EPSILON))))


class Dinov2(nn.Module):
    places: Tensor
    turn: Tensor

    def __init__(self, weights: Dinov2Weights, *, patches: bool = False) -> None:
        super().__init__()
        self.patch, self.side, self.embed = weights.patch, weights.side, _linear(weights.embed)
        self.register_buffer("turn", torch.tensor(weights.turn))
        self.register_buffer("places", torch.tensor(weights.places))
        last = None if patches else weights.blocks[-1]
        self.blocks = nn.Sequential(*(Block(each, last=each is last) for each in weights.blocks))
        self.norm = nn.LayerNorm(len(weights.turn), EPSILON)
        self.norm.weight, self.norm.bias = _parameters(weights.norm)

    def forward(self, pictures: Tensor) -> Tensor:
        """pictures: (crops, 3, size, size), normalised. Returns the class token, (crops, width)."""
        tiles = pictures.reshape(-1, 3, self.side, self.patch, self.side, self.patch).permute(0, 2, 4, 1, 3, 5)
        patches = self.embed(tiles.reshape(-1, self.side**2, 3 * self.patch**2))
        tokens = self.blocks(nn.functional.pad(patches, (0, 0, 1, 0)) + self.places)
        return self.norm(tokens @ self.turn.T)[:, 0]


class Dinov2Patches(Dinov2):
    def __init__(self, weights: Dinov2Weights) -> None:
        super().__init__(weights, patches=True)

    def forward(self, pictures: Tensor) -> Tensor:
        """pictures: (1, 3, height, width), normalised. Returns (rows, columns, width), at unit length."""
        rows, columns = (side // self.patch for side in pictures.shape[2:])
        tiles = pictures.reshape(3, rows, self.patch, columns, self.patch).permute(1, 3, 0, 2, 4)
        trained = self.places[1:].T.reshape(1, -1, self.side, self.side)
        places = interpolate(trained, (rows, columns), mode="bicubic")[0].flatten(1).T
        patches = self.embed(tiles.reshape(rows * columns, -1)) + places
        tokens = self.blocks(torch.cat([self.places[:1], patches])[None])
        return normalize(self.norm(tokens[0, 1:] @ self.turn.T), dim=-1).reshape(rows, columns, -1)


def _linear(weights: Affine) -> nn.Linear:
    layer = nn.Linear(weights.weight.shape[1], weights.weight.shape[0], device="meta")
    layer.weight, layer.bias = _parameters(weights)
    return layer


def _parameters(weights: Affine) -> list[nn.Parameter]:
    return [nn.Parameter(torch.tensor(array)) for array in weights]
