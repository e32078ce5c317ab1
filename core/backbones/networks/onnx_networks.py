"""The built-in networks as ONNX graphs, written straight from their weights, with no PyTorch."""

import itertools
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper
from safetensors import SafetensorError

from ...files import replacing
from ...onnx_graph import Graph, Value
from ..backbone import LEAKY_SLOPE, Backbone
from ..weights.cache import Fetched, damaged_weights
from .dinov2_weights import (
    EPSILON,
    HEAD_WIDTH,
    Affine,
    BlockWeights,
    Dinov2Weights,
    State,
    as_trained,
    folded,
    read_state,
)

OPSET = 20
"""That of PyTorch's exporter, since an exported project may hold networks from both."""

_BATCH_NORM_EPSILON = 1e-5


def write_onnx(backbone: Backbone, fetched: Fetched, path: Path) -> None:
    """From `pixels`, (crops, 3, size, size) and 0 to 255, to `features`, (crops, dim).

    A patch network goes from (1, 3, height, width) to (rows, columns, dim), at unit length.
    """
    graph = Graph()
    mean, std = 255 * np.reshape([fetched.mean, fetched.std], (2, 3, 1, 1))
    pictures = (Value(graph, "pixels") - mean) / std
    try:
        state = read_state(fetched.weights)
        if backbone.blocks:
            features = _patch_grid(pictures, as_trained(state, backbone.blocks))
        elif backbone.library == "dinov2":
            features = _dinov2(pictures, folded(state, fetched.size))
        else:
            maps = (_resnet if backbone.from_hub else _resnet12)(pictures, state)
            features = maps.op("GlobalAveragePool").op("Flatten")
    except (SafetensorError, KeyError, ValueError) as error:
        raise damaged_weights(backbone, fetched, error) from error
    graph.name(features, "features")
    given, made = ["crops", 3, fetched.size, fetched.size], ["crops", None]
    if backbone.blocks:
        given, made = [1, 3, "pixel_rows", "pixel_columns"], [None] * 3
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, given)
    output = helper.make_tensor_value_info("features", TensorProto.FLOAT, made)
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, backbone.library, [pixels], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())


def _dinov2(pictures: Value, weights: Dinov2Weights) -> Value:
    side, patch = weights.side, weights.patch
    tiles = pictures.op("Reshape", [0, 3, side, patch, side, patch]).op("Transpose", perm=[0, 2, 4, 1, 3, 5])
    patches = _linear(tiles.op("Reshape", [0, side**2, 3 * patch**2]), weights.embed)
    tokens = patches.op("Pad", [0, 1, 0, 0, 0, 0]) + weights.places
    for block in weights.blocks:
        tokens = _transformer_block(tokens, block, last=block is weights.blocks[-1])
    return (tokens @ weights.turn.T).op("LayerNormalization", *weights.norm, epsilon=EPSILON).op("Flatten")


def _patch_grid(picture: Value, weights: Dinov2Weights) -> Value:
    graph, patch, side, width = picture.graph, weights.patch, weights.side, len(weights.turn)
    kernel = weights.embed.weight.reshape(width, 3, patch, patch)
    maps = picture.op("Conv", kernel, weights.embed.bias, strides=[patch] * 2)

    def shares(axis: int) -> Value:
        """Of each trained row or column in each of the grid's. Resizing all the channels takes ten times as long."""
        sizes = maps.op("Shape", start=axis, end=axis + 1).op("Concat", [side], axis=0)
        return graph.op("Resize", np.eye(side), None, None, sizes, mode="cubic")

    places = shares(3) @ (shares(2) @ weights.places[1:].reshape(1, side, -1)).op("Reshape", [-1, side, width])
    listed = maps.op("Reshape", [1, width, -1]).op("Transpose", perm=[0, 2, 1]) + places.op("Reshape", [1, -1, width])
    tokens = graph.op("Concat", weights.places[None, :1], listed, axis=1)
    for block in weights.blocks:
        tokens = _transformer_block(tokens, block, last=False)
    features = (tokens @ weights.turn.T).op("LayerNormalization", *weights.norm, epsilon=EPSILON)
    grid = features.op("Slice", [1], [2**31], [1]).op(
        "Reshape", maps.op("Shape", start=2).op("Concat", [width], axis=0)
    )
    return grid.op("LpNormalization")


