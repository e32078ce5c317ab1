"""Which libraries are here. The desktop bundle has no PyTorch."""

from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec

from ..errors import ModelError

GET_PYTORCH = "To get it, install fewcam from its source folder with `pip install .`, or use the CUDA bundle."


def installed(distribution: str) -> str | None:
    """Its version."""
    try:
        return version(distribution)
    except PackageNotFoundError:
        return None


def has_pytorch() -> bool:
    return find_spec("torch") is not None


def require_pytorch(what: str) -> None:
    if not has_pytorch():
        raise ModelError(f"{what} needs PyTorch, which this copy of fewcam lacks. {GET_PYTORCH}")
