import csv
import json
import shutil

import jinja2
import pytest
from PIL import Image

from fewcam.core import open_project
from fewcam.core.workflow.project import Project
from helpers.command import fewcam, json_lines
from helpers.receivers import board, broker, listening, osc_receiver
from helpers.scenes import write_frames
from helpers.shelf import shelf, write_shelves


def test_annotated_pictures_give_zones_and_shots_and_measure_them(tmp_path):
    path, shots = tmp_path / "p.fewcam", write_shelves(tmp_path / "shots", [("lime", "milk"), ("milk", "lime")])
    done = fewcam("teach", path, shots, "--as-zones", "--model", "fast", "--crops", 2)
    assert "4 shots in 2 classes, and 2 zones" in done.stdout, done.stderr
    with Project(path) as project:
        assert [(zone.name, zone.points) for zone in project.zones()] == [
            ("1", ((0.05, 0), (0.5, 0), (0.5, 1), (0, 1))),
            ("2", ((0.5, 0), (1, 0), (1, 1), (0.5, 1))),
        ]
    assert open_project(path).teach_classes(write_shelves(tmp_path / "more", [("lime", "milk")], 2)) == 2

    test = write_shelves(tmp_path / "test", [("lime", "milk"), ("milk", "milk")], 2)
    labels = json.loads((test / "a.json").read_text())
    labels["annotations"][-1]["category_id"] = 0
    (test / "a.json").write_text(json.dumps(labels))
    figures = json.loads(fewcam("evaluate", path, test, "--json").stdout)
    keys = "pictures", "shapes", "accuracy", "label_accuracy", "among_shots"
    assert [figures[key] for key in keys] == [2, 4, 75, 75, 1]
    assert figures["mistakes"][0]["source"].endswith("3.png, zone 2")


def test_with_one_zone_pictures_teach_that_zone_and_other_zones_stay(shelf_project, tmp_path):
    path = shutil.copyfile(shelf_project, tmp_path / "p.fewcam")
    open_project(path, zones={"right": (50, 0, 50, 50)}).teach("red", shelf("blue", "red"))
    with Project(path) as project:
        assert [zone.corners for zone in project.zones()] == [(0, 0, 0.5, 1), (0.5, 0, 1, 0.5)]
        shot = project.picture(project.contents().classes[-1].shots[0].id)
    assert (shot.shape, shot.mean(axis=(0, 1)).tolist()) == ((100, 200, 3), pytest.approx([255, 0, 0], abs=3))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--zone", "1,2,3,4"], "a name and its numbers"),
        (["--zone", "a=1,2,3,4", "--zone", "a=5,6,7,8"], "Two zones are called “a”"),
        (["--hold", "nan"], "The hold time must be"),
    ],
)
def test_bad_flags_are_refused(shelf_project, flags, cause):
    done = fewcam("predict", shelf_project, "demo", *flags)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_each_zone_reaches_every_output_after_the_hold_time(shelf_project, tmp_path):
    rights = ["tomato"] * 4 + ["milk"] + ["tomato"] * 2 + ["milk"] * 5
    video = write_frames(tmp_path / "a.avi", [Image.fromarray(shelf("lime", name)) for name in rights])
    zones = "--zone", "l/#=0,0,50,100", "--zone", "right=50,0,100,0,100,100,55,100"
    with broker(tmp_path) as mqtt, osc_receiver() as osc, board(tmp_path) as port:
        targets = tmp_path / "a.csv", osc.target, port.target, f"mqtt://{mqtt.address}/shelf"
        outputs = [word for target in targets for word in ("--output", target)]
        more = "--hold", 0.5, "--send", "changes", "--json", "--draw", tmp_path / "drawn"
        done = fewcam("predict", shelf_project, video, *zones, *outputs, *more)
        assert [line["zones"]["right"]["label"] for line in json_lines(done.stdout)] == ["tomato"] * 10 + ["milk"] * 2
        assert [line.partition("\t")[2] for line in port.take(2)] == ["12", "13"]
        osc.fetch()
        states = [(each[1], each[4]) for each in osc.messages if each[0] == "/fewcam/zone"]
        assert states == [("l/#", "lime"), ("right", "tomato"), ("l/#", "lime"), ("right", "milk")]
        with listening(mqtt, status=True) as late:
            retained = dict(late.take(7))
    sensors = [json.loads(text) for topic, text in retained.items() if topic.startswith("homeassistant/")]
    assert {
        each["name"]: jinja2.Template(each["value_template"]).render(
            value_json=json.loads(retained[each["state_topic"]])
        )
        for each in sensors
    } == {"Label": "lime", "l/#": "lime", "right": "milk"}
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert [json.loads(row["zones"])["right"] for row in csv.DictReader(file)] == ["tomato", "milk"]
