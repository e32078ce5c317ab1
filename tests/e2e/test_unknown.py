"""The answer "none of these", from the installed command."""

import numpy as np
from PIL import Image

from helpers.command import fewcam, json_lines
from helpers.data import fruit_frames, photographs, plain


def labels(*arguments):
    return [answer["label"] for answer in json_lines(fewcam("predict", *arguments, "--json").stdout)]


def test_two_fruits_from_ten_webcam_frames_each_and_a_third_untaught(tmp_path):
    *taught, untaught = sorted(fruit_frames(tmp_path / "first", lambda number: number < 10).iterdir())
    untaught.rename(tmp_path / "unused")
    later = fruit_frames(tmp_path / "later", lambda number: number % 16 == 15)
    fewcam("teach", tmp_path / "p.fewcam", tmp_path / "first")

    answers = json_lines(fewcam("predict", tmp_path / "p.fewcam", later, "--json").stdout)

    for folder, wanted in [(each, each.name) for each in taught] + [(untaught, None)]:
        said = [answer["label"] for answer in answers if answer["source"].split("/")[-2] == folder.name]
        assert np.mean([label == wanted for label in said]) >= 0.9


def test_one_shot_of_one_class_then_strictness_then_a_background(tmp_path):
    project, blank = tmp_path / "p.fewcam", tmp_path / "blank.png"
    milk, again = photographs("Oatly-Oat-Milk")[0], tmp_path / "again.jpg"
    Image.open(milk).rotate(6).save(again)
    Image.fromarray(plain(200)).save(blank)
    queries = again, photographs("Banana")[0], blank

    fewcam("teach", project, milk, "--label", "milk")
    assert labels(project, *queries) == ["milk", None, None]
    assert labels(project, *queries, "--no-unknown") == ["milk"] * 3
    assert labels(project, again, "--strictness", 0.999) == [None]

    fewcam("teach", project, blank, "--label", "desk", "--background", "--no-unknown")
    assert labels(project, again, photographs("Oatly-Oat-Milk")[9], blank, "--crops", 8) == ["milk", "milk", None]
