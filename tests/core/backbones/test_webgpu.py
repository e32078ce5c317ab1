"""WebGPU on Chromium's software driver, which takes seconds for what a GPU does in milliseconds."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fewcam.core import open_project
from fewcam.core.backbones.catalogue import parse_model
from fewcam.core.backbones.model import load_model, prepare
from fewcam.core.backbones.runtimes import gpu_trial, webgpu
from fewcam.core.backbones.runtimes.cpu_runtime import CpuRuntime
from fewcam.core.backbones.runtimes.engines import PLAIN, WEBGPU
from fewcam.core.backbones.runtimes.gpu_trial import Trial
from fewcam.core.backbones.weights.cache import onnx_path
from fewcam.core.errors import ModelError
from fewcam.core.pictures.stills import read_picture
from fewcam.core.tasks.catalogue import TASKS
from helpers.command import fewcam, json_lines
from helpers.data import need, photographs

DRIVERS = [Path(folder, "vk_swiftshader_icd.json") for folder in ("/usr/lib/chromium", "/opt/google/chrome")]

PLACE_AND_RUN = """
import json, sys, numpy as np
from PIL import Image
from fewcam.core.backbones.runtimes import onnx_sessions, webgpu
from fewcam.core.heads.geometry import unit

for path, side in json.loads(sys.argv[2]).items():
    options = onnx_sessions.session_options(1)
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    session, cosine = webgpu.gpu_session(path, options), None
    parts = session.get_provider_graph_assignment_info()
    if side:
        pixels = np.asarray(Image.open(sys.argv[1]).resize((side, side)), np.float32).transpose(2, 0, 1)[None].copy()
        ours, exact = session.run(None, {"pixels": pixels})[0], onnx_sessions.onnx_session(path, 1)(pixels)[0]
        cosine = float(np.vecdot(unit(ours), unit(exact)).min())
    on_cpu = [node.op_type for part in parts if part.ep_name.startswith("CPU") for node in part.get_nodes()]
    print(json.dumps({"on_cpu": on_cpu, "cosine": cosine}))
"""


@pytest.fixture
def driver(monkeypatch):
    found = [path for path in DRIVERS if path.is_file()]
    need(found, "Chromium's SwiftShader driver")
    monkeypatch.setenv(webgpu.SOFTWARE_ADAPTER, "1")
    monkeypatch.setenv("VK_DRIVER_FILES", str(found[0]))
    return found[0]


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))


def test_the_networks_of_every_task_run_whole_on_the_gpu_and_agree_with_the_cpu(driver):
    dinov2, resnet = parse_model("default")
    grids = sorted({task.patches for task in TASKS.values() if task.patches}, key=lambda backbone: -backbone.blocks)
    prepare([dinov2, resnet, *grids], onnx=True)
    # The deepest patch network has every operator of the other transformers, and takes a small picture.
    sides = {resnet: resnet.size, dinov2: None} | dict.fromkeys(grids) | {grids[0]: 42}
    asked = json.dumps({str(onnx_path(backbone)): side for backbone, side in sides.items()})

    printed = subprocess.check_output([sys.executable, "-c", PLACE_AND_RUN, photographs("Lime")[0], asked], text=True)

    for (backbone, side), seen in zip(sides.items(), json_lines(printed), strict=True):
        # A patch network takes any size, and ONNX Runtime always works out those few whole numbers on the CPU.
        assert set(seen["on_cpu"]) <= ({"Concat", "Gather"} if backbone.blocks else set())
        assert len(seen["on_cpu"]) <= 6
        assert not side or seen["cosine"] > 0.9999


def test_a_project_answers_on_the_gpu_as_on_the_cpu_and_a_slower_gpu_is_not_chosen(driver, own_cache, tmp_path):
    project, query = tmp_path / "fruit.fewcam", photographs("Lime")[1]
    for name in ("Lime", "Vine-Tomato"):
        open_project(project, model="easy", crops=1, device="cpu").teach(name, photographs(name)[0])

    on_gpu, on_cpu = (fewcam("predict", project, query, "--json", "--device", name) for name in ("gpu", "cpu"))

    assert "on the GPU" in on_gpu.stderr and "CPU is used" not in on_gpu.stderr
    assert json.loads(on_gpu.stdout)["scores"] == pytest.approx(json.loads(on_cpu.stdout)["scores"], abs=2e-3)
    assert all(gpu_trial.remembered_trial(backbone).agrees for backbone in parse_model("easy"))
    assert load_model("easy").processors == "cpu"


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_driver_that_fails_costs_one_try(driver, own_cache, tmp_path, monkeypatch, fault):
    broken = tmp_path / driver.name
    if fault == "hang":
        os.mkfifo(broken)
        monkeypatch.setattr(gpu_trial, "HANG_SECONDS", 0.3)
    else:  # A library that is cut short stops the process that loads it.
        shutil.copy(driver, broken)
        (tmp_path / "libvk_swiftshader.so").write_bytes(driver.with_name("libvk_swiftshader.so").read_bytes()[:100_000])
    monkeypatch.setenv("VK_DRIVER_FILES", str(broken))
    first, second = [], []

    model = load_model("easy", report=first.append)

    assert model.processors == "cpu"
    assert "driver failed" in model.device.advice
    assert len({each.text for each in first if "on the GPU" in each.text}) == 1
    assert load_model("easy", report=second.append).device.advice is None
    assert "driver failed" in load_model("easy", "gpu", second.append).device.advice
    assert not [each for each in second if "on the GPU" in each.text]


def test_a_gpu_that_is_lost_leaves_the_work_to_the_cpu(monkeypatch, caplog):
    def lost(pixels):
        raise RuntimeError("Device is lost")

    monkeypatch.setattr(webgpu, "gpu_run", lambda path: lost)
    backbones, cuts = parse_model("easy")[:1], [(read_picture(photographs("Lime")[0]), [(0, 0, 64, 64)])]
    exact, runtime = (CpuRuntime(backbones, prepare(backbones, onnx=True), [engine]) for engine in (PLAIN, WEBGPU))
    assert runtime.engines == (WEBGPU,)

    assert np.array_equal(runtime.embed(cuts), exact.embed(cuts))
    assert runtime.engines == (PLAIN,)
    assert "Device is lost" in caplog.text


def test_a_gpu_wins_only_if_it_is_clearly_faster_and_agrees():
    trials = [Trial(1.0, 5, 10), Trial(1.0, 9.5, 10), Trial(0.9, 5, 10), Trial()]
    assert [trial.wins for trial in trials] == [True, False, False, False]


def test_asking_for_a_gpu_that_is_not_there_is_an_error(own_cache):
    with pytest.raises(ModelError, match="The device gpu is not available"):
        load_model("easy", "gpu")
