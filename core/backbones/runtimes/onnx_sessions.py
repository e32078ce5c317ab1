"""Starting ONNX Runtime."""

import os
from collections.abc import Callable
from typing import Any

from ...arrays import Features

Run = Callable[[Features], Features]
"""From one crop's pixels, (1, 3, size, size), to its features, (1, dim).

Never several at once: int8 scales all that it is given together, so a crop's features would depend on its neighbours.
"""


def import_onnxruntime() -> Any:
    """It reports its use to its makers unless it is told otherwise before it loads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Older builds for Windows do not read the variable.
    return onnxruntime


def session_options(threads: int) -> Any:
    options = import_onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_free_dimension_override_by_name("crops", 1)
    # Threads that spin answer sooner within a run. After it, they would take the cores from the preview.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def onnx_session(path: str | bytes, threads: int) -> Callable[[Features], list[Features]]:
    """On the CPU."""
    session = import_onnxruntime().InferenceSession(path, session_options(threads), providers=["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {"pixels": pixels})
