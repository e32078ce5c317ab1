"""The ways to run one converted network."""

import os
import threading
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from ...arrays import Features
from ...errors import ModelError
from ..backbone import Backbone
from ..weights.cache import int8_path, onnx_path
from .onnx_sessions import Run, onnx_session
from .webgpu import GpuOrCpu


@dataclass(frozen=True)
class Engine:
    library: str
    precision: str

    def __str__(self) -> str:
        return f"{self.library} {self.precision}"

    def load(self, backbone: Backbone, size: int, threads: int) -> Run:
        path = int8_path(backbone) if self.precision == "int8" else onnx_path(backbone)
        if self == WEBGPU:
            return GpuOrCpu(str(path), lambda: PLAIN.load(backbone, size, threads))
        try:
            if self.library == "openvino":
                return compiled_by_openvino(str(path), size, threads)
            return _session(str(path), threads)
        except Exception as error:  # Neither library's errors share a base of their own.
            path.unlink(missing_ok=True)
            cause = str(error).strip().rpartition(":")[2].strip(" .\n")
            raise ModelError(
                f"The cached {backbone.title} would not load ({cause}). Try again to rebuild it."
            ) from error


PLAIN, INT8, OPENVINO = Engine("onnxruntime", "float32"), Engine("onnxruntime", "int8"), Engine("openvino", "float32")
WEBGPU = Engine("webgpu", "float32")

_first_use = threading.Lock()


def has_openvino() -> bool:
    return find_spec("openvino") is not None


def import_openvino() -> Any:
    """It reports its use to its makers unless it is told otherwise before it loads."""
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    return openvino


def compiled_by_openvino(network: Any, size: int, threads: int = 0) -> Run:
    """`network` is a file's path or OpenVINO's own model."""
    core = import_openvino().Core()
    model = core.read_model(network) if isinstance(network, str) else network
    model.reshape([1, 3, size, size])
    # Left to itself it takes bfloat16 or float16 on processors that have them.
    options = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
    compiled, local = core.compile_model(model, "CPU", options), threading.local()

    def run(pixels: Features) -> Features:
        local.request = getattr(local, "request", None) or compiled.create_infer_request()
        return local.request.infer([pixels])[0]

    # OpenVINO's binding to NumPy sets itself up at its first use, and deadlocks if two threads get there together.
    with _first_use:
        run(np.zeros((1, 3, size, size), np.float32))
    return run


def _session(path: str, threads: int) -> Run:
    run = onnx_session(path, threads)
    return lambda pixels: np.asarray(run(pixels)[0])
