"""Timing the step from a frame to its answers, with each runtime in turn under the same heads."""

import itertools
import platform
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..core.arrays import Views
from ..core.backbones.crops import Cuts, crop_box
from ..core.backbones.model import Model, Runtime, prepare
from ..core.backbones.runtimes.cpu_runtime import usable_cores
from ..core.backbones.runtimes.engines import has_openvino
from ..core.classifier.familiarity import DEFAULT_STRICTNESS
from ..core.heads.geometry import unit
from ..core.libraries import GET_PYTORCH
from ..core.pictures.frame import Frame
from ..core.pictures.region import Region
from ..core.progress import Progress, Report
from ..core.project.contents import Contents, Shot, TaughtClass
from ..core.tasks.catalogue import DEFAULT_TASK
from ..core.tasks.interface import FitOptions, SupportSet
from .session.heads import HeadSelection
from .sources import demo

CLASSES = SHOTS = 5

TURN = 5
"""Frames in a row for one runtime. Short turns share out whatever else the computer is doing."""

REST_SECONDS = 0.05
"""Between turns, until the last runtime's threads have stopped spinning."""


class _Timed:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self.engines, self.cut = runtime, runtime.engines, runtime.cut
        self.seconds = 0.0
        self.cuts: Cuts = ()
        self.views: Views = ()

    def embed(self, cuts: Cuts) -> Views:
        started = time.perf_counter()
        self.views = self._runtime.embed(cuts)
        self.seconds, self.cuts = time.perf_counter() - started, cuts
        return self.views


class TimedRuntime:
    def __init__(self, model: Model, support: SupportSet, head: str, runtime: Runtime) -> None:
        """With every head, since the window shows them all."""
        self._runtime, heads = _Timed(runtime), HeadSelection(lambda event: None)
        heads.choose(head)
        self.head = heads.chosen
        model = replace(model, runtime=self._runtime)
        self._engines, extractor = model.engines, model.extractor(support.extractor.crops)
        self._stream = heads.fit(
            DEFAULT_TASK.learner(), replace(support, extractor=extractor), FitOptions({}, "", DEFAULT_STRICTNESS)
        ).open_stream()
        self._seconds: list[tuple[float, float]] = []
        self._cutting: list[float] = []
        self._answers: list[str | None] = []
        self._features: list[Views] = []

    def run(self, frames: Sequence[Frame], *, count: bool = True) -> None:
        time.sleep(REST_SECONDS)
        for frame in frames:
            started = time.perf_counter()
            result = self._stream.update(frame, Region())
            if count:
                self._seconds.append((time.perf_counter() - started, self._runtime.seconds))
                self._answers.append(result.prediction.best)
                self._features.append(self._runtime.views)
        started = time.perf_counter()
        self._runtime.cut(self._runtime.cuts)
        self._cutting.append(time.perf_counter() - started)

    def row(self, name: str, reference: "TimedRuntime", exact: "TimedRuntime | None") -> dict[str, Any]:
        whole, embedding = 1000 * np.array(self._seconds).T
        median, model = float(np.median(whole)), float(np.median(embedding / whole))
        crops = min(1000 * float(np.median(self._cutting)) / median, model)
        return {
            "name": name,
            "median_ms": median,
            "p95_ms": float(np.percentile(whole, 95)),
            "stages": {"crops": crops, "networks": model - crops, "heads": 1 - model},
            "engines": list(map(str, self._engines)),
            "agreement": self._agreement(reference),
            "float32": exact and {"agreement": self._agreement(exact), "cosine": self._cosine(exact)},
        }

    def _agreement(self, other: "TimedRuntime") -> float:
        return float(np.mean(np.array(self._answers) == np.array(other._answers)))

    def _cosine(self, other: "TimedRuntime") -> float:
        """Between the features of one crop, on average over the frames and the backbones."""
        frames = zip(self._features, other._features, strict=True)
        return float(np.mean([np.vecdot(*map(unit, pair)) for views in frames for pair in zip(*views, strict=True)]))


@dataclass(frozen=True)
class Baselines:
    runtimes: Mapping[str, Runtime]
    flops: int | None = None
    """Of one crop."""
    rate: float | None = None
    note: str | None = None


