"""Choosing each backbone's engine by timing them on this computer, once."""

import contextlib
import json
import os
import platform
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ...arrays import Features
from ...files import replacing
from ...heads.geometry import unit
from ...progress import Progress, Report
from ..backbone import Backbone
from ..catalogue import MODELS
from ..weights.cache import int8_path, onnx_path
from .cpu_runtime import usable_cores
from .engines import INT8, OPENVINO, PLAIN, Engine, compiled_by_openvino, has_openvino
from .onnx_sessions import onnx_session

ROUNDS = 8
CALIBRATION_SEEDS = range(100, 116)
"""Of other patterns than those that the engines are judged on."""

VERSION = 2
"""Raised when a backbone gains an engine, so that computers tune again."""

MIN_COSINE = 0.985
"""An engine whose features stray further from float32's, on average, is not used."""
MIN_PATCH_COSINE = 0.97
"""Single patches of the flat test pattern stray further: 0.98 there goes with 0.995 on photographs."""

MIN_SPEEDUP = {PLAIN: 1.0, OPENVINO: 1.15, INT8: 1.15}
"""How much faster an engine must be than the plain one, so that chance decides nothing."""


def chosen_engine(backbone: Backbone) -> Engine | None:
    """None until it has been autotuned. ResNet12s always run in float32, to stay comparable with the papers."""
    if not backbone.from_hub:
        return PLAIN
    try:
        stored = json.loads(_result_path(backbone).read_bytes())
        engine = Engine(**stored["engine"])
        return (
            engine
            if stored["setup"] == computer_setup() and (engine != INT8 or int8_path(backbone).is_file())
            else None
        )
    except (OSError, ValueError, TypeError, KeyError):
        return None


def autotune(backbone: Backbone, size: int, report: Report) -> None:
    """Runs in the child process."""
    text = f"Finding the fastest way to run {backbone.title} (once only)"
    report(Progress(text))
    runs = {PLAIN: PLAIN.load(backbone, size, usable_cores())}
    if write_int8(backbone):
        runs[INT8] = INT8.load(backbone, size, usable_cores())
    if has_openvino() and not backbone.blocks:  # It would compile anew for each shape of picture.
        with contextlib.suppress(Exception):  # It may lack an operator that the network uses, or this processor.
            runs[OPENVINO] = compiled_by_openvino(str(onnx_path(backbone)), size, usable_cores())
    seconds = dict.fromkeys(runs, np.inf)
    features: dict[Engine, list[Features]] = {engine: [] for engine in runs}
    for seed in range(ROUNDS):
        report(Progress(text, seed, ROUNDS))
        pixels = pattern(size, seed)
        for engine, run in runs.items():
            started = time.perf_counter()
            features[engine].append(unit(run(pixels)))
            seconds[engine] = min(seconds[engine], time.perf_counter() - started)
    cosines = {engine: float(np.vecdot(features[engine], features[PLAIN]).mean()) for engine in runs}
    figures = {str(engine): {"ms": 1000 * seconds[engine], "cosine": cosines[engine]} for engine in runs}
    least = MIN_PATCH_COSINE if backbone.blocks else MIN_COSINE
    record_engine(backbone, fastest_engine(seconds, cosines, least), **figures)


def record_engine(backbone: Backbone, engine: Engine, **figures: object) -> None:
    with replacing(_result_path(backbone)) as scratch:
        scratch.write_text(json.dumps({"setup": computer_setup(), "engine": asdict(engine), **figures}))


def fastest_engine(seconds: dict[Engine, float], cosines: dict[Engine, float], least: float = MIN_COSINE) -> Engine:
    faithful = [engine for engine in seconds if engine == PLAIN or cosines[engine] >= least]
    return min(faithful, key=lambda engine: seconds[engine] * MIN_SPEEDUP[engine])


def write_int8(backbone: Backbone) -> bool:
    """Returns False for a network that has no int8 form. Only these two have had their accuracy measured."""
    if backbone.library != "dinov2" and backbone.repository != MODELS["fast"][0].repository:
        return False
    import onnx

    from ..networks.int8 import quantise
    from ..networks.int8_resnet import quantised_resnet, with_every_map

    model = onnx.load(onnx_path(backbone))
    if backbone.library == "dinov2":
        quantise(model, patches=bool(backbone.blocks))
    else:
        assert backbone.size
        run = onnx_session(with_every_map(model).SerializeToString(), usable_cores())
        maps = zip(*(run(pattern(backbone.size, seed)) for seed in CALIBRATION_SEEDS), strict=True)
        names = (node.output[0] for node in model.graph.node)
        model = quantised_resnet(model, dict(zip(names, map(np.concatenate, maps), strict=True)))
    with replacing(int8_path(backbone)) as scratch:
        onnx.save(model, scratch)
    return True


def pattern(size: int, seed: int) -> Features:
    """Overlapping discs of many sizes, whose edges and colours are distributed much as a photograph's are."""
    chance, (down, across) = np.random.default_rng(seed), np.indices((size, size)) / size
    pixels = np.full((size, size, 3), 128, np.float32)
    for radius in np.geomspace(0.6, 0.02, 40):
        x, y = chance.random(2)
        pixels[np.hypot(across - x, down - y) < radius] = chance.integers(30, 226) + chance.integers(-30, 30, 3)
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None])


def computer_setup() -> list[object]:
    """Changes when another engine might win. A school's home folders follow their users from computer to computer."""
    libraries = [version(name) for name in ["onnxruntime"] + ["openvino"] * has_openvino()]
    instructions = np.show_config("dicts")["SIMD Extensions"].get("found")
    return [platform.machine(), os.cpu_count(), instructions, libraries, VERSION]


def _result_path(backbone: Backbone) -> Path:
    return onnx_path(backbone).with_name("autotune.json")
