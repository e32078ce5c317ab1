import os
import sys

import pytest

from fewcam.core.backbones.runtimes.devices import Hardware, choose_device
from fewcam.core.errors import ModelError
from fewcam.core.progress import silent


@pytest.fixture(autouse=True)
def no_gpu_and_no_memory_of_one(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWCAM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may have MPS, and run no shell script")
def test_a_card_that_pytorch_cannot_use_is_named_with_the_cure(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho NVIDIA GeForce RTX 3060\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    device = choose_device("auto", silent)

    assert device.name == "cpu"
    assert "RTX 3060" in device.advice
    assert "pytorch.org/get-started" in device.advice
    searches = []
    assert choose_device("auto", searches.append) == device
    assert searches, "a card that failed once may work now"


def test_a_build_without_cuda_is_told_to_be_replaced():
    advice = Hardware(False, False, "NVIDIA GeForce RTX 3060", cuda_build=False).unused_card
    assert f"{sys.executable} -m pip install --force-reinstall torch torchvision --index-url" in advice.replace('"', "")


def test_an_absent_device_is_an_error():
    with pytest.raises(ModelError, match="The device cuda is not available"):
        choose_device("cuda", silent)