def measure_latency(model: Model, crops: int, head: str, frames: int, report: Report) -> dict[str, Any]:
    """What `fewcam speed --json` prints."""
    report(Progress("Teaching the demo's objects"))
    scenes = demo_scenes()
    support = _support_of(model, crops, scenes)
    baselines = _baselines(model, scenes, report)
    runtimes = {"fewcam": model.runtime, **baselines.runtimes}
    entries = {name: TimedRuntime(model, support, head, runtime) for name, runtime in runtimes.items()}
    run_in_turns(list(entries.values()), [scene[SHOTS:] for scene in scenes], frames, report)
    each, precision = 1 if model.crop_by_crop else crops, _floor_precision(model)
    flops = baselines.flops and baselines.flops * each
    settings = {
        "model": model.name,
        "backbones": list(model.titles),
        "device": model.device.name,
        "machine": platform.machine(),
        "threads": usable_cores(),
        "head": entries["fewcam"].head,
        "crops": crops,
        "crops_a_frame": each,
        "frame": [demo.WIDTH, demo.HEIGHT],
        "classes": CLASSES,
        "shots": SHOTS,
        "frames": frames,
        "gflop": flops and flops / 1e9,
        "gflop_a_second": baselines.rate and baselines.rate / 1e9,
        "floor_precision": precision,
        "floor_ms": flops and baselines.rate and 1000 * flops / baselines.rate,
    }
    results = [entry.row(name, entries["fewcam"], entries.get("torch-eager")) for name, entry in entries.items()]
    return {"settings": settings, "results": results, "notes": [baselines.note] if baselines.note else []}


def run_in_turns(
    entries: Sequence[TimedRuntime], scenes: Sequence[Sequence[Frame]], frames: int, report: Report
) -> None:
    with threadpool_limits(1, "blas"):  # As in the window.
        for entry in entries:
            entry.run(scenes[-1], count=False)
        for turn, done in enumerate(range(0, frames, TURN)):
            report(Progress("Timing", done, frames))
            for at in range(len(entries)):
                entries[(turn + at) % len(entries)].run(scenes[turn % len(scenes)][: frames - done])


def demo_scenes() -> list[list[Frame]]:
    """Of each object, frames to teach it and then frames to time."""
    turn = round(demo.TURN_SECONDS * demo.RATE)
    indexes = ([*range(0, 20 * SHOTS, 20), *range(30, 30 + TURN)] for _ in range(CLASSES))
    return [list(demo.demo_frames(at * turn + index for index in some)) for at, some in enumerate(indexes)]


def _support_of(model: Model, crops: int, scenes: Sequence[Sequence[Frame]]) -> SupportSet:
    """A class for each scene, from its first frames."""
    pictures = [frame.within(Region()) for scene in scenes for frame in scene[:SHOTS]]
    shots = tuple(Shot(at, b"", at) for at in range(len(pictures)))
    classes = tuple(TaughtClass(at + 1, str(at), shots[at * SHOTS :][:SHOTS]) for at in range(len(scenes)))
    embeddings = {at: model.embed(picture, range(crops)) for at, picture in enumerate(pictures)}
    return SupportSet(Contents(classes), embeddings, model.extractor(crops))


def _baselines(model: Model, scenes: Sequence[Sequence[Frame]], report: Report) -> Baselines:
    if model.figures:
        return Baselines({}, note=f"The model {model.name} has no baselines, and the demo scene shows no person.")
    if not find_spec("torch"):
        return Baselines({}, note=f"The baselines and the floor need PyTorch. {GET_PYTORCH}")
    if not find_spec("transformers"):
        return Baselines({}, note="For the baselines and the floor: pip install transformers")
    fetched = prepare(model.backbones, onnx=False, report=report)
    report(Progress("Loading the baselines"))
    from ..core.backbones.runtimes import baselines

    networks = list(itertools.starmap(baselines.stock_network, zip(model.backbones, fetched, strict=True)))
    flops, runtimes, note = baselines.flops_of(networks, fetched), {}, None
    if model.crop_by_crop and has_openvino():
        runtimes["openvino"] = baselines.OpenVinoRuntime(networks, fetched)
    if model.crop_by_crop and has_openvino() and find_spec("nncf"):
        report(Progress("Quantising for openvino-int8"))
        # The taught frames, so that it is calibrated on the very scene that it is then compared on.
        box = partial(crop_box, width=demo.WIDTH, height=demo.HEIGHT)
        samples = [(frame.pixels, [box(at)]) for scene in scenes for at, frame in enumerate(scene[:SHOTS])]
        runtimes["openvino-int8"] = baselines.OpenVinoInt8Runtime(networks, model.backbones, fetched, samples)
    elif model.crop_by_crop:
        note = "To compare with OpenVINO in float32 and in int8: pip install openvino nncf"
    device = "cpu" if model.crop_by_crop else model.device.name
    runtimes = {"torch-eager": baselines.EagerRuntime(networks, fetched, device), **runtimes}
    return Baselines(runtimes, flops, baselines.matrix_rate(device, _floor_precision(model)), note)


def _floor_precision(model: Model) -> str:
    return "float32" if model.crop_by_crop else model.runtime.engines[0].precision
