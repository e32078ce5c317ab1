"""ONNX Runtime's WebGPU provider, which reaches any GPU through Direct3D, Metal or Vulkan."""

import functools
import logging
import os
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from ...arrays import Features
from .onnx_sessions import Run, import_onnxruntime, session_options

SOFTWARE_ADAPTER = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"

_LINUX_DRIVER_FILES = ("/dev/dri", "/dev/nvidiactl")

_one_at_a_time = threading.Lock()
"""Every session shares one queue of commands, which takes no lock of its own."""


def in_software() -> bool:
    return os.environ.get(SOFTWARE_ADAPTER) == "1"


def may_have_gpu() -> bool:
    """Without loading any driver."""
    sign = sys.platform != "linux" or in_software() or any(map(os.path.exists, _LINUX_DRIVER_FILES))
    return sign and find_spec("onnxruntime_ep_webgpu") is not None


@functools.cache
def adapters() -> list[Any]:
    import onnxruntime_ep_webgpu as provider

    onnxruntime = import_onnxruntime()
    onnxruntime.register_execution_provider_library("webgpu", provider.get_library_path())
    return [device for device in onnxruntime.get_ep_devices() if device.ep_name == provider.get_ep_name()]


def gpu_session(path: str, options: Any = None) -> Any:
    options = options or session_options(1)
    with _one_at_a_time:
        options.add_provider_for_devices(adapters()[:1], {})  # The provider itself picks the fastest of several.
        # With its fallback, ONNX Runtime would take the CPU and say nothing.
        return import_onnxruntime().InferenceSession(path, options, enable_fallback=False)


def gpu_run(path: str) -> Run:
    session = gpu_session(path)

    def run(pixels: Features) -> Features:
        with _one_at_a_time:
            return session.run(None, {"pixels": pixels})[0]

    return run


class GpuOrCpu:
    """A GPU can go at any time, as when its driver is updated. The CPU then carries on."""

    def __init__(self, path: str, on_cpu: Callable[[], Run]) -> None:
        self._on_cpu, self.lost = functools.cache(on_cpu), False
        try:
            self._on_gpu = gpu_run(path)
        except Exception as error:  # ONNX Runtime's errors share no base of their own.
            self._lose(error)

    def __call__(self, pixels: Features) -> Features:
        if not self.lost:
            try:
                return self._on_gpu(pixels)
            except Exception as error:
                self._lose(error)
        return self._on_cpu()(pixels)

    def _lose(self, error: Exception) -> None:
        self.lost = True
        logging.getLogger("fewcam").warning("The GPU stopped working, so the CPU is used: %s", error)
