import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from fewcam.core.backbones.catalogue import BUNDLED_FOLDER, full_name, parse_model
from fewcam.core.backbones.model import load_model
from fewcam.core.backbones.networks.resnet12 import ResNet12
from fewcam.core.backbones.networks.torch_networks import build_network
from fewcam.core.backbones.weights.cache import read_fetched
from fewcam.core.errors import ModelError, UsageError
from fewcam.core.pictures.stills import read_picture
from helpers.data import photographs


@pytest.mark.parametrize(
    ("widths", "count"),
    [((64, 160, 320, 640), 12_424_320), ((45, 112, 225, 450), 6_141_398), ((32, 80, 160, 320), 3_108_928)],
)
def test_resnet12_has_the_papers_number_of_parameters(widths, count):
    assert sum(parameter.numel() for parameter in ResNet12(widths).parameters()) == count


def authors_checkpoint():
    """Random weights under the authors' names, made without fewcam's network."""
    torch.manual_seed(0)
    state, before = {"linear.weight": torch.randn(64, 40), "linear_rot.weight": torch.randn(4, 40)}, 3
    for at, width in enumerate((4, 10, 20, 40)):
        shapes = ("conv1", "bn1", before, 3), ("conv2", "bn2", width, 3), ("conv3", "bn3", width, 3)
        for conv, norm, given, side in (*shapes, ("shortcut.0", "shortcut.1", before, 1)):
            state[f"layers.{at}.{conv}.weight"] = torch.randn(width, given, side, side) / (side * given**0.5)
            for name in ("weight", "bias", "running_mean", "running_var"):
                state[f"layers.{at}.{norm}.{name}"] = 0.5 + torch.rand(width)
            state[f"layers.{at}.{norm}.num_batches_tracked"] = torch.tensor(1)
        before = width
    return state


def as_described(state, maps):
    def stage(maps, block, conv, norm):
        kernel = state[f"layers.{block}.{conv}.weight"]
        numbers = (state[f"layers.{block}.{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return functional.batch_norm(functional.conv2d(maps, kernel, padding="same"), *numbers)

    for block in range(4):
        inner = functional.leaky_relu(stage(maps, block, "conv1", "bn1"), 0.1)
        inner = functional.leaky_relu(stage(inner, block, "conv2", "bn2"), 0.1)
        total = stage(inner, block, "conv3", "bn3") + stage(maps, block, "shortcut.0", "shortcut.1")
        maps = functional.max_pool2d(functional.leaky_relu(total, 0.1), 2)
    return maps.mean(dim=(2, 3))


def test_a_checkpoint_in_the_authors_format_gives_the_described_networks_features(tmp_path):
    torch.save(state := authors_checkpoint(), tmp_path / "mini1.pt1")
    picture = np.asarray(Image.fromarray(read_picture(photographs("Banana")[0])).resize((84, 84)))
    pixels = ((picture - [125.3, 123.0, 113.9]) / [63.0, 62.1, 66.7]).transpose(2, 0, 1)[None]
    (features,) = load_model(str(tmp_path / "mini1.pt1"), "cpu").embed(picture, range(1)).views
    np.testing.assert_allclose(features, as_described(state, torch.tensor(pixels).float()), rtol=1e-3, atol=1e-3)
    (cifar,) = parse_model(f"{tmp_path / 'mini1.pt1'}@cifar-fs")
    assert (cifar.size, cifar.normalisation) == (32, "imagenet")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_checkpoint_runs_no_code_and_another_networks_is_refused(tmp_path):
    for contents, message in ((Trap(tmp_path / "ran"), "without running code"), ({"fc": torch.ones(1)}, "a ResNet12")):
        torch.save(contents, tmp_path / "x.pt")
        (backbone,) = parse_model(str(tmp_path / "x.pt"))
        with pytest.raises(ModelError, match=message):
            build_network(backbone, read_fetched(backbone))
    assert not (tmp_path / "ran").exists()


def test_a_path_is_made_absolute_and_may_hold_commas(tmp_path, monkeypatch):
    shutil.copytree(BUNDLED_FOLDER, tmp_path / "mine, v2")
    monkeypatch.chdir(tmp_path)
    assert full_name("fast,mine, v2") == f"fast,{tmp_path / 'mine, v2'}"
    assert len(parse_model(full_name("mine, v2,fast"))) == len(parse_model("easy")) + 1


def test_a_model_on_another_computer_is_not_looked_for():
    with pytest.raises(UsageError, match="on another computer"):
        full_name(r"fast,\\localhost\share\model")


def edit_card(folder, **changes):
    (folder / "card.json").write_text(json.dumps(json.loads((folder / "card.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "There is no model at"),
        (lambda folder: (folder / "card.json").unlink(), "it has no card.json"),
        (lambda folder: (folder / "card.json").rename(folder / "run.json"), "has not ended"),
        (lambda folder: (folder / "card.json").write_text("{"), "is damaged"),
        (lambda folder: edit_card(folder, format=2), "newer fewcam"),
        (lambda folder: edit_card(folder, size="32"), "is damaged"),
        (lambda folder: (folder / "y-1.safetensors").unlink(), "y-1.safetensors"),
        (lambda folder: (folder / "y-1.safetensors").write_bytes(b"cut"), "is damaged"),
    ],
)
def test_a_folder_that_is_not_a_whole_model_is_named(tmp_path, damage, message):
    damage(folder := shutil.copytree(BUNDLED_FOLDER, tmp_path / "mine"))
    with pytest.raises(ModelError, match=message):
        parse_model(str(folder))
