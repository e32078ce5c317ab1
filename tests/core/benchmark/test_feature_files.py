from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from fewcam.core import FeatureSet, FewcamError, load_features
from fewcam.core.benchmark.feature_files import read_feature_files, save_features

RANDOM = np.random.default_rng(0)


def test_a_saved_file_reads_back_whole_and_needs_no_pickle(tmp_path):
    features = FeatureSet.of([RANDOM.normal(size=(4, dim)) for dim in (3, 2)], ["é", "a", "é", "a"])
    means = (np.ones(3, np.float32), np.full(2, 2, np.float32))
    features = replace(features, titles=("one", "two"), pictures=tuple("wxyz"), base_mean=means)
    save_features(tmp_path / "f.npz", features, {"model": "default"})

    file = read_feature_files([tmp_path / "f.npz"])

    np.testing.assert_equal(vars(file.features), vars(features))
    assert file.about == {"model": "default", "format": 1}
    assert np.load(tmp_path / "f.npz")["labels"].tolist() == ["é", "a", "é", "a"]
    np.testing.assert_array_equal(load_features(tmp_path / "f.npz").views[1], features.views[1] - 2)


def test_the_easy_layout_gives_its_novel_classes_less_the_base_mean_and_the_padding(tmp_path):
    grid = torch.from_numpy(RANDOM.normal(size=(100, 6, 4))).float()
    grid[0, 1:], grid[99, 4:] = grid[0, 0], grid[99, :2]
    torch.save(grid, tmp_path / "cifarfsfeatures1.pt1")

    features = load_features(tmp_path / "cifarfsfeatures1.pt1", split="cifar-fs")

    assert list(features.sizes.values()) == [6] * 19 + [4]
    base_mean = torch.cat([grid[0, :1], *grid[1:64]]).mean(dim=0)
    np.testing.assert_allclose(features.views[0][:6], grid[80] - base_mean, atol=1e-6)
    assert len(load_features(tmp_path / "cifarfsfeatures1.pt1", split="cifar-fs", part="validation").classes) == 16
    with pytest.raises(FewcamError, match=r"has 100 classes, and the split cub-chen has 100 \+ 50 \+ 50"):
        load_features(tmp_path / "cifarfsfeatures1.pt1", split="cub-chen")


def test_views_must_hold_the_same_pictures(tmp_path):
    for name, labels in (("a", [0, 0, 1]), ("b", [0, 0, 1]), ("c", [0, 1, 1])):
        np.savez(tmp_path / name, features=RANDOM.normal(size=(3, 2)), labels=labels)
    assert load_features(tmp_path / "a.npz", tmp_path / "b.npz").titles == ("a", "b")
    with pytest.raises(FewcamError, match=r"a\.npz and .*c\.npz cannot be views of one model"):
        load_features(tmp_path / "a.npz", tmp_path / "c.npz")


def test_no_code_in_a_file_is_run(tmp_path):
    class Program:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save(Program(), tmp_path / "f.pt")
    np.savez(tmp_path / "f.npz", features=np.array([Program()]))
    for name in ("f.pt", "f.npz"):
        with pytest.raises(FewcamError, match="not a usable feature file"):
            load_features(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": None, "x": 1}, "no array called features, only labels, x"),
        ({"labels": None}, "beside labels"),
        ({"labels": [0]}, "labels"),
        ({"features": np.full((2, 3), np.nan)}, "NaN"),
        ({"dims": [2, 2]}, "do not match the width"),
        ({"base_mean": [0]}, "do not match the width"),
        ({"pictures": ["a"]}, "pictures do not match"),
        ({"about": '{"format": 2}'}, "newer fewcam"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, arrays, message):
    arrays = {"features": np.ones((2, 3)), "labels": [0, 1]} | arrays
    np.savez(tmp_path / "f.npz", **{name: value for name, value in arrays.items() if value is not None})
    with pytest.raises(FewcamError, match=rf"f\.npz is not a usable feature file\. .*{message}"):
        load_features(tmp_path / "f.npz")
