"""Getting Google's two hand networks, checked, and converted for ONNX Runtime."""

import hashlib
import os
from pathlib import Path

from ...errors import Cancelled, DownloadError, ModelError
from ...files import replacing
from ...progress import Progress, Report
from .cache import cache_folder

SITE = "https://storage.googleapis.com/mediapipe-assets"
FILES = {
    "palm_detection_full.tflite": (
        1662745358034050,
        "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    ),
    "hand_landmark_full.tflite": (1661875760968579, "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3"),
}
"""Each one's generation at that site and its SHA-256, as MediaPipe's `third_party/external_files.bzl` has them."""

MAX_BYTES = 10**7


def converted_paths() -> list[Path]:
    return [cache_folder() / "hands" / f"{digest[:12]}.onnx" for _, digest in FILES.values()]


def prepare_hand_networks(report: Report) -> list[Path]:
    for name, path in zip(FILES, converted_paths(), strict=True):
        if not path.is_file():
            from ..networks.tflite_to_onnx import translated

            network = translated(_checked(name, report))
            try:
                with replacing(path) as scratch:
                    scratch.write_bytes(network)
            except OSError as error:
                fix = "Make room, or set FEWCAM_CACHE to another folder"
                raise ModelError(f"Cannot write the model's cache: {error}. {fix}.") from error
    return converted_paths()


def _checked(name: str, report: Report) -> bytes:
    generation, digest = FILES[name]
    url = f"{SITE}/{name}?generation={generation}"
    if folder := os.environ.get("FEWCAM_WEIGHTS"):
        origin = Path(folder, name).expanduser()
        try:
            data = origin.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {origin}, in FEWCAM_WEIGHTS: {error.strerror}. Get it from {url}") from error
    else:
        origin, data = "The download", _download(url, report)
    if hashlib.sha256(data).hexdigest() != digest:
        raise ModelError(f"{origin} is not Google's {name}: its SHA-256 differs. Get it again from {url}")
    return data


def _download(url: str, report: Report) -> bytes:
    from huggingface_hub import get_session  # It brings its own certificates, which Python on macOS may lack.

    report(Progress("Downloading the hand networks"))
    data = bytearray()
    try:
        with get_session().stream("GET", url, timeout=10) as response:
            for chunk in response.raise_for_status().iter_bytes():
                data += chunk
                report(
                    Progress("Downloading the hand networks", len(data), int(response.headers.get("content-length", 0)))
                )
                if len(data) > MAX_BYTES:
                    break
    except Cancelled:
        raise
    except Exception as error:  # The HTTP library's errors and the hub's offline mode share no narrower base.
        cause = str(error).strip().partition("\n")[0].partition(" for url")[0].rstrip(".") or type(error).__name__
        fix = f"Check the connection, or put {' and '.join(FILES)} in a folder and name it in FEWCAM_WEIGHTS"
        raise DownloadError(f"Could not download {url} ({cause}). {fix}.") from error
    return bytes(data)
