"""A project as the ONNX graphs of a web page.

The page cuts the crops itself, so that a live picture costs one crop a frame, and averages their features. So the
networks, from one crop to its features, are apart from the head, from features to the answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

from ..backbones.model import Model, prepare
from ..backbones.networks.dequantised import dequantised
from ..backbones.runtimes.autotune import write_int8
from ..backbones.runtimes.onnx_sessions import import_onnxruntime, session_options
from ..backbones.weights.cache import int8_path, onnx_path
from ..errors import ModelError, ProjectError
from ..onnx_graph import Graph, Value
from ..progress import Progress, Report
from ..tasks.interface import FittedTask
from ..tasks.onnx import Exported, Networks
from ..tasks.task import Task

MAX_BYTES = 5 * 10**8
"""Of weights. A browser gives a page 4 GB at most, and loading them makes several copies."""

Declared = Mapping[str, tuple[int, Any]]
"""The type and the shape of each input, or each output."""


@dataclass(frozen=True)
class WebGraphs:
    files: Mapping[str, bytes]
    """`cpu` and `gpu` lack their `weights`. Protocol buffers merge when they are joined, so either with those after it
    is a whole model, and the weights are stored once."""
    sizes: Sequence[int]
    """Of each network's input."""
    trial: Sequence[Sequence[float]]
    """What `gpu` makes of `trial_pixels`, so that the page can tell a graphics driver that computes wrongly."""
    exported: Exported


def web_graphs(task: Task, model: Model, fitted: FittedTask, report: Report) -> WebGraphs:
    sizes = [each.size for each in prepare(model.backbones, onnx=True, report=report)]
    report(Progress("Writing the networks"))
    graph = _networks(model)
    given = {f"pixels{at}": (TensorProto.FLOAT, [1, 3, size, size]) for at, size in enumerate(sizes)}
    features = {f"features{at}": (TensorProto.FLOAT, [None, None]) for at in range(len(sizes))}
    weights = onnx.ModelProto(graph=onnx.GraphProto(initializer=graph.constants))
    floats = dequantised(graph)
    files = {
        "weights": weights.SerializeToString(),
        "cpu": _serialised(graph.nodes, [], given, features, graph.opsets),
        "gpu": _serialised(floats.nodes, floats.constants[len(graph.constants) :], given, features, graph.opsets),
    }

    report(Progress("Writing the head"))
    head = Graph()
    views = [(size, lambda _, name=name: Value(head, name)) for size, name in zip(sizes, features, strict=True)]
    if not (task.web and (exported := task.web(fitted, Networks(Value(head, "image"), views, None)))):
        raise ProjectError("The project has no shot that it can answer from, so there is nothing to export.")
    for value, name in zip(exported.values, exported.outputs, strict=True):
        head.name(value, name)
    files["head"] = _serialised(head.nodes, head.constants, features, exported.outputs, {"": graph.opsets[""]})
    return WebGraphs(files, sizes, _trial(files["gpu"] + files["weights"], sizes), exported)


def trial_pixels(size: int) -> np.ndarray:
    """Ramps with sharp edges, which the page can make too."""
    return (np.arange(3 * size * size) * 7 % 251).astype(np.float32).reshape(1, 3, size, size)


def _networks(model: Model) -> Graph:
    """In int8 where a network has that form, which is also what `predict` runs on most processors."""
    try:
        files = [
            int8_path(each) if int8_path(each).is_file() or write_int8(each) else onnx_path(each)
            for each in model.backbones
        ]
        if sum(file.stat().st_size for file in files) > MAX_BYTES:
            raise ModelError(f"The model {model.name} is too large for a browser. Use --model default.")
        networks = list(map(onnx.load, files))
    except OSError as error:
        raise ModelError(f"Cannot use the model's cache: {error}.") from error
    graph = Graph()
    for at, (network, mean) in enumerate(zip(networks, model.base_means, strict=True)):
        graph.name(graph.call(network, Value(graph, f"pixels{at}")) - mean, f"features{at}")
    for part in (*graph.nodes, *graph.constants):  # PyTorch notes down the paths of this computer's source files.
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    return graph


def _serialised(
    nodes: Sequence[onnx.NodeProto],
    constants: Sequence[onnx.TensorProto],
    inputs: Declared,
    outputs: Declared,
    opsets: Mapping[str, int],
) -> bytes:
    """With only what the outputs depend on."""
    needed, kept = set(outputs), []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    given, made = ([helper.make_tensor_value_info(name, *each[name]) for name in each] for each in (inputs, outputs))
    graph = helper.make_graph(kept[::-1], "fewcam", given, made, [each for each in constants if each.name in needed])
    imports = [helper.make_opsetid(domain, number) for domain, number in opsets.items()]
    version = helper.find_min_ir_version_for(imports, ignore_unknown=True)
    return helper.make_model(graph, opset_imports=imports, ir_version=version).SerializeToString()


def _trial(model: bytes, sizes: Sequence[int]) -> list[list[float]]:
    options = session_options(1)
    options.add_session_config_entry("session.disable_quant_qdq", "1")  # As on the page.
    session = import_onnxruntime().InferenceSession(model, options, providers=["CPUExecutionProvider"])
    views = session.run(None, {f"pixels{at}": trial_pixels(size) for at, size in enumerate(sizes)})
    return [view[0].astype(float).round(3).tolist() for view in views]
