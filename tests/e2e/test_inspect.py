import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from fewcam.app.cli.main import run
from fewcam.core.errors import UsageError
from fewcam.core.tasks.inspect.folders import examples_of_parts
from helpers.command import fewcam, json_lines
from helpers.data import data, plain
from helpers.exported import session_of
from helpers.parts import tag
from helpers.receivers import board, osc_receiver
from helpers.scenes import part, table, write_parts


def test_real_parts_are_taught_from_mvtecs_layout_and_their_faults_caught(tmp_path):
    for folder, count in (("train/good", 6), ("test/good", 8), ("test/faulty", 8), ("ground_truth/faulty", 8)):
        (tmp_path / "set" / folder).mkdir(parents=True)
        for file in sorted(data("parts", "cookies", folder).iterdir())[:count]:
            shutil.copy(file, tmp_path / "set" / folder)
    assert "Added 6 shots" in fewcam("teach", tmp_path / "p.fewcam", tmp_path / "set", "--task", "inspect").stdout
    figures = json.loads(fewcam("evaluate", tmp_path / "p.fewcam", tmp_path / "set", "--json").stdout)
    assert (figures["pictures"], figures["auroc"] > 95, figures["caught"] >= 75, figures["false_alarms"] <= 25) == (
        16,
        1,
        1,
        1,
    )


@pytest.mark.parametrize(
    ("folders", "verdicts"),
    [
        (["OK", "scratch", "bad"], [1, 2, 2]),
        (["train/good", "test/good", "test/bent"], [1]),
        (["good/monday", "good/tuesday"], [1, 1]),
    ],
)
def test_folders_say_which_parts_are_good(tmp_path, folders, verdicts):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        Image.fromarray(plain(0)).save(tmp_path / folder / "a.png")
    assert sorted(example.label for example in examples_of_parts(tmp_path, lambda _: None)) == verdicts


@pytest.mark.parametrize(
    ("folders", "cause"),
    [(["cats", "dogs"], "no folder called good"), (["nut/train/good", "bolt/train/good"], "several kinds")],
)
def test_folders_that_do_not_say_are_refused(tmp_path, folders, cause):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        Image.fromarray(plain(0)).save(tmp_path / folder / "a.png")
    with pytest.raises(UsageError, match=cause):
        examples_of_parts(tmp_path, pytest.fail)


def test_the_report_shows_misses_and_false_alarms(tag_project, tmp_path, capsys):
    for folder, seeds, fault in (
        ("good", [20, 21, 22], None),
        ("good/wrongly", [30], "stain"),
        ("bent", [23], None),
        ("torn", [31], "missing"),
    ):
        write_parts(tmp_path / "new" / folder, seeds, fault)
    assert (
        run(["evaluate", str(tag_project), str(tmp_path / "new"), "--json", "--report", str(tmp_path / "r.html")]) == 0
    )
    figures, page = json.loads(capsys.readouterr().out), (tmp_path / "r.html").read_text()
    assert (figures["caught"], figures["false_alarms"], page.count("<img")) == (50, 25, 2)
    assert figures["reasons"] == {"missing": 1}
    assert ("caught faults: missing 1" in page, "something is extra here" in page) == (True, True)
    assert run(["evaluate", str(tag_project), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["pictures"] == 8


def test_predict_its_outputs_its_drawings_and_the_onnx_file_agree(tag_project, tmp_path):
    (new := tmp_path / "new").mkdir()
    stained, (left, top, width, height) = part(30, "stain")
    others = tag(31, "beside"), tag(21, "foreign"), tag(20, "small"), tag(20, "colour"), tag(20, "cut off")
    pictures = stained, part(20)[0], table(5, colour=(70, 80, 95)), *(picture for picture, _ in others)
    for name, picture in zip("abcdefgh", pictures, strict=True):
        picture.save(new / f"{name}.png")
    with osc_receiver() as osc, board(tmp_path) as port:
        options = "--draw", tmp_path / "drawn", f"--output={osc.target}", f"--output={port.target}?wait=0"
        options += (f"--output={tmp_path / 'log.csv'}",)
        lines = json_lines(fewcam("predict", tag_project, new, "--json", "--precision", "float32", *options).stdout)
        assert [line["label"] for line in lines] == ["faulty", "good", None, *["faulty"] * 5]
        assert [line.split("\t")[:2] for line in port.take(3)][::2] == [
            [f"2,{lines[0]['scores']['faulty']:.2f},faulty", f"{lines[0]['anomaly']:.2f}"],
            ["0,0.00,", ""],
        ]
        assert osc.until(lambda message: message[0] == "/fewcam/anomaly")[1] == pytest.approx(lines[0]["anomaly"])
        assert osc.until(lambda message: message[0] == "/fewcam/reasons")[1] == lines[0]["reasons"][0]
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [json.loads(row["reasons"]) for row in csv.DictReader(file)] == [line["reasons"] for line in lines]
    middle = top + height // 2, left + width // 2
    assert np.asarray(Image.open(tmp_path / "drawn/a.jpg"))[middle][0] > np.asarray(stained)[middle][0] + 60

    fewcam("export", tag_project, tmp_path / "p.onnx").check_returncode()
    session = session_of(tmp_path / "p.onnx")
    names = np.array(json.loads(session.get_modelmeta().custom_metadata_map["reasons"]))
    answers = [session.run(["present", "anomaly", "heat", "reasons"], {"image": np.asarray(each)}) for each in pictures]
    assert [bool(present) for present, *_ in answers] == [bool(line["label"]) for line in lines]
    assert [each[1] for each in answers] == pytest.approx([line["anomaly"] or 0 for line in lines], rel=0.08)
    assert [set(names[each[3]]) for each in answers] == [set(line["reasons"]) for line in lines]
    assert (answers[0][2].shape, answers[0][2][middle] > 1) == ((480, 640), True)
