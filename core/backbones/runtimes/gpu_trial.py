"""Trying each backbone on the GPU, once and in a child process, since a driver may crash or hang."""

import contextlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ...errors import HelperCrashed, ModelError
from ...files import replacing
from ...heads.geometry import unit
from ...libraries import installed
from ...progress import Progress, Report
from ..backbone import Backbone
from ..weights.cache import Fetched, cache_folder, onnx_path
from ..weights.child_process import brief, run_in_child
from . import webgpu
from .autotune import ROUNDS, chosen_engine, computer_setup, pattern
from .cpu_runtime import usable_cores
from .devices import NO_GPU, Device
from .engines import PLAIN, WEBGPU, Engine

MIN_COSINE = 0.999
"""Both work in float32, so a working driver differs from the CPU only by rounding."""
MIN_SPEEDUP = 1.15

TIMING_SECONDS = 5
HANG_SECONDS = 60


@dataclass(frozen=True)
class Trial:
    """With no `cosine`, no GPU was found."""

    cosine: float | None = None
    gpu_ms: float = 0
    cpu_ms: float = 0

    @property
    def agrees(self) -> bool:
        return self.cosine is not None and self.cosine >= MIN_COSINE

    @property
    def wins(self) -> bool:
        return self.agrees and self.gpu_ms * MIN_SPEEDUP <= self.cpu_ms


def on_webgpu(
    backbones: Sequence[Backbone], fetched: Sequence[Fetched], device: Device, report: Report
) -> tuple[list[bool], Device]:
    """Which backbones move to the GPU: those that are faster there, or for the device `gpu` all that agree."""
    insist, known = device.name == "gpu", driver_fault()
    trials = [tried(each, entry.size, report, insist=insist) for each, entry in zip(backbones, fetched, strict=True)]
    if fault := driver_fault():
        return [False] * len(trials), Device("cpu", fault if insist or not known else None)
    if insist and any(trial.cosine is None for trial in trials):
        raise ModelError(NO_GPU)
    moved = [trial.agrees if insist else trial.wins for trial in trials]
    advice = None if any(moved) else device.advice
    if insist and not all(moved):
        advice = "The GPU's results differ from the CPU's, so the CPU is used. A newer graphics driver may help."
    return moved, Device("gpu" if any(moved) else "cpu", advice)


def tried(backbone: Backbone, size: int, report: Report, *, insist: bool = False) -> Trial:
    """The remembered trial, or a new one. With `insist`, a GPU that was not found is looked for again."""
    if not webgpu.may_have_gpu() or driver_fault():
        return Trial()
    if (trial := remembered_trial(backbone)) and not (insist and trial.cosine is None):
        return trial
    progress = Progress(f"Trying {backbone.title} on the GPU (once only)")
    limit = HANG_SECONDS * (10 if webgpu.in_software() else 1)
    try:
        trial = Trial(**run_in_child("try_gpu", {"backbone": brief(backbone), "size": size}, progress, report, limit))
    except HelperCrashed:  # The log has what it said.
        _write(_fault_path(), True)
        return Trial()
    _write(_trial_path(backbone), asdict(trial))
    return trial


def run_trial(backbone: Backbone, size: int) -> Trial:
    """Runs in the child process. The GPU's rival is the fastest engine on the CPU."""
    if not webgpu.adapters():
        return Trial()
    runs = (
        webgpu.gpu_run(str(onnx_path(backbone))),
        (chosen_engine(backbone) or PLAIN).load(backbone, size, usable_cores()),
    )
    exact, seconds, cosines = PLAIN.load(backbone, size, usable_cores()), np.full(2, np.inf), []
    end = time.perf_counter() + TIMING_SECONDS
    for seed in range(ROUNDS):
        pixels, features = pattern(size, seed), []
        for at, run in enumerate(runs):
            started = time.perf_counter()
            features.append(run(pixels))
            seconds[at] = min(seconds[at], time.perf_counter() - started)
        cosines.append(np.vecdot(unit(features[0]), unit(exact(pixels))).min())
        # A real GPU always gets a second round, since the first includes compiling its shaders.
        if webgpu.in_software() or (seed and time.perf_counter() > end):
            break
    return Trial(float(np.nan_to_num(np.min(cosines))), *(1000 * seconds).tolist())


def remembered_trial(backbone: Backbone) -> Trial | None:
    stored = _read(_trial_path(backbone))
    return Trial(**stored) if isinstance(stored, dict) else None


def fastest_known(backbone: Backbone) -> Engine | None:
    trial = remembered_trial(backbone)
    return WEBGPU if trial and trial.wins and not driver_fault() else chosen_engine(backbone)


def driver_fault() -> str | None:
    """Why the GPU is left alone, and how to have it tried again."""
    text = f"The GPU's driver failed, so the CPU is used. To try it again, delete {_fault_path()}."
    return text if _read(_fault_path()) else None


def _setup() -> list[object]:
    return [*computer_setup(), installed("onnxruntime-ep-webgpu"), webgpu.in_software()]


def _read(path: Path) -> object:
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads(path.read_bytes())
        return stored["found"] if stored["setup"] == _setup() else None


def _write(path: Path, found: object) -> None:
    """Where the cache cannot be written, the next start merely tries again."""
    with contextlib.suppress(OSError), replacing(path) as scratch:
        scratch.write_text(json.dumps({"setup": _setup(), "found": found}))


def _trial_path(backbone: Backbone) -> Path:
    return onnx_path(backbone).with_name("gpu.json")


def _fault_path() -> Path:
    return cache_folder() / "gpu-fault.json"
