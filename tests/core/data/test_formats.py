"""The shapes of each format, and which picture an annotation lands on. Pictures are 200 × 100."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from fewcam.core.data.annotations.data_set import annotated_pictures, implies_detection
from fewcam.core.data.examples import examples_of_class, examples_of_class_folders, names_its_classes
from fewcam.core.errors import InputNote, PictureError
from helpers import annotation_files as tools

NUT, BOLT = ("nut", 20, 20, 80, 60), ("bolt, large", 100, 50, 160, 90)
TURNED = ("nut", 90, 20, 110, 80)
"""A rectangle of 60 × 20 in the picture's centre, after a quarter turn."""


def write(folder, pictures, files):
    for name, data in (dict.fromkeys(pictures.split()) | files).items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if data is None:
            Image.new("RGB", (200, 100), "teal").save(path)
        else:
            data = data if isinstance(data, str | bytes) else json.dumps(data)
            path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


@pytest.fixture
def read(tmp_path):
    """Returns each picture's boxes in pixels, the errors and the notes."""

    def read(files, pictures="a.jpg"):
        said, taught = [], {}
        for each in annotated_pictures(write(tmp_path, pictures, files), said.append):
            try:
                boxes = [(box.label, *np.multiply(box.corners, (200, 100) * 2).round()) for box in each.read()[1]]
                taught[each.path.relative_to(tmp_path).as_posix()] = boxes
            except PictureError as error:
                said.append(error)
        return taught, *(" ".join(str(e) for e in said if isinstance(e, InputNote) == kind) for kind in (False, True))

    return read


def coco(**annotation):
    whole = json.loads(tools.coco({"a.jpg": [NUT]}))
    whole["annotations"][0] |= annotation
    return {"x.json": whole}


def voc(body):
    return {"a.xml": f"<annotation><object><name>nut</name>{body}</object></annotation>"}


def cvat(body):
    return {"x.xml": f'<annotations><image name="a.jpg" width="200" height="100">{body}</image></annotations>'}


def labelme(*shapes):
    keys = ("shape_type", "points", "group_id")
    shapes = [{"label": "nut", **dict(zip(keys, shape, strict=False))} for shape in shapes]
    return {"a.json": {"imagePath": "..\\old\\a.jpg", "shapes": shapes}}


def label_studio(*values):
    result = [{"id": "r", "original_width": 200, "original_height": 100, "value": value} for value in values]
    return {"x.json": [{"data": {"img": "s3://b/a.jpg?key=1"}, "annotations": [{"result": result}]}]}


def yolo(text, **more):
    return {"classes.txt": "nut", "a.txt": text, **more}


