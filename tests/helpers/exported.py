"""Running an exported file as its user would, with onnxruntime and Pillow."""

import numpy as np
from PIL import Image

from fewcam.core.backbones.runtimes.onnx_sessions import import_onnxruntime


def session_of(path):
    return import_onnxruntime().InferenceSession(str(path), providers=["CPUExecutionProvider"])


def exported_answers(path, files):
    """The scores and the familiarity of each picture."""
    session = session_of(path)
    return [session.run(["scores", "familiarity"], {"image": np.asarray(Image.open(f).convert("RGB"))}) for f in files]
