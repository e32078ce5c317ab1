"""One ONNX file that goes from a picture to its scores."""

import json
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from ...backbones.model import Model, prepare
from ...backbones.networks.onnx_graph import Graph, Value
from ...backbones.weights.cache import onnx_path
from ...errors import ModelError, ProjectError, UsageError
from ...files import replacing
from ...heads.fusion import Fusion
from ...heads.interface import Head
from ...heads.ncm import NCM
from ...heads.soft_kmeans import SoftKMeans
from ...progress import Progress, Report
from ...tasks.classify.familiarity import Familiarity
from ...tasks.classify.task import FittedClassifyTask
from . import onnx_crops, onnx_heads

MAX_BYTES = 2 * 10**9
"""The format's own limit for one file."""


def exportable(head: Head) -> tuple[Head, str | None]:
    """The head that a file can hold in this one's place, and what the user should hear of it."""
    if isinstance(head, SoftKMeans):
        return NCM(), "Soft K-means learns from recent frames, which a file cannot. It holds NCM, where that starts."
    if isinstance(head, Fusion) and head.transductive:
        return replace(
            head, subspace_on="support"
        ), "A file classifies each picture alone, so it has subspace_on=support."
    if not isinstance(head, NCM | Fusion):
        raise UsageError(f"The head {head.name} is Python code, which ONNX cannot hold. Use --head fusion or ncm.")
    return head, None


def export_onnx(model: Model, fitted: FittedClassifyTask, path: Path, report: Report) -> None:
    """With the networks in float32, whatever they run in here. The head must be `exportable`."""
    classifier, support = fitted.classifier, fitted.classifier.support
    assert classifier.fitted is not None and isinstance(support.familiarity, Familiarity), "shots, and no hands"
    sizes = [each.size for each in prepare(model.backbones, onnx=True, report=report)]
    files = list(map(onnx_path, model.backbones))
    if sum(file.stat().st_size for file in files) + support.familiarity.basis.nbytes > MAX_BYTES:
        raise ModelError(f"An ONNX file holds 2 GB at most, and the model {model.name} needs more. Choose another.")
    report(Progress("Writing the ONNX file"))

    graph = Graph()
    cuts = onnx_crops.cropped(Value(graph, "image"), fitted.extractor.crops, model.crop_layout)
    batches = {size: onnx_crops.batch(cuts, size) for size in dict.fromkeys(sizes)}
    views = [
        graph.call(onnx.load(file), batches[size]).op("ReduceMean", [0]) - base_mean
        for file, size, base_mean in zip(files, sizes, model.base_means, strict=True)
    ]
    graph.name(onnx_heads.scores(classifier.fitted, views).op("Squeeze", [0]), "scores")
    graph.name(onnx_heads.familiarity(support.familiarity, views), "familiarity")

    whole = _as_model(graph, len(support.names))
    metadata = {
        "labels": list(support.names),
        "threshold": classifier.strictness,
        "backgrounds": [name for name in support.names if name in support.backgrounds],
        "numbers": [support.numbers[name] for name in support.names],
    }
    helper.set_model_props(whole, {key: json.dumps(value) for key, value in metadata.items()})
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(whole.SerializeToString())
    except OSError as error:
        raise ProjectError(f"Cannot write {path}: {error.strerror}.") from error


def _as_model(graph: Graph, classes: int) -> onnx.ModelProto:
    image = helper.make_tensor_value_info("image", TensorProto.UINT8, ["height", "width", 3])
    shapes = {"scores": [classes], "familiarity": []}
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]
    return helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "fewcam", [image], outputs, graph.constants),
        opset_imports=[helper.make_opsetid(domain, number) for domain, number in graph.opsets.items()],
        producer_name="fewcam",
        producer_version=version("fewcam"),
    )
