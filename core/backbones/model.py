"""A loaded ensemble: the one path from a picture to its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..arrays import Picture, Views
from ..errors import DownloadError, HelperCrashed, ModelError, UsageError
from ..progress import Progress, Report, silent
from .backbone import Backbone
from .catalogue import BUNDLED, LANDMARK_MODELS, full_name, parse_model
from .crops import VERSION, Cuts, crop_box
from .embedding import Embedding, Extractor
from .landmarks.embedding import FigureEmbedder
from .landmarks.kinds import KINDS, Kind
from .patch_network import PatchNetwork
from .runtimes.autotune import chosen_engine, record_engine
from .runtimes.cpu_runtime import CpuRuntime, usable_cores
from .runtimes.devices import Device, choose_device, forget_hardware
from .runtimes.engines import PLAIN, WEBGPU, Engine
from .runtimes.gpu_trial import on_webgpu
from .runtimes.onnx_sessions import onnx_session
from .weights.cache import Fetched, onnx_path, read_fetched
from .weights.child_process import brief, run_in_child
from .weights.landmark_weights import prepare_networks

if TYPE_CHECKING:
    from .runtimes.torch_runtime import TorchRuntime


class Runtime(Protocol):
    @property
    def engines(self) -> tuple[Engine, ...]:
        """One for each backbone."""
        ...

    def cut(self, cuts: Cuts) -> None:
        """Do what `embed` does before the networks, so that it can be timed."""
        ...

    def embed(self, cuts: Cuts) -> Views:
        """One row for each box, in order."""
        ...


@dataclass(frozen=True)
class Model:
    name: str
    device: Device
    backbones: tuple[Backbone, ...]
    weight_keys: tuple[str, ...]
    runtime: Runtime
    figures: FigureEmbedder | None = None
    """For `hands` and `body`, whose runtime holds only the network that sees the two pictures."""
    patches: PatchNetwork | None = None
    exact: bool = False
    """Whether it takes no shortcut."""

    @property
    def engines(self) -> tuple[Engine, ...]:
        """One for each view."""
        return (PLAIN, *2 * self.runtime.engines) if self.figures else self.runtime.engines

    @property
    def keys(self) -> tuple[str, ...]:
        """Each backbone's key for stored features."""
        return tuple(f"{key} crops-v{VERSION}" for key in self.weight_keys)

    @property
    def titles(self) -> tuple[str, ...]:
        """Numbered where two would be the same."""
        plain = [backbone.title for backbone in self.backbones]
        return tuple(title if plain.count(title) == 1 else f"{title} ({at})" for at, title in enumerate(plain, 1))

    @property
    def alike(self) -> bool:
        """Whether the backbones were trained alike, as those of an EASY ensemble are."""
        return all(backbone.family and backbone.family == self.backbones[0].family for backbone in self.backbones)

    @cached_property
    def base_means(self) -> Views:
        """(dim) for each backbone, or a lone zero where it has none."""
        return tuple(np.array(backbone.base_mean or [0], np.float32) for backbone in self.backbones)

    @property
    def crop_by_crop(self) -> bool:
        """Only PyTorch's devices run a picture's crops as one batch."""
        return not self.device.needs_pytorch

    @property
    def processors(self) -> str:
        """Where the networks run now, such as `gpu + cpu`."""
        if self.device.needs_pytorch:
            return self.device.name
        engines = (*self.engines, *([self.patches.engine()] if self.patches else []))
        return " + ".join(sorted({"gpu" if engine == WEBGPU else "cpu" for engine in engines}, reverse=True))

    @property
    def default_crops(self) -> int:
        """What a new project takes."""
        return 4 if self.figures else 30 if self.device.name == "cuda" else 8

    def embed(self, picture: Picture, crops: range, previous: Embedding | None = None) -> Embedding:
        """Features of the crops with these indexes, less the base mean (EASY, eq. 1).

        `previous` is that of the frame before, in a stream. Hands and bodies are looked for where it has them.
        """
        height, width = picture.shape[:2]
        boxes = [crop_box(index, width, height) for index in crops]
        if self.figures:
            return self.figures.embed(self.runtime.embed, picture, boxes, crops.start, previous)
        views = self.runtime.embed([(picture, boxes)])
        return Embedding(tuple(view - mean for view, mean in zip(views, self.base_means, strict=True)))

    def embed_cuts(self, cuts: Cuts) -> Views:
        """For a data set: one row for each box, with the base mean left in."""
        if not self.figures:
            return self.runtime.embed(cuts)
        embeddings = [self.figures.embed(self.runtime.embed, *cut, 0) for cut in cuts]
        return tuple(map(np.concatenate, zip(*(embedding.views for embedding in embeddings), strict=True)))

    def embed_whole(self, pictures: Sequence[Picture]) -> Views:
        """One row for each picture, less the base mean."""
        views = self.embed_cuts([(picture, [crop_box(0, *picture.shape[1::-1])]) for picture in pictures])
        return tuple(view - mean for view, mean in zip(views, self.base_means, strict=True))

    def extractor(self, crops: int) -> Extractor:
        backbones, key = tuple(range(len(self.backbones))), " + ".join(self.keys)
        landmarker = self.figures and self.figures.landmarker
        return Extractor(
            self.embed,
            crops,
            backbones,
            self.titles,
            self.alike,
            self.crop_by_crop,
            key,
            self.patches,
            landmarker,
            self.embed_whole,
            stops_early=self.crop_by_crop and not (self.exact or self.figures),
        )

    def is_loaded_as(self, name: str, patches: Backbone | None) -> bool:
        return self.name == full_name(name) and patches == (self.patches and self.patches.backbone)


