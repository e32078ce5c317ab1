"""One ONNX file that goes from a picture to its answer."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import onnx
from onnx import TensorProto, helper

from ...arrays import Features
from ...backbones.model import Model, prepare
from ...backbones.weights.cache import onnx_path
from ...classifier.familiarity import Familiarity
from ...errors import ModelError, ProjectError
from ...files import replacing
from ...heads.fusion import FittedFusion
from ...onnx_graph import Graph, Value
from ...progress import Progress, Report
from ...tasks.classify.task import FittedClassifyTask
from ...tasks.detect.detector import Detector
from ...tasks.inspect.inspector import Inspector
from ...tasks.interface import FittedTask
from ..contents import VERDICTS
from . import onnx_crops, onnx_detector, onnx_inspector
from .onnx_detector import Network

MAX_BYTES = 2 * 10**9
"""The format's own limit for one file."""


def export_onnx(model: Model, fitted: FittedTask, path: Path, report: Report) -> list[str]:
    """With the networks in float32, whatever they run in here. A head must be `exportable`. Returns the labels."""
    sizes = [each.size for each in prepare(model.backbones, onnx=True, report=report)]
    files = list(map(onnx_path, model.backbones))
    if sum(file.stat().st_size for file in files) + _basis_bytes(fitted) > MAX_BYTES:
        raise ModelError(f"An ONNX file holds 2 GB at most, and the model {model.name} needs more. Choose another.")
    graph = Graph()
    image = Value(graph, "image")

    def network(file: Path, base_mean: Features) -> Network:
        return lambda crops: graph.call(onnx.load(file), crops) - base_mean

    networks = list(zip(sizes, map(network, files, model.base_means), strict=True))
    report(Progress("Writing the ONNX file"))
    if isinstance(fitted, Detector) and fitted.classes:
        outputs, values = (
            onnx_detector.OUTPUTS,
            onnx_detector.detect(image, fitted, _patches(graph, model, report), networks),
        )
        metadata = {
            "labels": list(fitted.classes),
            "threshold": fitted.strictness,
            "numbers": list(fitted.classes.values()),
        }
    elif isinstance(fitted, Inspector) and fitted.bank:
        outputs, values = onnx_inspector.OUTPUTS, onnx_inspector.inspect(image, fitted, _patches(graph, model, report))
        metadata = {"labels": list(VERDICTS.values()), "threshold": 1.0, "numbers": list(VERDICTS)}
    elif isinstance(fitted, FittedClassifyTask) and (support := fitted.classifier.support).names:
        outputs = {"scores": (TensorProto.FLOAT, [len(support.names)]), "familiarity": (TensorProto.FLOAT, [])}
        values = _classify(image, fitted, networks)
        metadata = {
            "labels": list(support.names),
            "threshold": fitted.classifier.strictness,
            "backgrounds": [name for name in support.names if name in support.backgrounds],
            "numbers": [support.numbers[name] for name in support.names],
        }
    else:
        raise ProjectError("The project has no shot that it can answer from, so there is nothing to export.")
    for value, name in zip(values, outputs, strict=True):
        graph.name(value, name)

    whole = _as_model(graph, outputs)
    helper.set_model_props(whole, {key: json.dumps(value) for key, value in metadata.items()})
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(whole.SerializeToString())
    except OSError as error:
        raise ProjectError(f"Cannot write {path}: {error.strerror}.") from error
    return metadata["labels"]


def _basis_bytes(fitted: FittedTask) -> int:
    if not (isinstance(fitted, FittedClassifyTask) and (support := fitted.classifier.support).names):
        return 0
    return support.familiarity.basis.nbytes if isinstance(support.familiarity, Familiarity) else 0


def _patches(graph: Graph, model: Model, report: Report) -> Network:
    assert model.patches
    prepare([model.patches.backbone], onnx=True, report=report)
    return partial(graph.call, onnx.load(onnx_path(model.patches.backbone)))


def _classify(image: Value, fitted: FittedClassifyTask, networks: Sequence[tuple[int, Network]]) -> list[Value]:
    head, familiarity = fitted.classifier.fitted, fitted.classifier.support.familiarity
    assert head is not None and isinstance(familiarity, Familiarity), "shots, and no hands"
    cuts = onnx_crops.cropped(image, fitted.extractor.crops)
    batches = {size: onnx_crops.batch(cuts, size) for size in dict(networks)}
    views = [run(batches[size]).op("ReduceMean", [0]) for size, run in networks]
    return [cast(FittedFusion, head).in_onnx(views).op("Squeeze", [0]), familiarity.in_onnx(views)]


def _as_model(graph: Graph, outputs: Mapping[str, tuple[int, Any]]) -> onnx.ModelProto:
    image = helper.make_tensor_value_info("image", TensorProto.UINT8, ["height", "width", 3])
    declared = [helper.make_tensor_value_info(name, *form) for name, form in outputs.items()]
    return helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "fewcam", [image], declared, graph.constants),
        opset_imports=[helper.make_opsetid(domain, number) for domain, number in graph.opsets.items()],
        producer_name="fewcam",
        producer_version=version("fewcam"),
    )
