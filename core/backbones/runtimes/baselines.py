"""The same weights run in the usual ways, as baselines for `fewcam speed`. Importing this costs seconds."""

import contextlib
import io
import logging
import time
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode
from torchvision import transforms

from ...arrays import Features, Picture, Views
from ..backbone import Backbone
from ..crops import Cuts
from ..networks.torch_networks import Network, build_network
from ..weights.cache import Fetched
from .cpu_runtime import resized
from .engines import OPENVINO, Engine, compiled_by_openvino, import_openvino


class _ClassToken(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        transformers = import_module("transformers")  # By name, since the type checker is slow to read its index.
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        self.transformer = transformers.Dinov2Model.from_pretrained(folder, local_files_only=True)

    def forward(self, pictures: Tensor) -> Tensor:
        return self.transformer(pixel_values=pictures).last_hidden_state[:, 0]


def stock_network(backbone: Backbone, fetched: Fetched) -> Network:
    """As its makers' library builds it."""
    if backbone.library != "dinov2":
        return build_network(backbone, fetched)
    return Network(_ClassToken(Path(fetched.weights).parent), fetched).eval().requires_grad_(False)


class EagerRuntime:
    """torchvision's transforms on the CPU, then one float32 batch through each network."""

    def __init__(self, networks: Sequence[Network], fetched: Sequence[Fetched], device: str) -> None:
        self.engines = (Engine("torch", "float32"),) * len(networks)
        self._bodies, self._device = [network.body.to(device) for network in networks], device
        self._transforms: list[Callable[..., Tensor]] = [
            transforms.Compose(
                [
                    transforms.Resize((entry.size, entry.size), transforms.InterpolationMode.BICUBIC),
                    transforms.ToTensor(),
                    transforms.Normalize(entry.mean, entry.std),
                ]
            )
            for entry in fetched
        ]

    @torch.inference_mode()
    def embed(self, cuts: Cuts) -> Views:
        views = [body(batch) for body, batch in zip(self._bodies, self._batches(cuts), strict=True)]
        return tuple(view.cpu().numpy() for view in views)

    def cut(self, cuts: Cuts) -> None:
        self._batches(cuts)

    def _batches(self, cuts: Cuts) -> list[Tensor]:
        images = [(Image.fromarray(picture), boxes) for picture, boxes in cuts]
        parts = [image.crop(box) for image, boxes in images for box in boxes]
        return [torch.stack([transform(part) for part in parts]).to(self._device) for transform in self._transforms]


class OpenVinoRuntime:
    """OpenVINO's own conversion of each network, at a fixed shape, with its setting for the least latency."""

    def __init__(self, networks: Sequence[Network], fetched: Sequence[Fetched]) -> None:
        self.engines = (OPENVINO,) * len(networks)
        self._sizes, convert = [entry.size for entry in fetched], import_openvino().convert_model
        with warnings.catch_warnings(action="ignore"):  # Tracing warns that the shape will be fixed.
            self._runs = [
                compiled_by_openvino(convert(network, example_input=torch.zeros(1, 3, size, size)), size)
                for network, size in zip(networks, self._sizes, strict=True)
            ]

    def embed(self, cuts: Cuts) -> Views:
        pairs = zip(self._runs, self._pixels(cuts), strict=True)
        return tuple(np.concatenate([run(crop) for crop in crops]) for run, crops in pairs)

    def cut(self, cuts: Cuts) -> None:
        self._pixels(cuts)

    def _pixels(self, cuts: Cuts) -> list[list[Features]]:
        return [[resized(picture, box, size) for picture, boxes in cuts for box in boxes] for size in self._sizes]


class OpenVinoInt8Runtime:
    """As OpenVINO's guides have it: NNCF's int8 weights and activations, with the resizing inside the graph."""

    def __init__(
        self, networks: Sequence[Network], backbones: Sequence[Backbone], fetched: Sequence[Fetched], samples: Cuts
    ) -> None:
        """`samples` set the scales of the activations."""
        self.engines = (Engine("openvino", "int8"),) * len(networks)
        self._requests = [
            _quantised(network, backbone, entry.size, samples).create_infer_request()
            for network, backbone, entry in zip(networks, backbones, fetched, strict=True)
        ]

    def embed(self, cuts: Cuts) -> Views:
        crops = self._crops(cuts)
        return tuple(
            np.concatenate([request.infer([crop], share_inputs=True)[0] for crop in crops])
            for request in self._requests
        )

    def cut(self, cuts: Cuts) -> None:
        self._crops(cuts)

    def _crops(self, cuts: Cuts) -> list[Picture]:
        return [np.array(picture[None, box[1] : box[3], box[0] : box[2]]) for picture, boxes in cuts for box in boxes]


def _quantised(network: Network, backbone: Backbone, size: int, samples: Cuts) -> Any:
    openvino, nncf = import_openvino(), import_module("nncf")
    nncf.set_log_level(logging.ERROR)
    pixels = [resized(picture, box, size) for picture, boxes in samples for box in boxes]
    kind = nncf.ModelType.TRANSFORMER if backbone.library == "dinov2" else None
    # NNCF draws its progress on the standard output, where the results go.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        model = openvino.convert_model(network, example_input=torch.zeros(1, 3, size, size), input=[1, 3, size, size])
        model = nncf.quantize(model, nncf.Dataset(pixels), subset_size=len(pixels), model_type=kind)
    steps = openvino.preprocess.PrePostProcessor(model)
    given = steps.input().tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    given.set_spatial_dynamic_shape()
    steps.input().model().set_layout(openvino.Layout("NCHW"))
    # Its imitation of Pillow's bicubic resizing is more faithful, but takes several times as long as the networks.
    steps.input().preprocess().resize(openvino.preprocess.ResizeAlgorithm.RESIZE_LINEAR)
    return openvino.Core().compile_model(steps.build(), "CPU", {"PERFORMANCE_HINT": "LATENCY"})


def flops_of(networks: Sequence[Network], fetched: Sequence[Fetched]) -> int:
    """Of one crop. The counter is blind to the fused kernels of attention."""
    with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        for network, entry in zip(networks, fetched, strict=True):
            network(torch.zeros(1, 3, entry.size, entry.size))
    return counter.get_total_flops()


def matrix_rate(device: str, precision: str) -> float:
    """Floating-point operations a second, at the best of several large products."""
    side = 1024 if device == "cpu" else 4096
    matrix, seconds = torch.rand(side, side, device=device, dtype=getattr(torch, precision)), []
    for _ in range(15):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * side**3 / min(seconds)
