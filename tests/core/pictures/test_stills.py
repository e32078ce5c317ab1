import shutil

import numpy as np
import pytest
from PIL import Image

from fewcam.core.errors import PictureError
from fewcam.core.pictures.stills import read_picture
from helpers.data import data, photographs


def test_all_eight_exif_orientations_come_out_upright():
    upright, *others = (read_picture(path) for path in sorted(data("formats", "exif-orientation").glob("*.jpg")))
    assert len(others) >= 7
    for other in others:
        assert np.abs(other.astype(int) - upright).mean() < 8  # Each has its own number written on it.


def test_an_iphone_photograph_is_read():
    pictures = [read_picture(path) for path in data("formats", "heic").glob("*.hei[cf]")]
    assert pictures
    assert all(picture.dtype == np.uint8 and picture.shape[2] == 3 and picture.std() > 5 for picture in pictures)


def test_sixteen_bit_grey_is_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.full((4, 4), 0x4000, np.uint16)).save(tmp_path / "grey.png")
    assert (read_picture(tmp_path / "grey.png") == 0x40).all()


def test_what_is_transparent_is_white(tmp_path):
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert (read_picture(tmp_path / "clear.png") == 255).all()


def test_a_large_picture_is_shrunk_and_keeps_its_shape_and_colour(tmp_path):
    Image.new("RGB", (3000, 1500), "red").save(tmp_path / "large.png")
    picture = read_picture(tmp_path / "large.png")
    assert (picture.shape, picture[0, 0].tolist()) == ((512, 1024, 3), [255, 0, 0])


def test_the_name_makes_no_difference(tmp_path):
    original = photographs("Banana")[0]
    np.testing.assert_array_equal(read_picture(shutil.copy(original, tmp_path / "é 香蕉.PNG")), read_picture(original))


@pytest.mark.parametrize("kept", [0, 10, 2000], ids=["empty", "no header", "cut short"])
def test_a_damaged_picture_is_named(tmp_path, kept):
    (tmp_path / "bad.jpg").write_bytes(photographs("Banana")[0].read_bytes()[:kept])
    with pytest.raises(PictureError, match=r"Cannot read .*bad\.jpg: \w"):
        read_picture(tmp_path / "bad.jpg")
