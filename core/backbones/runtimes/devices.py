"""Choosing between the CPU and a GPU, without importing PyTorch."""

import contextlib
import json
import os
import platform
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from ...errors import ModelError
from ...files import replacing
from ...libraries import GET_PYTORCH, cuda_pytorch_command, has_pytorch, installed, require_pytorch
from ...progress import Progress, Report
from ..weights.cache import cache_folder
from ..weights.child_process import NO_CONSOLE, run_in_child
from .webgpu import may_have_gpu

NO_GPU = "The device gpu is not available. No graphics driver was found. Use --device cpu."

_DRIVER_FILES = ("/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu", "/dev/dxg", "/dev/kfd")
"""Linux has one of these with a driver for NVIDIA's cards, a Jetson, WSL or AMD's ROCm."""


@dataclass(frozen=True)
class Hardware:
    """What a search for a GPU found."""

    cuda: bool
    mps: bool
    nvidia_card: str | None
    cuda_build: bool

    @property
    def unused_card(self) -> str | None:
        """Why the NVIDIA card in this computer cannot be used, and the cure."""
        if self.cuda or not self.nvidia_card:
            return None
        if not has_pytorch():
            return f"The {self.nvidia_card} is fastest with CUDA, which needs PyTorch. {GET_PYTORCH}"
        if self.cuda_build:
            return (
                f"PyTorch cannot use the {self.nvidia_card}. Update the NVIDIA driver, or install the PyTorch build "
                "that suits the card: see pytorch.org/get-started."
            )
        return (
            f"This computer has an {self.nvidia_card}, but its PyTorch was built without CUDA. "
            f"To replace it, run: {cuda_pytorch_command()}"
        )

    @property
    def conclusive(self) -> bool:
        """A GPU that should have worked may only have been busy, asleep or out of memory."""
        return self.cuda or self.mps or not (self.cuda_build or _is_apple_silicon())


@dataclass(frozen=True)
class Device:
    name: str
    advice: str | None = None
    """Something that the user should hear about this choice."""

    @property
    def needs_pytorch(self) -> bool:
        return self.name in ("cuda", "mps")


def choose_device(wanted: str, report: Report) -> Device:
    """`auto` takes PyTorch's best device, and `gpu` its GPU or else WebGPU. Any other name is given or refused."""
    if wanted == "cpu":
        return Device("cpu")
    if wanted == "gpu":
        if (best := choose_device("auto", report)).needs_pytorch:
            return best
        if may_have_gpu():
            return Device("gpu")
        raise ModelError(NO_GPU)
    if wanted != "auto":
        require_pytorch(f"The device {wanted}")
    hardware = _remembered()
    if hardware is None or not (wanted == "auto" or getattr(hardware, wanted)):
        hardware = probe(report, insist=wanted != "auto")
    if wanted == "auto":
        return Device("cuda" if hardware.cuda else "mps" if hardware.mps else "cpu", hardware.unused_card)
    if getattr(hardware, wanted):
        return Device(wanted)
    if wanted == "cuda":
        cause = hardware.unused_card or "No NVIDIA card with a working driver was found. Use --device cpu."
    else:
        cause = "It needs a Mac with Apple silicon. Use --device cpu."
    raise ModelError(f"The device {wanted} is not available. {cause}")


def forget_hardware() -> None:
    _memory().unlink(missing_ok=True)


def probe(report: Report, *, insist: bool = False) -> Hardware:
    """PyTorch takes seconds to import, so it is asked only where there is a sign of a GPU, or with `insist`."""
    card = _nvidia_card()
    if not (has_pytorch() and (insist or card or _is_apple_silicon() or any(map(os.path.exists, _DRIVER_FILES)))):
        return Hardware(cuda=False, mps=False, nvidia_card=card, cuda_build=False)
    hardware = Hardware(**run_in_child("probe", {}, Progress("Looking for a GPU"), report), nvidia_card=card)
    # Where the cache cannot be written, the next start merely looks again.
    with contextlib.suppress(OSError), replacing(_memory()) as scratch:
        scratch.write_text(json.dumps({"setup": _setup(), "hardware": asdict(hardware)}))
    return hardware


def _nvidia_card() -> str | None:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        listing = subprocess.check_output(query, stderr=subprocess.DEVNULL, timeout=10, creationflags=NO_CONSOLE)
        return listing.decode(errors="replace").partition("\n")[0].strip()
    return None


def _is_apple_silicon() -> bool:
    return sys.platform == "darwin" and platform.machine() == "arm64"


def _remembered() -> Hardware | None:
    try:
        stored = json.loads(_memory().read_bytes())
        hardware = Hardware(**stored["hardware"])
        return hardware if stored["setup"] == _setup() and hardware.conclusive else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _setup() -> list[object]:
    """Changes when PyTorch or the NVIDIA driver does."""
    tool = shutil.which("nvidia-smi")
    driver = tool and Path(tool).stat().st_mtime
    return [sys.prefix, installed("torch"), driver, os.environ.get("CUDA_VISIBLE_DEVICES")]


def _memory() -> Path:
    return cache_folder() / "hardware.json"
