import shutil
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms
from PyQt6.QtGui import QColor, QColorSpace, QImage, QImageReader, QPainter

from fewcam.core.errors import PictureError
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.stills import decode_shot, encode_thumbnail, read_picture
from helpers.data import data, photographs, plain, write_turned


@pytest.mark.parametrize("origin", ["composed", "reference"])
def test_all_eight_exif_orientations_come_out_upright(origin, tmp_path):
    for orientation in range(1, 9):
        write_turned(tmp_path / f"{orientation}.jpg", photographs("Banana")[0], orientation)
    folder = tmp_path if origin == "composed" else data("formats", "exif-orientation")
    upright, *others = map(read_picture, sorted(folder.glob("*.jpg")))
    assert len(others) >= 7
    for other in others:
        assert np.abs(other.astype(int) - upright).mean() < 8  # Each has its own number written on it.


def test_a_heic_file_is_read(tmp_path):
    photograph = Image.open(photographs("Banana")[0])
    pillow_heif.from_pillow(photograph).save(tmp_path / "a.heic", quality=90)
    assert np.abs(read_picture(tmp_path / "a.heic").astype(int) - photograph).mean() < 4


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


def as_qt_shows_it(path):
    """None for a format that Qt does not read."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    if (image := reader.read()).isNull():
        return None
    if Image.open(path).info.get("icc_profile"):
        image = image.convertedToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb), QImage.Format.Format_ARGB32)
    canvas = QImage(image.size(), QImage.Format.Format_RGBX8888)
    canvas.fill(QColor("white"))
    with QPainter(canvas) as painter:
        painter.drawImage(0, 0, image)
    return Image.frombytes("RGBX", (canvas.width(), canvas.height()), canvas.constBits().asstring(canvas.sizeInBytes()))


@pytest.mark.usefixtures("qapp")
def test_every_format_reads_as_qts_own_decoders_show_it():
    # Qt passes over a WebP's orientation, and mixes 16-bit transparent white wrongly. These hold the same scenes.
    twins = {"hopper_orientation_6.webp": "hopper.webp", "tbbn2c16.png": "tbrn2c08.png", "tbgn2c16.png": "tbrn2c08.png"}
    differences = {}
    for path in data("formats").glob("*/*.*"):
        if not path.name.endswith(("README", ".txt", "16bit.cropped.tif")):  # That one holds 10 bits.
            ours = read_picture(path)
            if theirs := as_qt_shows_it(path.with_name(twins.get(path.name, path.name))):
                theirs = np.asarray(theirs.convert("RGB").resize(ours.shape[1::-1]), int)
                differences[path.name] = np.abs(theirs - ours).mean()
    assert len(differences) > 180
    assert {name: round(value, 1) for name, value in differences.items() if value > 3} == {}


def test_a_colour_profile_is_followed_and_a_damaged_one_passed_over(tmp_path):
    wide = bytes(QColorSpace(QColorSpace.NamedColorSpace.ProPhotoRgb).iccProfile())
    for profile, expected in (
        (wide, False),
        (b"damaged", True),
        (ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), True),
    ):
        Image.new("RGB", (4, 4), (150, 90, 60)).save(tmp_path / "a.png", icc_profile=profile)
        assert np.allclose(read_picture(tmp_path / "a.png"), (150, 90, 60), atol=1) == expected


def write_png_header(path, mode, width, height):
    """It claims that size, and holds one pixel."""
    Image.new(mode, (1, 1)).save(path)
    png = bytearray(path.read_bytes())
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    path.write_bytes(png)


def test_two_hundred_megapixels_pass_and_far_more_are_refused_unread(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "phone.jpg")
    picture = read_picture(tmp_path / "phone.jpg")
    assert (picture.shape, picture.mean()) == ((768, 1024, 3), 90)
    write_png_header(tmp_path / "vast.png", "1", 20_000, 15_001)
    with pytest.raises(PictureError, match=r"vast\.png is too large: the limit is 300 megapixels"):
        read_picture(tmp_path / "vast.png")


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_sensors_bits_in_a_sixteen_bit_file_fill_the_range(tmp_path, suffix, colour, bits):
    shown = read_picture(photographs("Banana")[0])
    shown = shown if colour else shown[..., 1:2]
    noise = np.random.default_rng(0).integers(1 << bits - 8, size=shown.shape, dtype=np.uint16)
    cv2.imwrite(str(tmp_path / f"a{suffix}"), (shown[..., ::-1].astype(np.uint16) << bits - 8) + noise)
    assert np.abs(read_picture(tmp_path / f"a{suffix}").astype(int) - shown).max() <= 1


def test_a_dark_picture_widened_to_sixteen_bits_stays_dark(tmp_path):
    grey = np.arange(12, dtype=np.uint16).reshape(3, 4)
    Image.fromarray(grey * 257).save(tmp_path / "a.png")
    assert (read_picture(tmp_path / "a.png")[..., 0] == grey).all()


@pytest.mark.parametrize("white", [1, 255, 65535])
def test_a_float_tiff_is_scaled_to_its_range(tmp_path, white):
    grey = np.linspace(0, 255, 10_000, dtype=np.float32).reshape(100, 100)
    values = grey / 255 * white
    values[0, 0] = np.nan
    Image.fromarray(values).save(tmp_path / "a.tif")
    assert np.abs(read_picture(tmp_path / "a.tif")[..., 0] - grey).max() <= 1.5


def test_a_sixteen_bit_tiff_whose_zero_is_white_is_no_negative(tmp_path):
    Image.fromarray(np.array([[0, 0xC001]], np.uint16)).save(tmp_path / "a.tif", tiffinfo={262: 0})
    assert read_picture(tmp_path / "a.tif")[0, :, 0].tolist() == [255, 63]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(tmp_path, progressive):
    Image.open(photographs("Banana")[0]).save(tmp_path / "a.jpg", progressive=progressive)
    data, whole = (tmp_path / "a.jpg").read_bytes(), read_picture(tmp_path / "a.jpg")
    for lost in (1, 2):
        (tmp_path / "a.jpg").write_bytes(data[:-lost])
        np.testing.assert_array_equal(read_picture(tmp_path / "a.jpg"), whole)
    (tmp_path / "a.jpg").write_bytes(data[:-400])
    with pytest.raises(PictureError, match="truncated"):
        read_picture(tmp_path / "a.jpg")


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16"])
def test_a_picture_that_is_shrunk_by_tiles_is_whole_and_upright(tmp_path, mode):
    small = Image.open(photographs("Banana")[0]).resize((64, 48))
    small = Image.fromarray(np.asarray(small.convert("L"), np.uint16) * 257) if mode == "I;16" else small.convert(mode)
    (exif := Image.Exif())[274] = 6
    for name, scale in (("small.png", 16), ("large.png", 80)):
        small.resize((64 * scale, 48 * scale), Image.Resampling.NEAREST).save(tmp_path / name, exif=exif)
    expected, found = read_picture(tmp_path / "small.png"), read_picture(tmp_path / "large.png")
    assert found.shape == (1024, 768, 3)
    assert np.abs(found.astype(int) - expected).mean() < 2


def test_a_png_that_would_take_a_gigabyte_is_refused_unread_with_its_limit(tmp_path):
    write_png_header(tmp_path / "vast.png", "RGBA", 17_000, 17_000)
    with pytest.raises(PictureError, match=r"it has 289 megapixels, and the limit for such a PNG file is 1\d\d"):
        read_picture(tmp_path / "vast.png")


@pytest.mark.parametrize("height", [3, 500])
def test_a_thumbnail_shows_a_wide_pictures_ends(height):
    picture = plain((0, 0, 0), 1000, height)
    picture[:, :200] = 255
    thumbnail = decode_shot(encode_thumbnail(picture))
    assert (thumbnail.shape, thumbnail[:, 5].max() > 200) == ((112, 112, 3), True)
