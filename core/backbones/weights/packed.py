"""Weights that travel inside the desktop bundle, with their large tensors in float16."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from ..backbone import Backbone
from .cache import Fetched, packed_folder

MIN_PACKED = 4096
"""Smaller tensors, such as biases and scales, stay exact."""


def pack(backbone: Backbone, fetched: Fetched, root: Path) -> None:
    """From the cache into a folder under `root`."""
    folder = root / packed_folder(backbone).name
    folder.mkdir(parents=True)
    tensors = load_file(fetched.weights)
    for name, array in tensors.items():
        if array.dtype == np.float32 and array.size >= MIN_PACKED and np.abs(array).max() < np.finfo("f2").max:
            tensors[name] = array.astype(np.float16)
    save_file(tensors, folder / "model.safetensors")
    (folder / "fetched.json").write_text(json.dumps(asdict(replace(fetched, weights="model.safetensors"))))


def packed_record(backbone: Backbone) -> Fetched | None:
    file = packed_folder(backbone) / "fetched.json"
    if not (backbone.from_hub and file.is_file()):
        return None
    fetched = Fetched(**json.loads(file.read_bytes()))
    return replace(fetched, weights=str(file.with_name(fetched.weights)), size=backbone.size or fetched.size)
