"""The 16-bit pictures of one camera share a scale."""

import shutil

import cv2
import numpy as np
import pytest

from fewcam.core.data.examples import examples_of_class_folders
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.stills import read_picture


def write(path, peak, channels=1, side=40):
    path.parent.mkdir(parents=True, exist_ok=True)
    ramp = np.linspace(0, peak, side * side * channels).astype(np.uint16)
    cv2.imwrite(str(path), ramp.reshape(side, side, channels))
    return path


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("names", [("a/1.png", "a/2.png"), ("a/1.tif", "b/1.tif")])
def test_two_exposures_on_either_side_of_a_depth_keep_their_ratio(tmp_path, bits, channels, names):
    files = [write(tmp_path / name, 2**bits * gain, channels) for name, gain in zip(names, (0.92, 1.04), strict=True)]
    dim, bright = (read_picture(file).mean() for file in files)
    assert (bright / dim, dim > 25) == (pytest.approx(1.13, abs=0.015), True)


def test_they_keep_it_in_a_zip(tmp_path):
    write(tmp_path / "set/a/1.png", 3750), write(tmp_path / "set/b/1.png", 4250)
    examples = examples_of_class_folders(tmp_path / shutil.make_archive(tmp_path / "z", "zip", tmp_path / "set"), print)
    dim, bright = (next(example.pictures(Region())).mean() for example in examples)
    assert bright / dim == pytest.approx(1.13, abs=0.015)


def test_a_dark_picture_stays_dark_beside_a_bright_one_and_follows_a_change(tmp_path):
    dark = write(tmp_path / "a/dark.png", 200)
    for peak, expected in ((4000, 12), (1000, 50)):
        write(tmp_path / "a/bright.png", peak)
        assert read_picture(dark).max() == expected


def test_other_cameras_and_damaged_files_change_nothing(tmp_path):
    write(tmp_path / "a/larger.png", 60_000, side=50), write(tmp_path / "b/deeper.png", 4095)
    (tmp_path / "a/cut.png").write_bytes(write(tmp_path / "a/cut.png", 60_000).read_bytes()[:80])
    assert read_picture(write(tmp_path / "a/own.png", 1023)).max() == 255
