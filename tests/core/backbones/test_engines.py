"""The quick ways to run a network, held against the plain one."""

import gc
import os
import subprocess
import sys
import weakref

import numpy as np
import onnx
import pytest
import torch
from PIL import Image

from fewcam.core.backbones.catalogue import parse_model
from fewcam.core.backbones.crops import crop_box
from fewcam.core.backbones.model import load_model, prepare
from fewcam.core.backbones.networks.int8 import rounded
from fewcam.core.backbones.networks.resnet12 import ResNet12
from fewcam.core.backbones.runtimes.autotune import fastest_engine
from fewcam.core.backbones.runtimes.cpu_runtime import MIN_BULK_CROPS, CpuRuntime, resized
from fewcam.core.backbones.runtimes.engines import INT8, OPENVINO, PLAIN
from fewcam.core.backbones.runtimes.torch_crops import cut_crops
from fewcam.core.backbones.runtimes.torch_runtime import TorchRuntime
from fewcam.core.backbones.weights.cache import int8_path
from fewcam.core.heads.fusion import Fusion
from fewcam.core.heads.geometry import unit
from fewcam.core.pictures.stills import read_picture
from helpers.data import photographs, reference_photographs, ten_products

DEFAULT = parse_model("default")


def cuts_of(files, crops=1):
    pictures = map(read_picture, files)
    return [(each, [crop_box(at, each.shape[1], each.shape[0]) for at in range(crops)]) for each in pictures]


def on_cpu(*engines):
    return CpuRuntime(DEFAULT, prepare(DEFAULT, onnx=True, tune=True), engines)


def test_the_folded_networks_give_the_features_of_their_makers_libraries():
    from fewcam.core.backbones.runtimes.baselines import EagerRuntime, stock_network

    fetched, cuts = prepare(DEFAULT, onnx=False), cuts_of(photographs("Lime")[:2], 2)
    theirs = EagerRuntime(list(map(stock_network, DEFAULT, fetched)), fetched, "cpu").embed(cuts)
    for engine in (PLAIN, OPENVINO):
        for ours, view in zip(on_cpu(engine, engine).embed(cuts), theirs, strict=True):
            np.testing.assert_allclose(ours, view, atol=2e-3)


ALL_AT_ONCE = """
import sys, threading, numpy
from concurrent.futures import ThreadPoolExecutor
from fewcam.core.backbones.catalogue import parse_model
from fewcam.core.backbones.runtimes.engines import Engine

runs = [Engine(sys.argv[1], "float32").load(*parse_model("fast"), 128, 1) for _ in range(4)]
start, pixels = threading.Barrier(4), numpy.zeros((1, 3, 128, 128), "float32")
sys.setswitchinterval(1e-6)
print(*ThreadPoolExecutor(4).map(lambda run: (start.wait(), run(pixels))[1].size, runs))
"""


@pytest.mark.usefixtures("fast_model")
@pytest.mark.parametrize("library", ["onnxruntime", "openvino"])
def test_a_new_process_can_run_its_first_crops_on_several_threads_at_once(library):
    done = subprocess.run([sys.executable, "-c", ALL_AT_ONCE, library], capture_output=True, text=True, timeout=60)
    assert done.stdout == "512 512 512 512\n", done.stderr


def test_shots_from_one_precision_and_queries_from_another_get_the_same_answers():
    cuts = cuts_of(file for product in ten_products() for file in reference_photographs(product))
    exact, quick = on_cpu(PLAIN, PLAIN).embed(cuts), on_cpu(INT8, INT8).embed(cuts)
    chance, membership = np.random.default_rng(0), np.eye(10, dtype=np.float32).repeat(5, axis=0)
    orders = chance.permuted(np.broadcast_to(np.arange(200).reshape(10, 20), (50, 10, 20)), axis=-1)
    taught, asked = orders[..., :5].reshape(50, -1), orders[..., 5:].reshape(50, -1)

    def best(shots, queries):
        """In fifty projects, on one crop, where the precisions differ most."""
        fitted = Fusion().fit(tuple(view[taught] for view in shots), membership)
        return fitted.scores(tuple(view[asked] for view in queries)).argmax(axis=-1)

    for ours, theirs in zip(quick, exact, strict=True):
        assert 0.98 < np.vecdot(unit(ours), unit(theirs)).mean() < 0.9999
    for shots, queries in ((quick, quick), (exact, quick), (quick, exact)):
        assert (best(shots, queries) == best(exact, exact)).mean() >= 0.98


def test_many_crops_at_once_get_the_features_that_each_gets_alone():
    runtime, [(picture, boxes)] = on_cpu(INT8, INT8), cuts_of(photographs("Lime")[:1], MIN_BULK_CROPS)
    alone = zip(*(runtime.embed([(picture, [box])]) for box in boxes), strict=True)
    for together, rows in zip(runtime.embed([(picture, boxes)]), alone, strict=True):
        assert np.vecdot(unit(together), unit(np.concatenate(rows))).min() > 0.999


