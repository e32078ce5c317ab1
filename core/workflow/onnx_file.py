"""One ONNX file that goes from a picture to its answer."""

import json
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper

from ..arrays import Features
from ..backbones.model import Model, prepare
from ..backbones.weights.cache import onnx_path
from ..errors import ModelError, ProjectError, UsageError
from ..files import replacing
from ..onnx_graph import Graph, Value
from ..progress import Progress, Report
from ..tasks.interface import FittedTask
from ..tasks.onnx import Network, Networks
from ..tasks.task import Task

MAX_BYTES = 2 * 10**9
"""The format's own limit for one file."""


def export_onnx(task: Task, model: Model, fitted: FittedTask, path: Path, report: Report) -> list[str]:
    """With the networks in float32, whatever they run in here. A head must be `for_onnx`. Returns the labels."""
    if not task.onnx:
        raise UsageError(f"A project whose task is {task} cannot be exported as ONNX. Export its pictures.")
    sizes, graph = [each.size for each in prepare(model.backbones, onnx=True, report=report)], Graph()
    files = list(map(onnx_path, model.backbones))
    _check_size(sum(file.stat().st_size for file in files), model)

    def network(file: Path, base_mean: Features) -> Network:
        return lambda crops: graph.call(onnx.load(file), crops) - base_mean

    backbones = list(zip(sizes, map(network, files, model.base_means), strict=True))
    if patches := model.patches:
        prepare([patches.backbone], onnx=True, report=report)
        patches = partial(graph.call, onnx.load(onnx_path(patches.backbone)))
    report(Progress("Writing the ONNX file"))
    if not (exported := task.onnx(fitted, Networks(Value(graph, "image"), backbones, patches))):
        raise ProjectError("The project has no shot that it can answer from, so there is nothing to export.")
    _check_size(sum(tensor.ByteSize() for tensor in graph.constants), model)
    for value, name in zip(exported.values, exported.outputs, strict=True):
        graph.name(value, name)

    whole = _as_model(graph, exported.outputs)
    metadata = {"labels": list(exported.classes), **exported.metadata, "numbers": list(exported.classes.values())}
    helper.set_model_props(whole, {key: json.dumps(value) for key, value in metadata.items()})
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(whole.SerializeToString())
    except OSError as error:
        raise ProjectError(f"Cannot write {path}: {error.strerror}.") from error
    return metadata["labels"]


def _check_size(size: int, model: Model) -> None:
    if size > MAX_BYTES:
        raise ModelError(f"An ONNX file holds 2 GB at most, and the model {model.name} needs more. Choose another.")


def _as_model(graph: Graph, outputs: Mapping[str, tuple[int, Any]]) -> onnx.ModelProto:
    image = helper.make_tensor_value_info("image", TensorProto.UINT8, ["height", "width", 3])
    declared = [helper.make_tensor_value_info(name, *form) for name, form in outputs.items()]
    return helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "fewcam", [image], declared, graph.constants),
        opset_imports=[helper.make_opsetid(domain, number) for domain, number in graph.opsets.items()],
        producer_name="fewcam",
        producer_version=version("fewcam"),
    )