SIDES = "<bndbox><xmin>70</xmin><ymin>40</ymin><xmax>130</xmax><ymax>60</ymax></bndbox>"
PERCENT = {"x": 45, "y": 20, "width": 10, "height": 60}
SHAPES = {
    "COCO from CVAT": coco(bbox=[70, 40, 60, 20], attributes={"rotation": 90}),
    "COCO with iscrowd as text": coco(bbox=["90", 20, 20, 60], iscrowd="0"),
    "COCO with a mask": coco(bbox=[90, 20, 20, 60], segmentation={"counts": "x"}, attributes={"rotation": 90}),
    "VOC from CVAT": voc(
        SIDES + "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"
    ),
    "roLabelImg": voc(f"<robndbox><cx>100</cx><cy>50</cy><w>60</w><h>20</h><angle>{math.pi / 2}</angle></robndbox>"),
    "CVAT box": cvat('<box label="nut" xtl="70" ytl="40" xbr="130" ybr="60" rotation="270.00"/>'),
    "CVAT ellipse": cvat('<ellipse label="nut" cx="100" cy="50" rx="30" ry="10" rotation="90"/>'),
    "CVAT polygon": cvat('<polygon label="nut" points="90.0,20;110,30;95,80"/>'),
    "CVAT mask": cvat('<mask label="nut" rle="0, 1200" left="90" top="20" width="20" height="60"/>'),
    "labelme rotated": labelme(("oriented_rectangle", [[100, 20], [110, 22], [100, 80], [90, 78]])),
    "labelme pieces": labelme(
        ("polygon", [[90, 20], [110, 20], [99, 30]], 0), ("polygon", [[95, 70], [99, 70], [99, 80]], 0)
    ),
    "Label Studio turns about a corner": label_studio(
        {"x": 55, "y": 20, "width": 30, "height": 20, "rotation": 90, "rectanglelabels": ["nut"]}
    ),
    "Label Studio ellipse": label_studio({"x": 50, "y": 50, "radiusX": 5, "radiusY": 30, "ellipselabels": ["nut"]}),
    "Label Studio polygon": label_studio({"points": [[45, 20], [55, 30], [50, 80]], "polygonlabels": ["nut"]}),
    "Label Studio with the label apart": label_studio(PERCENT, {**PERCENT, "labels": ["nut"]}),
    "Label Studio JSON-MIN": {
        "x.json": [{"id": 1, "annotator": 1, "image": "/a.jpg", "label": [{**PERCENT, "rectanglelabels": ["nut"]}]}]
    },
    "Edge Impulse info.labels": {
        "info.labels": {
            "files": [
                {"path": "a.jpg", "boundingBoxes": [{"label": "nut", "x": 90, "y": 20, "width": 20, "height": 60}]}
            ]
        }
    },
    "a spreadsheet's CSV": {
        "x.csv": "Class;XMin;YMin;XMax;YMax;File name\r\nnut;90,0;20;110;80;a.jpg".encode("utf-16")
    },
    "YOLO confidence": yolo("0 .5 .5 .1 .6 .91"),
    "YOLO track": yolo("0 .5 .5 .1 .6 17"),
    "YOLO confidence and first track": yolo("0 .5 .5 .1 .6 .91 1"),
    "YOLO confidence and track": yolo("0 .5 .5 .1 .6 .91 17"),
    "YOLO triangle": yolo("0 .45 .2 .55 .3 .5 .8"),
    "YOLO rotated, with confidence and track": yolo("0 .5 .2 .55 .22 .5 .8 .45 .78 .91 1"),
    "YOLO polygon, with confidence": yolo("0 .5 .2 .55 .22 .55 .5 .5 .8 .45 .78 .45 .4 .91"),
    "YOLO polygon, with confidence and track": yolo("0 .5 .2 .55 .22 .55 .5 .5 .8 .45 .78 .45 .4 .91 3"),
    "YOLO keypoints with flags": yolo("0 .5 .5 .1 .6 .5 .3 2 0 0 0 .52 .7 1"),
    "YOLO predicted keypoints": yolo("0 .5 .5 .1 .6 .5 .3 .98 .47 .5 .7 .52 .7 .99 .91"),
    "YOLO declared keypoints": yolo("0 .5 .5 .1 .6 .5 .3 .52 .7", **{"data.yaml": "kpt_shape: [2, 2]\nnames: [nut]"}),
}


@pytest.mark.parametrize("case", SHAPES)
def test_each_shape_becomes_the_box_around_it(read, tmp_path, case):
    assert (read(SHAPES[case]), implies_detection(tmp_path)) == (({"a.jpg": [TURNED]}, "", ""), True)


def test_a_circle_is_given_by_its_centre_and_a_point_on_it(read):
    assert read(labelme(("circle", [[100, 50], [106, 58]])))[0] == {"a.jpg": [("nut", 90, 40, 110, 60)]}


def test_cvats_tracks_give_a_box_on_each_frame_until_they_leave(read):
    box = '<box frame="{}" outside="{}" xtl="20" ytl="20" xbr="80" ybr="60"/>'
    xml = f'<annotations><track id="0" label="nut">{box.format(0, 0)}{box.format(1, 1)}</track></annotations>'
    taught, errors, _ = read({"annotations.xml": xml}, "images/frame_000000.PNG images/frame_000001.PNG")
    assert (taught, errors) == ({"images/frame_000000.PNG": [NUT]}, "")


