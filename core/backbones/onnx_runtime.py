"""The CPU runtime."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from PIL import Image

from ..arrays import Views
from ..errors import ModelError
from .backbone import Backbone
from .cache import Fetched, onnx_path
from .crops import Cuts

_BATCH = 8
"""Larger batches are no faster on a CPU, and ONNX Runtime never gives their memory back."""


class OnnxRuntime:
    def __init__(self, backbones: Sequence[Backbone], fetched: Sequence[Fetched], threads: int = 0) -> None:
        """`threads` of 0 means one for each core."""
        onnxruntime.disable_telemetry_events()
        self._sessions = [_session(backbone, threads) for backbone in backbones]
        self._sizes = [entry.size for entry in fetched]

    def embed(self, cuts: Cuts) -> Views:
        images = [(Image.fromarray(picture), boxes) for picture, boxes in cuts]
        parts = [image.crop(box) for image, boxes in images for box in boxes]
        views = []
        for session, size in zip(self._sessions, self._sizes, strict=True):
            crops = np.stack([np.asarray(part.resize((size, size), Image.Resampling.BICUBIC)) for part in parts])
            pixels = np.ascontiguousarray(crops.transpose(0, 3, 1, 2), dtype=np.float32)
            batches = [session.run(None, {"pixels": pixels[at : at + _BATCH]}) for at in range(0, len(parts), _BATCH)]
            views.append(np.concatenate([np.asarray(outputs[0]) for outputs in batches]))
        return tuple(views)


def _session(backbone: Backbone, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Idle threads that spin take the cores from the next backbone and from the preview.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = onnx_path(backbone)
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base of their own.
        path.unlink(missing_ok=True)
        cause = str(error).strip().rpartition(":")[2].strip(" .")
        raise ModelError(f"The cached {backbone.title} would not load ({cause}). Try again to rebuild it.") from error
