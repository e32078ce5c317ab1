"""A loaded ensemble: the one path from a picture to its features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

from ..arrays import Picture, Views
from ..errors import ModelError
from ..progress import Progress, Report, silent
from .cache import Fetched, onnx_path, read_fetched
from .catalogue import Backbone, parse_model
from .child import run_in_child
from .crops import Cuts, crop_box
from .devices import Device, choose_device, forget_hardware
from .onnx_runtime import OnnxRuntime


class Runtime(Protocol):
    def embed(self, cuts: Cuts) -> Views:
        """One row for each box, in order."""
        ...


@dataclass(frozen=True)
class Model:
    name: str
    device: Device
    titles: tuple[str, ...]
    keys: tuple[str, ...]
    """Each backbone's key for stored features."""
    runtime: Runtime

    @property
    def on_cpu(self) -> bool:
        return self.device.name == "cpu"

    @property
    def usual_crops(self) -> int:
        """What a new project takes."""
        return 30 if self.device.name == "cuda" else 8

    def embed(self, picture: Picture, crops: range) -> Views:
        """Raw features of the crops with these indexes: (crops, dim) for each backbone."""
        height, width = picture.shape[:2]
        return self.runtime.embed([(picture, [crop_box(index, width, height) for index in crops])])


def load_model(name: str, device: str = "auto", report: Report = silent, threads: int = 0) -> Model:
    """Download and convert whatever is missing, then load. `threads` limits the CPU runtime; 0 takes every core."""
    backbones = parse_model(name)
    chosen = choose_device(device, report)
    fetched = prepare(backbones, onnx=chosen.name == "cpu", report=report)
    report(Progress("Loading the model"))
    if chosen.name == "cpu":
        runtime = OnnxRuntime(backbones, fetched, threads)
    else:
        from .torch_runtime import TorchRuntime

        try:
            runtime = TorchRuntime(backbones, fetched, chosen.name)
        except ModelError:
            forget_hardware()  # The GPU may have gone since it was found.
            raise
    titles = tuple(backbone.title for backbone in backbones)
    return Model(name, chosen, titles, tuple(entry.key for entry in fetched), runtime)


def prepare(backbones: Sequence[Backbone], *, onnx: bool, report: Report = silent) -> list[Fetched]:
    """Have each backbone's ONNX file, or else its PyTorch weights, on disk."""

    def ready() -> list[Fetched]:
        return [
            fetched
            for backbone in backbones
            if (fetched := read_fetched(backbone))
            and (onnx_path(backbone) if onnx else Path(fetched.weights)).is_file()
        ]

    if len(ready()) < len(backbones):
        arguments = {"backbones": [asdict(backbone) for backbone in backbones], "onnx": onnx}
        run_in_child("prepare", arguments, Progress("Preparing the model"), report)
    return ready()