def test_label_studios_skipped_tasks_are_not_empty_scenes_and_one_labelling_of_each_task_counts(read):
    first, second, skipped = json.loads(tools.label_studio({"a.jpg": [BOLT], "x.jpg": [NUT], "b.jpg": []}))
    first["annotations"] += second["annotations"]
    skipped["annotations"][0]["was_cancelled"] = True
    taught, _, notes = read({"x.json": [first, skipped]}, "a.jpg b.jpg")
    assert (taught, "labelled 2 times" in notes, "no annotations: b.jpg" in notes) == ({"a.jpg": [NUT]}, True, True)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (coco(category_id=9), "its category is not listed"),
        (coco(bbox=[0.1, 0.1, 0.5, 0.5]), "counts in pixels"),
        (coco(bbox=[300, 1, 9, 9]), "lies outside the picture"),
        (coco(iscrowd="1"), "a crowd is not taught"),
        (labelme(("point", [[5, 5]])), "“point”"),
        (cvat('<tag label="nut"/>'), "labels the whole picture"),
        (cvat('<polyline label="nut" points="1,1;9,9"/>'), "“polyline”"),
        (yolo("0 .5 .5 .1 .6 37.5"), "neither a confidence nor a track id"),
        (yolo("0 .5 .5 .1 .6", **{"data.yaml": "names: [bolt]"}), "the lists of names differ"),
        ({"a.txt": "0 .5 .5 .1 .6", "data.yaml": "names: [nut"}, "data.yaml: it is damaged"),
        ({"x.csv": "filename,class,xmin,ymin,xmax,ymax\na.jpg,m,8,1,1,9,9"}, "more cells than the header"),
    ],
)
def test_a_picture_with_no_usable_annotation_is_left_out_and_not_taught_as_empty(read, files, reason):
    taught, *said = read(files)
    assert (taught, reason in " ".join(said), "none of its annotations" in " ".join(said)) == ({}, True, True)


def test_two_files_that_disagree_about_an_object_are_named(read):
    taught, errors, _ = read(
        {"x.json": tools.coco({"a.jpg": [NUT]}), "a.xml": tools.voc({"a.jpg": [("Maçã", *NUT[1:])]})}
    )
    assert (len(taught["a.jpg"]), "“Maçã”" in errors, "“nut”" in errors) == (1, True, True)


@pytest.mark.parametrize(
    ("source", "names", "pictures", "found"),
    [
        ("x.json", "1.jpg 2.jpg", "2.jpg old/1.jpg", "2.jpg"),
        ("x.json", "1.jpg 2.jpg", "images/2.jpg previews/1.jpg", "images/2.jpg"),
        ("x.json", "1.jpg 2.jpg", "1.png 2.jpg", "2.jpg"),
        ("x.json", "1.jpg 2.jpg", "1.png 2.png", "1.png 2.png"),
        ("x.json", "1.jpg", "monday/1.jpg tuesday/1.jpg", ""),
        ("x.json", "1.jpg 2.jpg", "part1/1.jpg part2/2.jpg", "part1/1.jpg part2/2.jpg"),
        ("x.json", "monday/1.jpg", "tuesday/1.jpg", ""),
        ("x.json", "C:\\scans\\1.jpg", "batch/1.jpg", "batch/1.jpg"),
        ("x.json", "/home/monday/1.jpg /home/tuesday/1.jpg", "tuesday/1.jpg", "tuesday/1.jpg"),
        ("x.json", "/home/monday/1.jpg /home/tuesday/1.jpg", "1.jpg", ""),
        ("train/x.json", "1.jpg", "valid/1.jpg", ""),
        ("annotations/instances_val2017.json", "1.jpg", "train2017/1.jpg val2017/2.jpg", ""),
        ("annotations/instances_val2017.json", "1.jpg", "train2017/1.jpg val2017/1.jpg", "val2017/1.jpg"),
        ("export/x.json", "1.jpg", "shelf/1.jpg", "shelf/1.jpg"),
    ],
)
def test_an_annotation_lands_on_the_picture_that_it_names_or_on_none(read, source, names, pictures, found):
    taught, errors, _ = read({source: tools.coco({name: [NUT] for name in names.split()})}, pictures)
    assert taught == {name: [NUT] for name in found.split()}
    assert ("not found" in errors) == (len(taught) < len(names.split()))


def test_a_copied_file_that_still_names_its_original_does_not_add_to_it(read):
    files = {"a.xml": tools.voc({"a.jpg": [NUT]}), "b.xml": tools.voc({"a.jpg": [BOLT]})}
    taught, errors, _ = read(files | {"d.xml": tools.voc({"c.jpg": [BOLT]})}, "a.jpg c.jpg")
    assert (taught, "b.xml" in errors) == ({"a.jpg": [NUT], "c.jpg": [BOLT]}, True)


@pytest.mark.parametrize("tool", tools.SIDECARS)
@pytest.mark.parametrize(("folders", "detects"), [(("monday", "tuesday"), True), (("nuts", "bolt, large"), False)])
def test_folders_are_classes_only_if_their_boxes_agree(tmp_path, tool, folders, detects):
    files = {"classes.txt": "\n".join(tools.CLASSES)}
    for folder, box in zip(folders, (NUT, BOLT), strict=True):
        files |= {f"{folder}/1.jpg": None, f"{folder}/1{tools.SIDECARS[tool]}": tool({"1.jpg": [box]})}
    assert implies_detection(write(tmp_path, "", files)) == detects
    said = []
    assert len(examples_of_class_folders(tmp_path, said.append)) == 2
    assert "Passed over the boxes in 2 files" in str(*said)


