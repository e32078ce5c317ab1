"""DINOv2 for one input size, with every constant step folded into its neighbour's weights.

A few of its channels are many times larger than the rest, and would take most of int8's range. So the tokens are kept
in turned axes, which spread those over all the channels. The features are the same, and nothing is added to the work.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, interpolate, layer_norm, scaled_dot_product_attention

State = Mapping[str, Tensor]

HEAD_WIDTH = 64
EPSILON = 1e-6


class Block(nn.Module):
    def __init__(self, state: State, prefix: str, turn: Tensor, *, last: bool) -> None:
        super().__init__()

        def pair(name: str) -> tuple[Tensor, Tensor]:
            return state[f"{prefix}.{name}.weight"], state[f"{prefix}.{name}.bias"]

        def after_norm(norm: str, *names: str) -> nn.Linear:
            (gain, shift), (weights, biases) = pair(norm), zip(*map(pair, names), strict=True)
            return _linear(torch.cat(weights) * gain @ turn, torch.cat(biases) + torch.cat(weights) @ shift)

        def before_scale(name: str, scale: str) -> nn.Linear:
            (weight, bias), gain = pair(name), state[f"{prefix}.{scale}.lambda1"]
            return _linear(turn.T * gain @ weight, bias * gain @ turn)

        self.last = last
        self.attend = after_norm("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value")))
        self.mix = before_scale("attention.output.dense", "layer_scale1")
        self.widen = after_norm("norm2", "mlp.fc1")
        self.narrow = before_scale("mlp.fc2", "layer_scale2")

    def forward(self, tokens: Tensor) -> Tensor:
        """tokens: (crops, tokens, width). Only the class token is wanted of the last block, so only it goes on."""
        count, width = tokens.shape[1:]
        parts = self.attend(layer_norm(tokens, [width], eps=EPSILON))
        query, key, value = parts.reshape(-1, count, 3 * width // HEAD_WIDTH, HEAD_WIDTH).transpose(1, 2).chunk(3, 1)
        if self.last:
            tokens, query, count = tokens[:, :1], query[:, :, :1], 1
        attended = scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.mix(attended.transpose(1, 2).reshape(-1, count, width))
        return tokens + self.narrow(gelu(self.widen(layer_norm(tokens, [width], eps=EPSILON))))


class Dinov2(nn.Module):
    """`state` has the names of the hub's checkpoint."""

    places: Tensor
    turn: Tensor

    def __init__(self, state: State, size: int) -> None:
        super().__init__()
        kernel = state["embeddings.patch_embeddings.projection.weight"]
        width, self.patch = len(kernel), kernel.shape[-1]
        self.side = size // self.patch
        self.register_buffer("turn", turn := _turn(width))
        self.embed = _linear(turn.T @ kernel.flatten(1), state["embeddings.patch_embeddings.projection.bias"] @ turn)
        trained = state["embeddings.position_embeddings"]
        grid = trained[:, 1:].mT.unflatten(-1, (round((trained.shape[1] - 1) ** 0.5), -1))
        patches = interpolate(grid, (self.side, self.side), mode="bicubic").flatten(2).mT
        places = torch.cat([state["embeddings.cls_token"] + trained[:, :1], patches], dim=1)
        self.register_buffer("places", places @ turn)
        depth = sum(name.endswith("norm1.weight") for name in state)
        blocks = (Block(state, f"encoder.layer.{at}", turn, last=at == depth - 1) for at in range(depth))
        self.blocks = nn.Sequential(*blocks)
        self.norm = nn.LayerNorm(width, EPSILON)
        self.norm.load_state_dict({name: state[f"layernorm.{name}"] for name in ("weight", "bias")})

    def forward(self, pictures: Tensor) -> Tensor:
        """pictures: (crops, 3, size, size), normalised. Returns the class token, (crops, width)."""
        tiles = pictures.reshape(-1, 3, self.side, self.patch, self.side, self.patch).permute(0, 2, 4, 1, 3, 5)
        patches = self.embed(tiles.reshape(-1, self.side**2, 3 * self.patch**2))
        tokens = self.blocks(nn.functional.pad(patches, (0, 0, 1, 0)) + self.places)
        return self.norm(tokens @ self.turn.T)[:, 0]


def _turn(width: int) -> Tensor:
    """Takes away a token's mean, which every norm would, and turns the rest at random so that its mean stays 0."""
    chance = torch.Generator().manual_seed(0)
    starts = (
        torch.cat([torch.ones(width, 1), torch.randn(width, width - 1, generator=chance)], dim=1) for _ in range(2)
    )
    before, after = (torch.linalg.qr(start.double()).Q[:, 1:] for start in starts)
    return (before @ after.T).float()


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight, layer.bias = nn.Parameter(weight), nn.Parameter(bias)
    return layer
