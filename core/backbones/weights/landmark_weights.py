"""Getting Google's hand and pose networks, checked, and converted for ONNX Runtime."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from ...errors import Cancelled, DownloadError, ModelError
from ...files import replacing
from ...progress import Progress, Report
from .cache import PACKED, cache_folder

SITE = "https://storage.googleapis.com/mediapipe-assets"


class File(NamedTuple):
    """Its generation at that site and its SHA-256 are as MediaPipe's `third_party/external_files.bzl` has them."""

    name: str
    generation: int
    digest: str
    outputs: tuple[int, ...] | None = None
    """Those that are kept, where some are not needed."""


FILES = {
    "hands": (
        File(
            "palm_detection_full.tflite",
            1662745358034050,
            "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
        ),
        File(
            "hand_landmark_full.tflite",
            1661875760968579,
            "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
        ),
    ),
    "body": (
        File(
            "pose_detection.tflite",
            1678737489600422,
            "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
        ),
        File(
            "pose_landmark_full.tflite",
            1661875894245786,
            "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
            (0, 1, 3, 4),
        ),
    ),
}
"""Each model's detector and landmark network."""

MAX_BYTES = 10**7


def converted_paths(model: str) -> list[Path]:
    return [cache_folder() / model / f"{file.digest[:12]}.onnx" for file in FILES[model]]


def prepare_networks(model: str, report: Report) -> list[Path]:
    for file, path in zip(FILES[model], converted_paths(model), strict=True):
        if not path.is_file():
            from ..networks.tflite_to_onnx import translated

            network = translated(checked_file(model, file, report), file.outputs)
            try:
                with replacing(path) as scratch:
                    scratch.write_bytes(network)
            except OSError as error:
                fix = "Make room, or set FEWCAM_CACHE to another folder"
                raise ModelError(f"Cannot write the model's cache: {error}. {fix}.") from error
    return converted_paths(model)


def checked_file(model: str, file: File, report: Report) -> bytes:
    name, generation, digest, _ = file
    url = f"{SITE}/{name}?generation={generation}"
    if (origin := PACKED / name).is_file():
        data = origin.read_bytes()
    elif folder := os.environ.get("FEWCAM_WEIGHTS"):
        origin = Path(folder, name).expanduser()
        try:
            data = origin.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {origin}, in FEWCAM_WEIGHTS: {error.strerror}. Get it from {url}") from error
    else:
        origin, data = "The download", _download(model, url, report)
    if hashlib.sha256(data).hexdigest() != digest:
        raise ModelError(f"{origin} is not Google's {name}: its SHA-256 differs. Get it again from {url}")
    return data


def _download(model: str, url: str, report: Report) -> bytes:
    from huggingface_hub import get_session  # It brings its own certificates, which Python on macOS may lack.

    report(Progress(title := f"Downloading the model {model}"))
    data = bytearray()
    try:
        with get_session().stream("GET", url, timeout=10) as response:
            for chunk in response.raise_for_status().iter_bytes():
                data += chunk
                report(Progress(title, len(data), int(response.headers.get("content-length", 0))))
                if len(data) > MAX_BYTES:
                    break
    except Cancelled:
        raise
    except Exception as error:  # The HTTP library's errors and the hub's offline mode share no narrower base.
        cause = str(error).strip().partition("\n")[0].partition(" for url")[0].rstrip(".") or type(error).__name__
        names = " and ".join(file.name for file in FILES[model])
        fix = f"Check the connection, or put {names} in a folder and name it in FEWCAM_WEIGHTS"
        raise DownloadError(f"Could not download {url} ({cause}). {fix}.") from error
    return bytes(data)