def test_a_loaded_model_outlives_its_cache(tmp_path, monkeypatch):
    runtime, cuts = on_cpu(PLAIN, PLAIN), cuts_of(photographs("Lime")[:1], MIN_BULK_CROPS)
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path))
    assert [len(view) for view in runtime.embed(cuts)] == [MIN_BULK_CROPS] * 2


@pytest.mark.parametrize("shape", [(720, 720), (1280, 720), (4000, 3000), (2000, 90)])
def test_the_quick_way_to_shrink_a_large_crop_is_close_to_pillows(shape):
    picture = np.asarray(Image.open(photographs("Lime")[0]).resize(shape))
    quick, exact = (resized(picture, (0, 0, *shape), 140, quick=quick) for quick in (True, False))
    assert 0 < np.abs(quick - exact).mean() < 1.5


def test_the_int8_dinov2_has_its_attention_fused():
    prepare(DEFAULT, onnx=True, tune=True)
    kinds = [node.op_type for node in onnx.load(int8_path(DEFAULT[0])).graph.node]
    assert (kinds.count("MultiHeadAttention"), kinds.count("Softmax")) == (11, 1)


def test_no_pair_of_int8_weights_can_overflow_16_bits():
    weights = np.random.default_rng(0).normal(size=(64, 200)).astype(np.float32)
    integers, scales = rounded(weights)
    pairs = integers.astype(int).reshape(32, 2, -1)
    assert 255 * max(pairs.clip(min=0).sum(axis=1).max(), -pairs.clip(max=0).sum(axis=1).min()) < 2**15
    assert (np.abs(integers * scales - weights) <= 0.501 * scales).all()


@pytest.mark.parametrize(
    ("seconds", "cosine", "expected"),
    [
        ((48, 33, 45), 0.993, INT8),
        ((118, 118, 64), 0.993, OPENVINO),
        ((48, 46, 45), 0.993, PLAIN),
        ((48, 9, 48), 0.9, PLAIN),
    ],
)
def test_an_engine_wins_if_it_is_clearly_faster_and_faithful(seconds, cosine, expected):
    assert (
        fastest_engine(dict(zip((PLAIN, INT8, OPENVINO), seconds, strict=True)), {INT8: cosine, OPENVINO: 1})
        == expected
    )


@pytest.mark.usefixtures("default_model")
def test_autotuning_runs_once_and_float32_can_be_insisted_on():
    stages = []
    load_model("default", "cpu", lambda progress: stages.append(progress.text))
    assert stages == ["Loading the model"]
    assert load_model("default", "cpu", precision="float32").runtime.engines == (PLAIN, PLAIN)


@pytest.mark.parametrize("size", [32, 400])
def test_crops_cut_by_matrix_products_are_pillows(size):
    picture, boxes = read_picture(photographs("Lime")[0]).copy(), [(0, 0, 99, 99), (13, 40, 150, 121)]
    ours = cut_crops(torch.from_numpy(picture)[None], torch.tensor([boxes], dtype=torch.float32), size)
    theirs = [Image.fromarray(picture).crop(box).resize((size, size), Image.Resampling.BICUBIC) for box in boxes]
    difference = np.abs(ours.permute(0, 2, 3, 1).numpy() - np.stack(theirs))
    assert difference.max() <= 2
    assert difference.mean() < 0.01


@pytest.mark.parametrize(("gain", "precision"), [(1, "float16"), (1e6, "float32")])
def test_half_precision_is_kept_unless_a_network_overflows_it(tmp_path, gain, precision):
    torch.manual_seed(0)
    network = ResNet12([4, 4, 4, 8])
    network.layers[0].conv1.weight.data *= gain
    torch.save(network.state_dict(), tmp_path / "a.pt")
    backbones, cuts = parse_model(f"{tmp_path / 'a.pt'}@cifar-fs"), cuts_of(photographs("Lime")[:1], 2)
    half, full = (TorchRuntime(backbones, prepare(backbones, onnx=False), "cpu", p) for p in ("float16", "float32"))
    assert np.vecdot(unit(half.embed(cuts)[0]), unit(full.embed(cuts)[0])).min() > 0.999
    assert half.engines[0].precision == precision


def test_a_replaced_gpu_runtime_is_freed_without_waiting_for_the_collector():
    backbones = parse_model("easy")
    runtime = TorchRuntime(backbones, prepare(backbones, onnx=False), "cpu")
    runtime.embed(cuts_of(photographs("Lime")[:1]))
    gc.disable()
    try:
        left, runtime = weakref.ref(runtime), None
        assert left() is None
    finally:
        gc.enable()


def test_an_engine_that_crashes_while_autotuning_leaves_the_plain_one(default_model, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, fewcam.core.backbones.networks.int8 as int8\nint8.quantise = lambda model: os._exit(132)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))
    assert load_model("default", "cpu").runtime.engines[0] == PLAIN


def test_numpys_threads_leave_the_cores_to_the_networks_after_a_product():
    script = """if 1:
        import fewcam.app.cli.main
        import time, numpy
        numpy.ones((600, 600)) @ numpy.ones((600, 600))
        before = time.process_time()
        time.sleep(0.3)
        print(time.process_time() - before)
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS", "OMP"))}
    assert float(subprocess.check_output([sys.executable, "-c", script], env=environment)) < 0.03
