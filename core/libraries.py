"""Which libraries are here. Neither the light installation nor the desktop bundle has PyTorch."""

import os
import sys
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

from .errors import ModelError

GET_PYTORCH = "To get it, run `python start.py --full` in fewcam's source folder."

CUDA_WHEELS = "https://download.pytorch.org/whl/cu130"


def lend_cpp_runtime() -> None:
    """A fresh Windows lacks the Visual C++ runtime that ONNX Runtime needs. Qt's wheel brings a copy."""
    if sys.platform == "win32" and not Path(os.environ.get("SYSTEMROOT", ""), "System32", "msvcp140_1.dll").exists():
        qt = find_spec("PyQt6")
        for place in (qt and qt.submodule_search_locations) or ():
            if (folder := Path(place, "Qt6", "bin")).is_dir():
                os.add_dll_directory(str(folder))


def installed(distribution: str) -> str | None:
    """Its version."""
    try:
        return version(distribution)
    except PackageNotFoundError:
        return None


def has_pytorch() -> bool:
    return find_spec("torch") is not None


def pip_command(arguments: str) -> str:
    """For the environment that fewcam runs in, which a bare `pip` may not be."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{'python' if getattr(sys, 'frozen', False) else python} -m pip {arguments}"


def cuda_pytorch_command() -> str:
    """pip takes the build that is there for good enough, unless it is forced."""
    return pip_command(f"install --force-reinstall torch torchvision --index-url {CUDA_WHEELS}")


def require_pytorch(what: str) -> None:
    if not has_pytorch():
        raise ModelError(f"{what} needs PyTorch, which this copy of fewcam lacks. {GET_PYTORCH}")
