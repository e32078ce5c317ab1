"""DINOv2's weights for one input size, with every constant step folded into its neighbour.

A few of its channels are many times larger than the rest, and would take most of int8's range. So the tokens are kept
in turned axes, which spread those over all the channels. The features are the same, and nothing is added to the work.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from ...arrays import Features

State = Mapping[str, Features]

HEAD_WIDTH = 64
EPSILON = 1e-6


class Affine(NamedTuple):
    weight: Features
    """(outputs, inputs), or a norm's gains."""
    bias: Features


@dataclass(frozen=True)
class BlockWeights:
    qkv: Affine
    """To the queries, keys and values, side by side."""
    proj: Affine
    fc1: Affine
    fc2: Affine


@dataclass(frozen=True)
class Dinov2Weights:
    patch: int
    side: int
    """In patches."""
    embed: Affine
    places: Features
    """(tokens, width). The first is the class token."""
    blocks: list[BlockWeights]
    turn: Features
    norm: Affine


def read_state(path: str) -> State:
    """In float32, though the desktop bundle stores float16."""
    return {name: array.astype(np.float32, copy=False) for name, array in load_file(path).items()}


def as_trained(state: State, blocks: int) -> Dinov2Weights:
    """The first blocks, with the positions of the size that it was trained at, to be resized to any grid."""
    side = round((state["embeddings.position_embeddings"].shape[1] - 1) ** 0.5)
    weights = folded(state, side * state["embeddings.patch_embeddings.projection.weight"].shape[-1])
    return replace(weights, blocks=weights.blocks[:blocks])


def folded(state: State, size: int) -> Dinov2Weights:
    """`state` has the names of the hub's checkpoint."""
    kernel, bias = _pair(state, "embeddings.patch_embeddings.projection")
    width, patch = len(kernel), kernel.shape[-1]
    side, turn = size // patch, _turn(width)
    trained = state["embeddings.position_embeddings"][0]
    weights = _bicubic(round((len(trained) - 1) ** 0.5), side)
    places = np.vstack([state["embeddings.cls_token"][0] + trained[:1], np.kron(weights, weights) @ trained[1:]])
    depth = sum(name.endswith("norm1.weight") for name in state)
    blocks = [_block(state, f"encoder.layer.{at}", turn) for at in range(depth)]
    embed = Affine(turn.T @ kernel.reshape(width, -1), bias @ turn)
    return Dinov2Weights(patch, side, embed, places @ turn, blocks, turn, _pair(state, "layernorm"))


def _block(state: State, prefix: str, turn: Features) -> BlockWeights:
    def after_norm(norm: str, *names: str) -> Affine:
        gain, shift = _pair(state, f"{prefix}.{norm}")
        weight, bias = map(np.concatenate, zip(*(_pair(state, f"{prefix}.{name}") for name in names), strict=True))
        return Affine(weight * gain @ turn, bias + weight @ shift)

    def before_scale(name: str, scale: str) -> Affine:
        (weight, bias), gain = _pair(state, f"{prefix}.{name}"), state[f"{prefix}.{scale}.lambda1"]
        return Affine(turn.T * gain @ weight, bias * gain @ turn)

    return BlockWeights(
        after_norm("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value"))),
        before_scale("attention.output.dense", "layer_scale1"),
        after_norm("norm2", "mlp.fc1"),
        before_scale("mlp.fc2", "layer_scale2"),
    )


def _pair(state: State, name: str) -> Affine:
    return Affine(state[f"{name}.weight"], state[f"{name}.bias"])


def _bicubic(inputs: int, outputs: int) -> Features:
    """Each input's share in each output, as PyTorch's `interpolate` has it: (outputs, inputs)."""
    centres = (np.arange(outputs)[:, None] + 0.5) * inputs / outputs - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    x = np.abs(taps - centres)
    shares = np.where(x < 1, (1.25 * x - 2.25) * x * x + 1, ((-0.75 * x + 3.75) * x - 6) * x + 3)
    return np.einsum("ot,oti->oi", shares, np.eye(inputs)[taps.clip(0, inputs - 1)]).astype(np.float32)


def _turn(width: int) -> Features:
    """Takes away a token's mean, which every norm would, and turns the rest at random so that its mean stays 0."""
    chance = np.random.RandomState(0)  # Unlike a Generator, it draws the same numbers in every release of NumPy.
    starts = (np.hstack([np.ones((width, 1)), chance.randn(width, width - 1)]) for _ in range(2))
    before, after = (np.linalg.qr(start).Q[:, 1:] for start in starts)
    return (before @ after.T).astype(np.float32)
