"""Choosing between the CPU and a GPU, without importing PyTorch."""

import contextlib
import json
import os
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import ModelError
from ..files import replacing
from ..progress import Progress, Report
from .cache import cache_folder
from .child import run_in_child
from .libraries import GET_PYTORCH, has_pytorch, installed, require_pytorch


@dataclass(frozen=True)
class Hardware:
    """What the child process found."""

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
            return f"The {self.nvidia_card} is not used, because that needs PyTorch. {GET_PYTORCH}"
        if self.cuda_build:
            return (
                f"PyTorch cannot use the {self.nvidia_card}. Update the NVIDIA driver, or install the PyTorch build "
                "that suits the card: see pytorch.org/get-started."
            )
        return (
            f"This computer has an {self.nvidia_card}, but its PyTorch was built without CUDA. Run "
            '"pip uninstall torch torchvision", then the CUDA install command from pytorch.org/get-started.'
        )


@dataclass(frozen=True)
class Device:
    name: str
    advice: str | None = None
    """Something that the user should hear about this choice."""


def choose_device(wanted: str, report: Report) -> Device:
    """`auto` takes the best there is. Any other name is given or refused."""
    if wanted == "cpu":
        return Device("cpu")
    if wanted != "auto":
        require_pytorch(f"The device {wanted}")
    hardware = _remembered()
    if hardware is None or not (wanted == "auto" or getattr(hardware, wanted)):
        hardware = probe(report)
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


def probe(report: Report) -> Hardware:
    hardware = Hardware(**run_in_child("probe", {}, Progress("Looking for a GPU"), report))
    # Where the cache cannot be written, the next start merely looks again.
    with contextlib.suppress(OSError), replacing(_memory()) as scratch:
        scratch.write_text(json.dumps({"setup": _setup(), "hardware": asdict(hardware)}))
    return hardware


def _remembered() -> Hardware | None:
    try:
        stored = json.loads(_memory().read_bytes())
        return Hardware(**stored["hardware"]) if stored["setup"] == _setup() else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _setup() -> list[object]:
    """Changes when PyTorch or the NVIDIA driver does."""
    tool = shutil.which("nvidia-smi")
    driver = tool and Path(tool).stat().st_mtime
    return [sys.prefix, installed("torch"), driver, os.environ.get("CUDA_VISIBLE_DEVICES")]


def _memory() -> Path:
    return cache_folder() / "hardware.json"
