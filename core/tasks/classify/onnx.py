"""A classifier in ONNX."""

from typing import Any

from onnx import TensorProto

from ...backbones.onnx_crops import batch, cropped
from ...classifier.familiarity import Familiarity
from ..onnx import Exported, Networks
from .learner import FittedClassifyTask


def exported(fitted: FittedClassifyTask, networks: Networks) -> Exported | None:
    support = fitted.classifier.support
    if not support.names:
        return None
    assert isinstance(support.familiarity, Familiarity), "the model hands is not exported"
    cuts = cropped(networks.image, fitted.extractor.crops)
    batches = {size: batch(cuts, size) for size in dict(networks.backbones)}
    views = [run(batches[size]).op("ReduceMean", [0]) for size, run in networks.backbones]
    head: Any = fitted.classifier.fitted
    backgrounds = [name for name in support.names if name in support.backgrounds]
    return Exported(
        {"scores": (TensorProto.FLOAT, [len(support.names)]), "familiarity": (TensorProto.FLOAT, [])},
        [head.in_onnx(views).op("Squeeze", [0]), support.familiarity.in_onnx(views)],
        {name: support.numbers[name] for name in support.names},
        {"threshold": fitted.classifier.strictness, "backgrounds": backgrounds},
    )
