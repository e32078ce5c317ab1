"""What an evaluation says about its own pictures."""

import json

import pytest

from fewcam.app.cli.main import run
from fewcam.core import open_project
from helpers.data import class_folders
from helpers.scenes import scene, write_coco, write_parts


@pytest.fixture
def evaluate(capsys):
    def evaluate(*arguments):
        assert run(["evaluate", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return evaluate


@pytest.mark.parametrize(("taught", "flags"), [(None, []), ((0, 0, 80, 80), []), (None, ["--region", "0,0,90,90"])])
def test_it_counts_the_pictures_that_are_shots_whatever_the_region(tmp_path, evaluate, fast_model, taught, flags):
    project = open_project(tmp_path / "p.fewcam", model="fast", crops=1, region=taught)
    project.teach_classes(class_folders(tmp_path / "old", ["Banana", "Lime"], slice(2)))
    some = class_folders(tmp_path / "some", ["Banana", "Lime"], slice(1, 4))
    found = evaluate(project.path, some, *flags, "--report", tmp_path / "r.html")
    assert (found["among_shots"], found["notes"][0][:29]) == (2, "2 of the 6 pictures are among")
    assert "2 of the 6 pictures are among" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_it_does_so_for_parts_and_scenes(tmp_path, evaluate, tag_project, fruit_project):
    write_parts(tmp_path / "parts" / "good", [7, 8])
    scenes = write_coco(tmp_path / "scenes", [scene(["lime", "tomato"] * 2, seed) for seed in (2, 3)])
    for found in (evaluate(tag_project, tmp_path / "parts"), evaluate(fruit_project, scenes)):
        assert (found["among_shots"], found["notes"][0][:28]) == (1, "1 of the 2 pictures is among")


def test_objects_outside_the_region_are_not_missed(tmp_path, evaluate, fruit_project):
    scenes = write_coco(tmp_path / "scenes", [scene(["lime", "tomato"] * 2, seed) for seed in (11, 12)])
    found = evaluate(fruit_project, scenes, "--region", "0,0,55,100")
    ((note,), outside) = found["notes"], int(found["notes"][0].split()[2])
    assert (note.endswith("outside the region."), 2 <= outside <= 6, found["among_shots"]) == (True, True, 0)
    assert (found["ap50"], found["recall"]) == (100, 100)
