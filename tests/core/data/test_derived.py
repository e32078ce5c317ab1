import shutil

import pytest
from PIL import Image, ImageDraw

from fewcam.core.data.examples import examples_of_class, examples_of_class_folders
from fewcam.core.errors import InputNote
from helpers.data import photographs


def write(folder, **kinds):
    """`photos` and `others` are two photographs. `masks` and `drawn` are made from the first."""
    photo, other = (Image.open(photographs(name)[0]).convert("RGB") for name in ("Lime", "Banana"))
    pictures = {"photos": photo, "others": other, "masks": Image.new("L", photo.size), "drawn": photo.copy()}
    ImageDraw.Draw(pictures["masks"]).ellipse((40, 40, 160, 120), fill=255)
    ImageDraw.Draw(pictures["drawn"]).rectangle((40, 40, 160, 120), outline="red", width=4)
    for kind, names in kinds.items():
        for name in names.split():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            pictures[kind].save(folder / name)
    return folder


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("start", "kind", "name"),
    [
        ("", "masks", "cat/1_mask.png"),
        ("", "masks", "cat/1_mask.jpg"),
        ("", "masks", "cat/1.png"),
        ("", "masks", "cat/masks/1.png"),
        ("", "masks", "masks/1.png"),
        ("images/", "masks", "masks/cat/1.png"),
        ("", "drawn", "cat/1_pred.jpg"),
        ("", "drawn", "drawn/1.jpg"),
        ("", "drawn", "previews/cat/1.jpg"),
    ],
)
def test_masks_and_previews_are_named_and_not_taught(tmp_path, zipped, start, kind, name):
    place, said = write(tmp_path / "set", photos=f"{start}cat/1.jpg", others=f"{start}dog/2.jpg", **{kind: name}), []
    place = tmp_path / shutil.make_archive(place, "zip", place) if zipped else place
    assert [each.label for each in examples_of_class_folders(place, said.append)] == ["cat", "dog"]
    assert ([type(each) for each in said], name in str(said[0])) == ([InputNote], True)
    assert len(examples_of_class("pet", [place], said.append)) == 2


@pytest.mark.parametrize("name", ["mask/1.jpg", "with_mask/1.jpg", "drawn/1.jpg", "face/1_mask.jpg", "face/1.png"])
def test_a_photograph_is_taught_whatever_it_is_called(tmp_path, name):
    assert len(examples_of_class_folders(write(tmp_path, photos="face/1.jpg", others=name), pytest.fail)) == 2


@pytest.mark.parametrize("name", ["box", "hi-vis", "labelled", "label"])
def test_a_class_from_the_same_fixed_camera_is_no_preview(tmp_path, name):
    assert (
        len(examples_of_class_folders(write(tmp_path, photos="empty/1.jpg", drawn=f"{name}/1.jpg"), pytest.fail)) == 2
    )
