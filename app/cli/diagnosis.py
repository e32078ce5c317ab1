"""What `fewcam doctor` looks at."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...core.backbones.catalogue import BUNDLED, MODELS, parse_model
from ...core.backbones.runtimes import devices, gpu_trial, webgpu
from ...core.backbones.runtimes.cpu_runtime import usable_cores
from ...core.backbones.runtimes.onnx_sessions import import_onnxruntime
from ...core.backbones.weights.cache import cache_folder, onnx_path, packed_folder, read_fetched
from ...core.backbones.weights.landmark_weights import converted_paths
from ...core.libraries import GET_PYTORCH, has_pytorch, installed, pip_command
from ...core.progress import Report
from ..log import log_path
from . import qt_needs

MIN_FREE_BYTES = 500 * 10**6

Seen = Iterator[tuple[str, str | None]]
"""Each thing that was found, with its cure if it needs one."""


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str
    cure: str | None


def findings(report: Report) -> Iterator[Finding]:
    checks: dict[str, Callable[[], Seen]] = {
        "Cameras": _cameras,
        "Serial ports": _serial_ports,
        "Devices": lambda: _devices(report),
        "Runtimes": _runtimes,
        "Cache": _cache,
        "System libraries": _system,
        "Log": lambda: iter([(f"Messages and faults are written to {log_path()}", None)]),
    }
    for topic, check in checks.items():
        try:
            yield from (Finding(topic, text, cure) for text, cure in check())
        except Exception as error:  # A broken installation is what this is for, and the other topics still matter.
            yield Finding(topic, f"The check failed: {error}", "Install fewcam again, in a new virtual environment.")


def _cameras() -> Seen:
    from ..sources.cameras import NO_BACKEND, camera_backend, list_cameras

    if camera_backend() is None:
        yield "OpenCV has no camera back end.", NO_BACKEND
        return
    cameras = list_cameras()
    for camera in cameras:
        yield f"camera:{camera.index}  {camera.name}", None
    barred = [(device, cure) for device in sorted(Path("/dev").glob("video*")) if (cure := _permission(device))]
    yield from ((f"{device} may not be opened.", cure) for device, cure in barred)
    if not cameras and not barred:
        allow = "" if sys.platform == "linux" else " Allow camera access in the system's privacy settings."
        yield "None found.", f"Plug one in, or use --source demo, a video or a stream's URL.{allow}"


def _serial_ports() -> Seen:
    from ..outputs.links import serial_ports

    ports = serial_ports()
    for port, description in ports.items():
        yield f"serial:{port}  {description}".removesuffix("  n/a"), _permission(Path(port))
    if not ports:
        yield "None found.", "For a board, use a cable that carries data. A CH340 or CP210x chip may need its driver."


def _permission(device: Path) -> str | None:
    if sys.platform != "linux" or os.access(device, os.R_OK | os.W_OK):
        return None
    return f"Run `sudo usermod -aG {device.group()} $USER`, then log out and in."


def _devices(report: Report) -> Seen:
    hardware = devices.probe(report)
    yield f"cpu  {platform.machine()}, {usable_cores()} of {os.cpu_count()} threads in use", None
    if hardware.cuda:
        yield f"cuda  {hardware.nvidia_card or ''}", None
    elif hardware.mps:
        yield "mps  Apple's GPU", None
    else:
        yield from _webgpu(report)
    if hardware.unused_card:
        yield "cuda is not available.", hardware.unused_card


def _webgpu(report: Report) -> Seen:
    ready = [(each, entry) for each in MODELS["default"] if onnx_path(each).is_file() and (entry := read_fetched(each))]
    trials = {each.title: gpu_trial.tried(each, entry.size, report, insist=True) for each, entry in ready}
    if fault := gpu_trial.driver_fault():
        yield "gpu is not available.", fault
    elif webgpu.may_have_gpu() and not trials:
        yield "Any GPU is tried when a model is first used.", None
    elif not trials or any(trial.cosine is None for trial in trials.values()):
        yield "No GPU is in use, and none is needed.", None
    else:
        for title, trial in trials.items():
            if trial.agrees:
                times = f"{trial.gpu_ms:.0f} ms through WebGPU and {trial.cpu_ms:.0f} ms on the CPU"
                yield f"gpu  {title} takes {times}, so it runs on the {'GPU' if trial.wins else 'CPU'}.", None
            else:
                yield f"gpu  {title} gives other results there, so it runs on the CPU.", "Update the graphics driver."


def _runtimes() -> Seen:
    yield f"fewcam {installed('fewcam')}, on Python {platform.python_version()} and {platform.platform()}", None
    yield f"ONNX Runtime {import_onnxruntime().__version__}", None
    yield (f"PyTorch {installed('torch')}", None) if has_pytorch() else ("No PyTorch, so no training.", GET_PYTORCH)
    if found := installed("openvino"):
        yield f"OpenVINO {found}", None
    elif platform.machine().lower() in ("x86_64", "amd64") and not getattr(sys, "frozen", False):
        yield "No OpenVINO, which is faster on some Intel processors.", pip_command("install openvino")
    if clashing := [name for name in ("opencv-python", "opencv-contrib-python") if installed(name)]:
        cure = f"pip uninstall {' '.join(clashing)}; pip install --force-reinstall opencv-python-headless"
        yield f"{clashing[0]} brings a second Qt, which can crash the window.", cure


def _cache() -> Seen:
    folder, elsewhere = cache_folder(), "set FEWCAM_CACHE to another folder"
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    size, free = (
        sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()),
        shutil.disk_usage(nearest).free,
    )
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        yield f"{folder} cannot be written: {error.strerror}.", f"Allow writing to it, or {elsewhere}."
    else:
        cure = f"Free some space, or {elsewhere}." if free < MIN_FREE_BYTES else None
        yield f"{folder} holds {size / 1e6:.0f} MB, with {free / 1e9:.1f} GB free. It is safe to delete.", cure
    for name in (*MODELS, BUNDLED):
        backbones = parse_model(name)
        if all(onnx_path(each).is_file() for each in backbones):
            engines = dict.fromkeys(str(engine) for each in backbones if (engine := gpu_trial.fastest_known(each)))
            yield f"The model {name} is ready: {', '.join(engines) or 'its engine is chosen at the next use'}.", None
        elif all(packed_folder(each).is_dir() or not each.from_hub for each in backbones):
            yield f"The model {name} needs no network, and is prepared at its first use.", None
        else:
            cure = f"Before going offline, run: fewcam speed --model {name}"
            yield f"The model {name} has not been downloaded and prepared.", cure
    for model, noun in (("hands", "hand"), ("body", "pose")):
        if all(path.is_file() for path in converted_paths(model)):
            yield f"The {noun} networks are ready.", None
        else:
            cure = f"Before going offline, run: fewcam speed --model {model}"
            yield f"The {noun} networks have not been downloaded.", cure


def _system() -> Seen:
    missing = sys.platform == "linux" and qt_needs.missing_libraries(x11=not os.environ.get("WAYLAND_DISPLAY"))
    yield ("Some are missing.", missing) if missing else ("None is missing.", None)
    if not missing and (reason := qt_needs.obstacle()):
        yield reason, "For the window, run fewcam from a desktop, or connect with `ssh -X`."
