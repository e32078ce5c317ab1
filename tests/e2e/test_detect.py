import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from fewcam.app.cli.main import run
from fewcam.core import open_project
from fewcam.core.pictures.video import video_frames
from fewcam.core.workflow.project import Project
from helpers.command import fewcam, json_lines
from helpers.data import data
from helpers.exported import session_of
from helpers.receivers import board, broker, listening, osc_receiver
from helpers.scenes import lay, overlap, scene, table, write_coco, write_frames


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    """With a class that was not taught, and some wrong and missing boxes, so that no figure is a round 100."""
    scenes = [scene(["lime", "tomato", "garlic", "lime", "tomato"], seed) for seed in range(60, 64)]
    scenes[0][1].pop()
    scenes[1][1][0] = "tomato", scenes[1][1][0][1]
    return write_coco(tmp_path_factory.mktemp("unseen") / "test", scenes)


def test_real_photographs_are_taught_from_their_annotations_and_found(tmp_path):
    taught = fewcam("teach", tmp_path / "p.fewcam", data("scenes", "nuts"))
    assert (taught.returncode, "9 boxes" in taught.stdout, "Left out the test part" in taught.stderr) == (0, True, True)
    figures = json.loads(fewcam("evaluate", tmp_path / "p.fewcam", data("scenes", "nuts"), "--json").stdout)
    assert (figures["pictures"], min(figures["ap50"], figures["precision"], figures["recall"]) > 88) == (16, True)


def test_evaluate_agrees_with_pycocotools(fruit_project, unseen, tmp_path):
    figures = json.loads(fewcam("evaluate", fruit_project, unseen, "--json", "--report", tmp_path / "r.html").stdout)
    truth = COCO(unseen / "_annotations.coco.json")
    truth.dataset["info"] = {}
    numbers = {each["name"]: each["id"] for each in truth.cats.values()}
    lines = json_lines(fewcam("predict", fruit_project, unseen, "--json", "--min-score", 0).stdout)
    found = [
        {"image_id": at, "category_id": numbers[each["label"]], "bbox": each["box"], "score": each["score"]}
        for at, line in enumerate(lines)
        for each in line["objects"]
    ]
    theirs = COCOeval(truth, truth.loadRes(found), "bbox")
    theirs.evaluate(), theirs.accumulate(), theirs.summarize()
    assert 30 < figures["ap50"] == pytest.approx(100 * theirs.stats[1], abs=0.01)
    assert (figures["count_error"] >= 1, "no boxes of “garlic”" in figures["notes"][0]) == (True, True)
    assert (tmp_path / "r.html").read_text().count("<img") == len(figures["mistakes"]) == 4


