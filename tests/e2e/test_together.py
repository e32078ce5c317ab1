"""`predict --together`."""

import pytest

from helpers.command import fewcam, json_lines
from helpers.data import PRODUCTS, class_folders, photographs, write_video


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A project of one shot a class, and a folder of other photographs."""
    folder = tmp_path_factory.mktemp("shop")
    shots, rest = (class_folders(folder / str(part.start), PRODUCTS, part) for part in (slice(1), slice(1, 7)))
    fewcam("teach", folder / "p.fewcam", shots, "--crops", 1).check_returncode()
    return folder / "p.fewcam", rest


def test_the_pictures_of_a_folder_help_to_name_each_other(shop):
    alone, together = (
        json_lines(fewcam("predict", *shop, "--json", "--no-unknown", *flag).stdout) for flag in ([], ["--together"])
    )
    assert [(list(line), line["source"]) for line in together] == [(list(line), line["source"]) for line in alone]
    right = [sum(line["label"] == line["source"].split("/")[-2] for line in lines) for lines in (alone, together)]
    assert right[1] > right[0]


def test_an_unreadable_picture_is_named_once_and_the_others_are_answered(shop, tmp_path):
    (broken := tmp_path / "broken.jpg").write_bytes(b"no picture")
    done = fewcam("predict", shop[0], broken, *photographs("Lime")[:2], "--json", "--together")
    assert (len(json_lines(done.stdout)), done.stderr.count("broken.jpg")) == (2, 1)


def test_what_cannot_be_judged_together_is_refused(shop, tag_project, tmp_path):
    video = write_video(tmp_path / "a.avi", photographs("Lime")[:1], 2)
    for arguments, cause in (
        ((shop[0], video), "a.avi is a stream"),
        ((*shop, "--head", "ncm"), "judges each picture alone"),
        ((tag_project, shop[1]), "whose task is inspect"),
    ):
        done = fewcam("predict", *arguments, "--together")
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
