"""Getting the JavaScript libraries of an exported page from their makers' npm packages, with no Node.js."""

import base64
import contextlib
import gzip
import hashlib
import io
import os
import re
import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import httpx

from ...errors import DownloadError, ModelError
from ...files import replacing
from ...progress import Progress, Report
from .cache import cache_folder

PUBLIC_REGISTRY = "https://registry.npmjs.org"
MAX_BYTES = 10**8


class Package(NamedTuple):
    name: str
    version: str
    integrity: str
    """As `npm view NAME@VERSION dist.integrity` gives it."""
    files: Mapping[str, str]
    """The name that each wanted member is kept under. One that ends in `.gz` is compressed."""

    @property
    def archive(self) -> str:
        return f"{self.name}-{self.version}.tgz"


# Some web servers do not know that .mjs is JavaScript, and browsers then refuse the module.
ONNXRUNTIME_WEB = Package(
    "onnxruntime-web",
    "1.31.1",
    "sha512-5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw==",
    {
        "dist/ort.wasm.min.mjs": "cpu.js",
        "dist/ort-wasm-simd-threaded.mjs": "cpu-glue.js",
        "dist/ort-wasm-simd-threaded.wasm": "cpu.wasm.gz",
        "dist/ort.webgpu.min.mjs": "gpu.js",
        "dist/ort-wasm-simd-threaded.asyncify.mjs": "gpu-glue.js",
        "dist/ort-wasm-simd-threaded.asyncify.wasm": "gpu.wasm.gz",
    },
)
# Version 2 asks another site for its translations each time that it loads.
P5 = Package(
    "p5",
    "1.11.13",
    "sha512-gfGo4AkyuNMs6Ko7UNFM9K2edqFRGyLrFaYUB+XXF127JVdEPu0BIaC5uDDNJpsRMOD9hJMUpsOH4HkfuNhvhA==",
    {"lib/p5.min.js": "p5.min.js", "license.txt": "p5-licence.txt"},
)


def package_files(package: Package, report: Report) -> list[Path]:
    """In the cache."""
    folder = cache_folder() / "npm" / f"{package.name}-{package.version}"
    paths = {f"package/{member}": folder / name for member, name in package.files.items()}
    if not all(path.is_file() for path in paths.values()):
        data = _checked(package, report)
        report(Progress(f"Unpacking {package.name}"))
        try:
            with tarfile.open(fileobj=io.BytesIO(data)) as archive:
                for member in archive:
                    if (path := paths.get(member.name)) and (file := archive.extractfile(member)):
                        with replacing(path) as scratch:
                            content = file.read()
                            scratch.write_bytes(gzip.compress(content, 6, mtime=0) if path.suffix == ".gz" else content)
        except OSError as error:
            fix = "Make room, or set FEWCAM_CACHE to another folder"
            raise ModelError(f"Cannot write {package.name} to the cache: {error}. {fix}.") from error
    return list(paths.values())


def registry() -> str:
    """The one that npm would use for this user: from the environment, or else from their `.npmrc`."""
    settings = {name.lower(): value for name, value in os.environ.items()}
    chosen = settings.get("npm_config_registry")
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        text = Path(settings.get("npm_config_userconfig") or Path.home() / ".npmrc").read_text("utf-8-sig")
        lines = re.findall(r"""^\s*registry\s*=\s*["']?([^\s"']+)""", text, re.MULTILINE)
        chosen = chosen or (os.path.expandvars(lines[-1]) if lines else None)
    return (chosen or PUBLIC_REGISTRY).rstrip("/")


def _checked(package: Package, report: Report) -> bytes:
    folder = os.environ.get("FEWCAM_WEIGHTS")
    if folder and (origin := Path(folder, package.archive).expanduser()).exists():
        try:
            data = origin.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {origin}, in FEWCAM_WEIGHTS: {error.strerror}.") from error
    else:
        origin, data = "The download", _download(package, report)
    if f"sha512-{base64.b64encode(hashlib.sha512(data).digest()).decode()}" != package.integrity:
        raise ModelError(f"{origin} is not its makers' {package.archive}: its SHA-512 differs. Get it again.")
    return data


def _download(package: Package, report: Report) -> bytes:
    url, data = f"{registry()}/{package.name}/-/{package.archive}", bytearray()
    report(Progress(title := f"Downloading {package.name}"))
    try:
        with httpx.stream("GET", url, timeout=30, follow_redirects=True) as response:
            for chunk in response.raise_for_status().iter_bytes():
                data += chunk
                report(Progress(title, len(data), int(response.headers.get("content-length", 0))))
                if len(data) > MAX_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        refused = isinstance(error, httpx.HTTPStatusError) and f"status {error.response.status_code}"
        cause, shown = refused or str(error).rstrip(".") or type(error).__name__, re.sub(r"//[^/]*@", "//", url)
        fix = f"Check the connection, or put {package.archive} in a folder and name it in FEWCAM_WEIGHTS"
        raise DownloadError(f"Could not download {shown} ({cause}). {fix}.") from None
    return bytes(data)
