"""Downloads that go wrong, from a hub on loopback that serves the real weights."""

from pathlib import Path

import pytest

from fewcam.core.backbones.backbone import NORMALISATIONS
from fewcam.core.backbones.catalogue import parse_model
from fewcam.core.backbones.model import prepare
from fewcam.core.errors import Cancelled, ModelError
from helpers.servers import model_hub

FAST = parse_model("fast")


@pytest.fixture
def weights():
    return Path(prepare(FAST, onnx=False)[0].weights).read_bytes()


@pytest.fixture
def hub(weights, tmp_path, monkeypatch):
    with model_hub(weights, FAST[0].revision) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://{server.address}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name in ("HF_HOME", "HF_HUB_CACHE", "FEWCAM_CACHE"):
            monkeypatch.setenv(name, str(tmp_path / name))
        yield server


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_the_catalogue_says_of_its_resnets_what_timm_does(model):
    import timm

    resnet = parse_model(model)[-1]
    card = timm.get_pretrained_cfg(resnet.name)
    assert (card.hf_hub_id, card.hf_hub_filename) == (resnet.repository, None)
    assert (list(card.mean), list(card.std)) == NORMALISATIONS[resnet.normalisation]


def test_a_download_that_is_cut_off_says_so_and_succeeds_next_time(hub, weights):
    hub.fault = "cut"
    with pytest.raises(ModelError, match=r"^Could not download ResNet-18 [^\n]* try again[^\n]*$"):
        prepare(FAST, onnx=False)
    hub.fault = None
    assert Path(prepare(FAST, onnx=False)[0].weights).read_bytes() == weights


def test_a_stalled_download_shows_how_far_it_got_and_can_be_cancelled(hub, weights):
    seen = []

    def report(progress):
        seen.append(progress)
        if progress.done:
            raise Cancelled

    hub.fault = "stall"
    with pytest.raises(Cancelled):
        prepare(FAST, onnx=False, report=report)
    assert (seen[-1].text, seen[-1].total) == ("Downloading ResNet-18", len(weights))
    hub.fault = None
    assert Path(prepare(FAST, onnx=False)[0].weights).read_bytes() == weights