def test_without_data_each_picture_is_left_out_in_turn(fruit_project, capsys):
    assert run(["evaluate", str(fruit_project), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["pictures"], figures["ap50"] > 80) == (3, True)


def test_every_output_carries_the_objects_and_a_video_is_drawn(fruit_project, tmp_path):
    frames = [table(index) for index in range(4)]
    for index, frame in enumerate(frames):
        lay(frame, "Lime", 3, (120 + 90 * index, 100, 120, 120))
    video, drawn = write_frames(tmp_path / "belt.avi", frames), tmp_path / "drawn"
    with osc_receiver() as osc, broker(tmp_path) as mqtt, listening(mqtt) as heard, board(tmp_path) as port:
        targets = (
            osc.target,
            f"mqtt://{mqtt.address}/a",
            f"{port.target}?wait=0",
            tmp_path / "a.csv",
            f"{tmp_path}/a.jsonl?send=changes",
        )
        options = "--json", "--line", "50,0,50,100", "--draw", drawn, *(f"--output={each}" for each in targets)
        lines = json_lines(fewcam("predict", fruit_project, video, *options).stdout)
        (found,) = lines[-1]["objects"]
        assert (found["track"], lines[-1]["crossings"]["lime"]) == (1, {"left": 0, "right": 1})
        assert heard.take(4)[-1]["objects"] == [found]
        assert port.take(4)[-1].split("\t")[1:] == ["1:1", ",".join(map(str, found["box"]))]
        assert osc.take(2) == [["/fewcam/count", "lime", 1], ["/fewcam/count", "tomato", 0]]
        assert osc.until(lambda message: message[0] == "/fewcam/object")[3] == "lime"
    header, *rows = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert (header.endswith(",familiarity,counts,objects,crossings"), '""lime"": 1' in rows[0]) == (True, True)
    assert len(json_lines((tmp_path / "a.jsonl").read_text())) == 2
    painted = [frame.pixels for frame in video_frames(drawn / "belt.mp4")]
    left, top, _, height = found["box"]
    edge = painted[-1][top + height // 2, left - 1 : left + 3].astype(int)
    assert (len(painted), (edge[:, 0] - edge[:, 2]).max() > 80) == (4, True), "the class's orange, on a grey table"


def test_drawing_into_the_inputs_folder_replaces_nothing(fruit_project, tmp_path):
    scene(["lime"], 70)[0].save(picture := tmp_path / "a.jpg")
    before, done = picture.read_bytes(), fewcam("predict", fruit_project, picture, "--draw", tmp_path)
    assert (done.stdout.split("\t")[1], picture.read_bytes(), (tmp_path / "a (2).jpg").exists()) == (
        "1 × lime\n",
        before,
        True,
    )


@pytest.mark.parametrize("format", ["coco", "yolo", "voc"])
def test_an_export_is_read_back_as_the_same_pictures_and_boxes(fruit_project, tmp_path, format):
    with Project(tmp_path / shutil.copy(fruit_project, tmp_path), write=True) as project:
        project.rename_class(1, "no: <é> & #1")
    project = open_project(tmp_path / "fruit.fewcam")
    project.export(tmp_path / "out", format)
    assert (project.teach_classes(tmp_path / "out"), project.classes) == (0, {"no: <é> & #1": 6, "tomato": 6})
    with Project(project.path) as reader:
        assert len(reader.contents().scenes) == len(list(tmp_path.glob("out/**/*.jpg"))) == 3


def test_the_onnx_file_gives_the_same_boxes_with_onnxruntime_alone(fruit_project, unseen, tmp_path):
    fewcam("export", fruit_project, tmp_path / "p.onnx").check_returncode()
    session = session_of(tmp_path / "p.onnx")
    labels = json.loads(session.get_modelmeta().custom_metadata_map["labels"])
    scene(["lime", "tomato"], 71, (1500, 1100))[0].save(tmp_path / "large.jpg")
    table(0).save(tmp_path / "empty.jpg")
    for line in json_lines(fewcam("predict", fruit_project, tmp_path, "--json", "--precision", "float32").stdout):
        boxes, scores, classes = session.run(
            ["boxes", "scores", "classes"], {"image": np.asarray(Image.open(line["source"]))}
        )
        assert len(boxes) == len(line["objects"]) == 2 * ("large" in line["source"])
        for box, score, index in zip(boxes, scores, classes, strict=True):
            (same,) = [each for each in line["objects"] if overlap(each["box"], box) > 0.97]
            assert (labels[index], score) == (same["label"], pytest.approx(same["score"], abs=0.03))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--label fig", "taught with boxes"),
        ("--head ncm", "head does not apply"),
        ("--model hands", "projects that classify"),
        ("--line 1,2,3", "A line is"),
        ("--task classify --label a", "Start a new project"),
    ],
)
def test_what_does_not_fit_the_task_is_refused_and_changes_nothing(
    fruit_project, unseen, tmp_path, capsys, options, cause
):
    path = tmp_path / shutil.copy(fruit_project, tmp_path)
    assert (run(["teach", str(path), str(unseen), *options.split()]), cause in capsys.readouterr().err) == (2, True)
    assert open_project(path).classes == {"lime": 6, "tomato": 6}