@pytest.mark.parametrize(
    "files",
    [
        cvat('<tag label="nut"/>'),
        label_studio({"choices": ["nut"]}),
        {"images/a.json": {"imagePath": "a.jpg", "shapes": [], "flags": {"nut": True, "bolt": False}}},
    ],
)
def test_a_label_for_the_whole_picture_is_its_class(tmp_path, files):
    assert not implies_detection(write(tmp_path, "images/a.jpg", files))
    assert [each.label for each in examples_of_class_folders(tmp_path, pytest.fail)] == ["nut"]


@pytest.mark.parametrize(
    ("pictures", "files", "reason"),
    [
        ("images/1.jpg", {"x.json": tools.coco({"1.jpg": []})}, "has no labels in x.json"),
        ("monday/1.jpg tuesday/1.jpg", {"x.csv": "file,label\n1.jpg,nut\n1.jpg,bolt"}, "give the picture's whole path"),
    ],
)
def test_folders_do_not_stand_in_for_labels_that_are_missing(tmp_path, pictures, files, reason):
    said = []
    assert examples_of_class_folders(write(tmp_path, pictures, files), said.append) == []
    assert reason in str(*said)


def test_labels_of_the_other_kind_are_named(read, tmp_path):
    assert "Passed over x.csv" in read(coco() | {"x.csv": "file,label\na.jpg,day"})[2]
    said = []
    assert len(examples_of_class("day", [tmp_path], said.append)) == 1
    assert "Passed over the boxes in 1 file" in str(*said)


UNREADABLE = {
    "via.json": {"1.jpg9": {"filename": "1.jpg", "regions": [{"shape_attributes": {"x": 1, "y": 1}}]}},
    "monday/1.jpg.json": {"objects": [{"classTitle": "nut", "points": {"exterior": [[1, 1], [9, 9]]}}]},
    "monday/1.txt": "Car 0.00 0 -1.58 587.01 173.33 614.12 200.12",
    "training.xml": "<dataset><image file='monday/1.jpg'><box top='1' left='1'/></image></dataset>",
    "boxes.csv": "monday/1.jpg,1,1,9,9,nut\ntuesday/1.jpg,1,1,9,9,nut",
    "labels.json": {"monday/1.jpg": "nut"},
    "metadata.jsonl": {"file_name": "monday/1.jpg", "objects": {"bbox": [[1, 1, 9, 9]]}},
    "cut short.json": tools.coco({"1.jpg": [NUT]})[:60],
}


@pytest.mark.parametrize("pictures", ["monday/1.jpg tuesday/1.jpg", "images/1.jpg", "1.jpg"])
@pytest.mark.parametrize("name", UNREADABLE)
def test_an_annotation_file_that_cannot_be_read_is_named_and_no_folder_passes_for_a_class(tmp_path, name, pictures):
    write(tmp_path, pictures, {name: UNREADABLE[name]})
    assert names_its_classes(tmp_path)  # Or the window would teach the whole folder as one class.
    for reader in (examples_of_class_folders, annotated_pictures):
        said = []
        assert reader(tmp_path, said.append) == []
        assert f"Cannot read {tmp_path / name}" in str(said[0]) and not isinstance(said[0], InputNote)


def test_captions_and_a_cameras_notes_do_not_stop_class_folders(tmp_path):
    files = {"cat/1.txt": "A cat, 3 years old.", "dog/2.jpg.json": {"title": "2.jpg"}, "train.txt": "cat/1.jpg 0"}
    said = []
    assert len(examples_of_class_folders(write(tmp_path, "cat/1.jpg dog/2.jpg", files), said.append)) == 2
    assert ([type(each) for each in said], implies_detection(tmp_path)) == ([InputNote], False)


@pytest.mark.parametrize("tool", tools.LISTS)
def test_a_file_given_by_itself_finds_its_pictures_or_names_them(tmp_path, tool):
    name = f"x{tools.LISTS[tool]}"
    file, said = write(tmp_path, "images/a.jpg", {name: tool({"a.jpg": [NUT], "b.jpg": [NUT]})}) / name, []
    assert (implies_detection(file), len(annotated_pictures(file, said.append))) == (True, 1)
    assert "1 picture not found" in str(*said)