def load_model(
    name: str, device: str = "auto", report: Report = silent, precision: str = "auto", patches: Backbone | None = None
) -> Model:
    """Download and convert whatever is missing, then load. `precision` is `float32`, or `auto` for the fastest.

    With `patches`, the name may be empty, and nothing else is loaded.
    """
    backbones = parse_model(name) if name or not patches else ()
    if backbones and (kind := KINDS.get(backbones[0].name)) and backbones[0].library == "mediapipe":
        if patches:
            raise UsageError(f"The model {kind.model} is for projects that classify. Choose another.")
        return _load_landmarks(kind, device, report, precision)
    network = None
    if patches:
        (weights,), own, chosen = _load_runtime([patches], device, report, precision)
        key = f"{weights.repository}@{weights.revision} {patches.blocks} blocks"
        network = PatchNetwork(patches, key, own.run_patches, lambda: own.engines[0])
        if not backbones:
            return Model("", chosen, (), (), own, patches=network)
    fetched, runtime, chosen = _load_runtime(backbones, device, report, precision)
    keys = tuple(entry.key for entry in fetched)
    return Model(full_name(name), chosen, backbones, keys, runtime, patches=network, exact=precision == "float32")


def _load_runtime(
    backbones: Sequence[Backbone], device: str, report: Report, precision: str
) -> "tuple[list[Fetched], CpuRuntime | TorchRuntime, Device]":
    chosen, exact = choose_device(device, report), precision == "float32"
    onnx = not chosen.needs_pytorch
    fetched = prepare(backbones, onnx=onnx, tune=onnx and not exact, report=report)
    if onnx:
        engines = [PLAIN if exact else chosen_engine(each) or PLAIN for each in backbones]
        if device == "gpu" or (device == "auto" and not exact):
            wanted, chosen = on_webgpu(backbones, fetched, chosen, report)
            engines = [WEBGPU if moved else engine for engine, moved in zip(engines, wanted, strict=True)]
        report(Progress("Loading the model"))
        return fetched, CpuRuntime(backbones, fetched, engines), chosen
    report(Progress("Loading the model"))
    from .runtimes.torch_runtime import TorchRuntime

    try:
        half = chosen.name == "cuda" and not exact
        return fetched, TorchRuntime(backbones, fetched, chosen.name, "float16" if half else "float32"), chosen
    except ModelError:
        forget_hardware()  # The GPU may have gone since it was found.
        raise


def _load_landmarks(kind: Kind, device: str, report: Report, precision: str) -> Model:
    networks = []
    for path in prepare_networks(kind.model, report):
        try:
            networks.append(onnx_session(str(path), usable_cores()))
        except Exception as error:  # ONNX Runtime's errors share no base of their own.
            path.unlink()
            raise ModelError(f"A cached network of {kind.model} would not load. Try again to rebuild it.") from error
    resnet = load_model("fast", device, report, precision)
    keys = tuple(f"{kind.model}-v{kind.version} {title} {resnet.weight_keys[0]}" for title in kind.titles)
    figures = FigureEmbedder(kind, kind.landmarker(*networks))
    return replace(resnet, name=kind.model, backbones=LANDMARK_MODELS[kind.model], weight_keys=keys, figures=figures)


def load_first_model(load: Callable[[str], Model], explain: Callable[[str], None]) -> Model:
    """For a project that has never had a model: the default, or the bundled one if that cannot be downloaded."""
    try:
        return load("default")
    except DownloadError as error:
        model = load(BUNDLED)
        explain(f"{error} This project starts on it, but it is less accurate: change to default when you can.")
        return model


def prepare(backbones: Sequence[Backbone], *, onnx: bool, tune: bool = False, report: Report = silent) -> list[Fetched]:
    """Have each backbone's ONNX file, or else its PyTorch weights, on disk, and perhaps its engine chosen."""

    def fetched(backbone: Backbone) -> Fetched | None:
        record = read_fetched(backbone)
        return record if record and (onnx_path(backbone) if onnx else Path(record.weights)).is_file() else None

    def waiting() -> list[Backbone]:
        return [each for each in backbones if not fetched(each) or (tune and not chosen_engine(each))]

    while waiting():
        arguments = {"backbones": list(map(brief, backbones)), "onnx": onnx, "tune": tune}
        try:
            run_in_child("prepare", arguments, Progress("Preparing the model"), report)
            break
        except HelperCrashed:
            if not (left := waiting()) or not fetched(left[0]):
                raise
            # It crashed while autotuning. Some virtual machines claim instructions for int8 that they do not allow.
            record_engine(left[0], PLAIN)
    return [record for each in backbones if (record := fetched(each))]
