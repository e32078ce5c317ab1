import pytest

from fewcam.core.data.examples import Example, examples_of_class_folders
from fewcam.core.errors import PictureError
from fewcam.core.pictures.region import Region
from helpers.data import photographs, write_video


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_the_systems_clutter_makes_no_classes_and_no_complaints(tmp_path):
    touch(tmp_path, "mug/10.JPG", "mug/2.jpg", "mug/side/a.png", "mug/._2.jpg", "mug/Thumbs.db", ".DS_Store")
    touch(tmp_path, "__MACOSX/mug/2.jpg", ".ipynb_checkpoints/2.jpg", "notes.txt")
    (tmp_path / "mug" / "loop").symlink_to(tmp_path / "mug")
    examples = examples_of_class_folders(tmp_path, pytest.fail)
    assert [(each.label, each.path.name) for each in examples] == [
        ("mug", "2.jpg"),
        ("mug", "10.JPG"),
        ("mug", "a.png"),
    ]


def test_an_empty_class_folder_and_a_stray_picture_are_named(tmp_path):
    touch(tmp_path, "mug/1.jpg", "key/notes.txt", "stray.jpg")
    skipped = []
    assert len(examples_of_class_folders(tmp_path, skipped.append)) == 1
    assert "stray.jpg is in no class folder" in str(skipped[0])
    assert "key holds no pictures" in str(skipped[1])


def test_a_video_gives_its_region_twice_a_second_and_a_still_is_whole(tmp_path):
    still, region = photographs("Banana")[0], Region(size=0.5)
    video = write_video(tmp_path / "turn.avi", [still], 60)
    assert [picture.shape for picture in Example("a", video).pictures(region)] == [(180, 180, 3)] * 4
    assert max(next(Example("a", still).pictures(region)).shape) == 256


def test_a_file_that_is_no_video_is_named(tmp_path):
    (tmp_path / "film.mp4").write_text("not a film")
    with pytest.raises(PictureError, match=r"film\.mp4: it is not a video"):
        list(Example("a", tmp_path / "film.mp4").pictures(Region()))
