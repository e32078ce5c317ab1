"""The child process that downloads, exports and looks for a GPU. `child` starts it."""

import json
import os
import signal
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...errors import DownloadError, FewcamError
from ...libraries import require_pytorch
from ...progress import Progress, Report
from ..backbone import Backbone
from ..runtimes.autotune import autotune, chosen_engine
from ..runtimes.gpu_trial import run_trial
from . import cache, packed

HEARTBEAT_SECONDS = 0.1


def prepare(report: Report, backbones: list[dict[str, Any]], onnx: bool, tune: bool) -> None:
    for backbone in (Backbone(**fields) for fields in backbones):
        converted = cache.onnx_path(backbone)
        with FileLock(converted.with_name("lock")):  # A second fewcam waits, and then finds the work done.
            if not onnx:
                _fetched(backbone, report)
            elif not (converted.is_file() and cache.read_fetched(backbone)):
                _convert(backbone, report)
            if tune and not chosen_engine(backbone) and (fetched := cache.read_fetched(backbone)):
                autotune(backbone, fetched.size, report)


def _fetched(backbone: Backbone, report: Report) -> cache.Fetched:
    fetched = cache.read_fetched(backbone)
    if fetched is None or not Path(fetched.weights).is_file():
        if bundled := packed.packed_record(backbone):
            fetched = bundled
        else:
            from .download import fetch

            fetched = fetch(backbone, report, fetched.revision if fetched else backbone.revision)
        cache.write_fetched(backbone, fetched)
    return fetched


def _convert(backbone: Backbone, report: Report) -> None:
    if backbone.needs_pytorch:
        require_pytorch(f"Preparing {backbone.title}")
    fetched = _fetched(backbone, report)
    report(Progress(f"Converting {backbone.title} for this computer (once only)"))
    if backbone.needs_pytorch:
        from ..networks.torch_networks import export_onnx as write_onnx
    else:
        from ..networks.onnx_networks import write_onnx

    write_onnx(backbone, fetched, cache.onnx_path(backbone))


def probe(report: Report) -> dict[str, Any]:
    import torch

    def works(device: str) -> bool:
        # `is_available` is also true of a card that this build has no kernels for.
        try:
            return torch.ones(2, device=device).sum().item() == 2
        except Exception:
            return False

    return {"cuda": works("cuda"), "mps": works("mps"), "cuda_build": bool(torch.version.cuda or torch.version.hip)}


def try_gpu(report: Report, backbone: dict[str, Any], size: int) -> dict[str, Any]:
    return asdict(run_trial(Backbone(**backbone), size))


class Channel:
    """The pipe to the parent. Its steady beat lets the parent cancel, and shows when the parent has died."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # Whatever the libraries print must stay out of the pipe.
        self._lock = threading.Lock()
        self._progress: dict[str, Any] | None = None
        threading.Thread(target=self._beat, daemon=True).start()

    def report(self, progress: Progress) -> None:
        self._progress = asdict(progress)

    def send(self, **message: Any) -> None:
        with self._lock:
            print(json.dumps(message), file=self._pipe, flush=True)

    def _beat(self) -> None:
        try:
            while True:
                self.send(progress=self._progress)
                time.sleep(HEARTBEAT_SECONDS)
        except OSError:
            os._exit(1)


def main(job: str, arguments: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwinding removes half-written files.
    channel, work = Channel(), {"prepare": prepare, "probe": probe, "try_gpu": try_gpu}[job]
    try:
        channel.send(result=work(channel.report, **json.loads(arguments)))
    except FewcamError as error:
        channel.send(error=str(error), download=isinstance(error, DownloadError))
    except OSError as error:
        channel.send(
            error=f"Cannot write the model's cache: {error}. Make room, or set FEWCAM_CACHE to another folder."
        )
    os._exit(0)  # An orderly exit takes PyTorch a second, with nothing left to save.


if __name__ == "__main__":
    main(*sys.argv[1:])
