"""Networks that travel inside the desktop bundle: ONNX files with their large tensors in float16."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from ...files import replacing
from ..backbone import Backbone
from .cache import Fetched, onnx_path, packed_folder

MIN_PACKED = 4096
"""Smaller tensors, such as biases and scales, stay exact."""


def pack(backbone: Backbone, fetched: Fetched, root: Path, *, weights: bool) -> None:
    """From the cache into a folder under `root`. PyTorch's `weights` are for a bundle that can use a GPU."""
    folder = root / packed_folder(backbone).name
    folder.mkdir(parents=True)
    model = onnx.load(onnx_path(backbone))
    for tensor in model.graph.initializer:
        array = numpy_helper.to_array(tensor)
        if array.dtype == np.float32 and array.size >= MIN_PACKED and np.abs(array).max() < np.finfo("f2").max:
            tensor.CopyFrom(numpy_helper.from_array(array.astype(np.float16), tensor.name))
    onnx.save(model, folder / "network.onnx")
    if backbone.from_hub:
        name = Path(fetched.weights).name
        (folder / "fetched.json").write_text(json.dumps(asdict(replace(fetched, weights=name))))
        if weights:
            shutil.copyfile(fetched.weights, folder / name)


def packed_record(backbone: Backbone) -> Fetched | None:
    """Its `weights` may be absent."""
    file = packed_folder(backbone) / "fetched.json"
    if not file.is_file():
        return None
    fetched = Fetched(**json.loads(file.read_bytes()))
    return replace(fetched, weights=str(file.with_name(fetched.weights)))


def unpack(backbone: Backbone) -> None:
    """Into the cache, in float32, which is what the engines run."""
    model = onnx.load(packed_folder(backbone) / "network.onnx")
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT16:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float32), tensor.name))
    with replacing(onnx_path(backbone)) as scratch:
        onnx.save(model, scratch)