def _transformer_block(tokens: Value, weights: BlockWeights, *, last: bool) -> Value:
    """Only the class token is wanted of the last block, so only it goes on."""
    width = len(weights.proj.bias)

    def after_norm(given: Value, affine: Affine) -> Value:
        return _linear(given.op("LayerNormalization", np.ones(width), epsilon=EPSILON), affine)

    heads = after_norm(tokens, weights.qkv).op("Reshape", [0, 0, 3 * width // HEAD_WIDTH, HEAD_WIDTH])
    query, key, value = heads.op("Transpose", perm=[0, 2, 1, 3]).split(3, axis=1)
    if last:
        tokens, query = tokens.op("Slice", [0], [1], [1]), query.op("Slice", [0], [1], [2])
    attention = (query @ key.op("Transpose", perm=[0, 1, 3, 2]) * HEAD_WIDTH**-0.5).op("Softmax")
    attended = (attention @ value).op("Transpose", perm=[0, 2, 1, 3]).op("Reshape", [0, 0, width])
    tokens += _linear(attended, weights.proj)
    return tokens + _linear(after_norm(tokens, weights.fc1).op("Gelu"), weights.fc2)


def _linear(given: Value, affine: Affine) -> Value:
    return given @ affine.weight.T + affine.bias


def _resnet(pictures: Value, state: State) -> Value:
    """timm's, of basic blocks or of bottlenecks. A stage halves its maps in its first 3 × 3 convolution."""
    maps = _convolved(pictures, state, "conv1", "bn1", 2).op("Relu")
    maps = maps.op("MaxPool", kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    depth = 3 if "layer1.0.conv3.weight" in state else 2
    for stage in range(1, 5):
        for at in itertools.count():
            block, stride = f"layer{stage}.{at}", 2 if stage > 1 and at == 0 else 1
            if at and f"{block}.conv1.weight" not in state:
                break
            inner = maps
            for step in range(1, depth + 1):
                names = f"{block}.conv{step}", f"{block}.bn{step}"
                inner = _convolved(inner, state, *names, stride if step == depth - 1 else 1)
                inner = inner.op("Relu") if step < depth else inner
            if f"{block}.downsample.0.weight" in state:
                maps = _convolved(maps, state, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            maps = (inner + maps).op("Relu")
    return maps


def _resnet12(maps: Value, state: State) -> Value:
    for block in (f"layers.{at}" for at in range(4)):
        inner = maps
        for step in (1, 2, 3):
            inner = _convolved(inner, state, f"{block}.conv{step}", f"{block}.bn{step}")
            inner = inner.op("LeakyRelu", alpha=LEAKY_SLOPE) if step < 3 else inner
        total = inner + _convolved(maps, state, f"{block}.shortcut.0", f"{block}.shortcut.1")
        maps = total.op("MaxPool", kernel_shape=[2, 2], strides=[2, 2]).op("LeakyRelu", alpha=LEAKY_SLOPE)
    return maps


def _convolved(maps: Value, state: State, convolution: str, norm: str, stride: int = 1) -> Value:
    """With its batch norm folded in."""
    gain = state[f"{norm}.weight"] / np.sqrt(state[f"{norm}.running_var"] + _BATCH_NORM_EPSILON)
    kernel = state[f"{convolution}.weight"] * gain[:, None, None, None]
    bias = state[f"{norm}.bias"] - gain * state[f"{norm}.running_mean"]
    return maps.op("Conv", kernel, bias, strides=[stride] * 2, pads=[kernel.shape[-1] // 2] * 4)
