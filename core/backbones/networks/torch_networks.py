"""Building the networks in PyTorch, and exporting those that only it can read. Importing this module costs seconds."""

from pathlib import Path

import torch
from safetensors.torch import load_file

from ...errors import ModelError
from ...files import replacing
from ..backbone import Backbone
from ..weights.cache import Fetched, damaged_weights
from .dinov2 import Dinov2, Dinov2Patches
from .dinov2_weights import as_trained, folded, read_state
from .resnet12 import ResNet12


class Network(torch.nn.Module):
    """Pixels in, features out. The normalisation is inside, so that every runtime has the same one."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, body: torch.nn.Module, fetched: Fetched) -> None:
        super().__init__()
        self.body = body
        self.register_buffer("mean", 255 * torch.tensor(fetched.mean).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(fetched.std).view(3, 1, 1))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        """pixels: (crops, 3, size, size), from 0 to 255. Returns (crops, dim)."""
        return self.body((pixels - self.mean) / self.std)


def build_network(backbone: Backbone, fetched: Fetched) -> Network:
    body = _hub_network(backbone, fetched) if backbone.from_hub else _resnet12(Path(fetched.weights))
    return Network(body, fetched).eval().requires_grad_(False)


def _resnet12(path: Path) -> ResNet12:
    try:
        state = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # PyTorch's message would advise turning `weights_only` off.
        raise ModelError(f"{path} is not a checkpoint that PyTorch can load without running code from it.") from error
    try:
        return ResNet12.holding({key.removeprefix("module."): value for key, value in state.items()})
    except (AttributeError, KeyError, TypeError, RuntimeError) as error:
        raise ModelError(f"{path} is not the state dict of a ResNet12 in the EASY authors' format.") from error


def _hub_network(backbone: Backbone, fetched: Fetched) -> torch.nn.Module:
    try:
        if backbone.blocks:
            return Dinov2Patches(as_trained(read_state(fetched.weights), backbone.blocks))
        if backbone.library == "dinov2":
            return Dinov2(folded(read_state(fetched.weights), fetched.size))
        return _timm(backbone, fetched)
    except Exception as error:  # Each library has its own errors for a damaged file.
        raise damaged_weights(backbone, fetched, error) from error


def export_onnx(backbone: Backbone, fetched: Fetched, path: Path) -> None:
    network = build_network(backbone, fetched)
    example = torch.zeros(2, 3, fetched.size, fetched.size)  # A batch of 1 would be taken for a constant.
    try:
        program = torch.onnx.export(
            network, (example,), input_names=["pixels"], dynamic_shapes=({0: "crops"},), dynamo=True, verbose=False
        )
    except torch.onnx.OnnxExporterError as error:
        raise ModelError(
            f"{backbone.title} cannot be converted for the CPU ({_first_line(error)}). Choose another model."
        ) from error
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # They hold this computer's paths, and an exported file is passed on.
    with replacing(path) as scratch:
        program.save(scratch, external_data=False)


def _timm(backbone: Backbone, fetched: Fetched) -> torch.nn.Module:
    import timm

    weights = {"file": fetched.weights, "custom_load": False}
    return timm.create_model(backbone.name, pretrained=True, num_classes=0, pretrained_cfg_overlay=weights)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
