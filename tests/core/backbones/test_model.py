"""The real networks, on real photographs."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from fewcam.core.backbones.catalogue import parse_model, patch_backbone
from fewcam.core.backbones.crops import crop_box
from fewcam.core.backbones.model import load_model, prepare
from fewcam.core.backbones.runtimes.torch_runtime import TorchRuntime
from fewcam.core.errors import ModelError, UsageError
from fewcam.core.heads.geometry import unit
from fewcam.core.pictures.stills import read_picture
from helpers.data import PRODUCTS, photographs


@pytest.mark.parametrize("name", ["default", "accurate"])
def test_pytorch_and_onnx_runtime_agree_on_every_crop(name):
    backbones, onnx = parse_model(name), load_model(name, "cpu", precision="float32")
    pytorch = TorchRuntime(backbones, prepare(backbones, onnx=False), "cpu")
    sizes = (256, 256), (192, 256), (100, 100), (64, 48), (1800, 1200)
    for file, size in zip((photographs(product)[0] for product in PRODUCTS[::2]), sizes, strict=True):
        picture = np.asarray(Image.open(file).resize(size))
        boxes = [crop_box(index, picture.shape[1], picture.shape[0]) for index in range(4)]
        for ours, theirs in zip(
            pytorch.embed([(picture, boxes[:1]), (picture, boxes[1:])]),
            onnx.embed(picture, range(4)).views,
            strict=True,
        ):
            assert (unit(ours) * unit(theirs)).sum(axis=-1).min() >= 0.999, file


def test_a_crop_gets_the_same_features_alone_as_in_a_batch(default_model):
    picture = read_picture(photographs("Banana")[0])
    together, alone = default_model.embed(picture, range(10)).views, default_model.embed(picture, range(9, 10)).views
    assert [view.shape for view in together] == [(10, 384), (10, 512)]
    for batch, single in zip(together, alone, strict=True):
        np.testing.assert_array_equal(batch[9], single[0])


def test_a_timm_model_joins_an_ensemble_at_its_own_size():
    model = load_model("fast,timm:resnet18.a1_in1k", "cpu")
    small, large = model.embed(read_picture(photographs("Banana")[0]), range(1)).views
    assert ("128px" in model.keys[0], "224px" in model.keys[1]) == (True, True)
    assert 0.6 < (unit(small) * unit(large)).sum() < 0.99


def test_a_backbone_named_twice_counts_once():
    assert parse_model("default, fast") == parse_model("default")


@pytest.mark.parametrize("name", ["best", "", "timm:", "timm:hf-hub:someone/else", "timm:../up"])
def test_a_name_outside_the_catalogue_is_refused(name):
    with pytest.raises(UsageError, match="Choose default, accurate, fast, hands, body, easy, timm:NAME or a"):
        parse_model(name)


def test_a_name_that_timm_lacks_is_named():
    with pytest.raises(ModelError, match="timm has no pretrained model called 'resnet19'"):
        load_model("timm:resnet19", "cpu")


def test_the_patch_grid_is_that_of_the_hubs_own_code_in_both_runtimes():
    backbone, picture = patch_backbone(12), np.asarray(Image.open(photographs("Lime")[0]).resize((14 * 9, 14 * 5)))
    grid = load_model("fast", "cpu", precision="float32", patches=backbone).patches.grid(picture, 45)
    (fetched,) = prepare([backbone], onnx=False)
    pixels = picture.transpose(2, 0, 1)[None].astype(np.float32)
    mean, std = 255 * np.reshape([fetched.mean, fetched.std], (2, 3, 1, 1)).astype(np.float32)
    with torch.inference_mode():
        tokens = transformers.AutoModel.from_pretrained(backbone.name)(torch.tensor((pixels - mean) / std))[0]
    assert np.allclose(grid, torch.nn.functional.normalize(tokens[0, 1:]).reshape(5, 9, -1), atol=1e-3)
    assert np.allclose(grid, TorchRuntime([backbone], [fetched], "cpu").run_patches(pixels), atol=1e-3)
