"""Boxes as labelling tools write them. Every layout holds the same two, on a picture of 200 × 100."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from fewcam.core.data.annotations.data_set import annotated_pictures, implies_detection
from fewcam.core.errors import InputNote, UsageError
from fewcam.core.pictures.region import Region

BOXES = [("no", (0.1, 0.2, 0.4, 0.6)), ("Maçã", (0.5, 0.5, 1.0, 1.0))]
YOLO = "0 0.25 0.4 0.3 0.4\n1 0.8 0.8 0.6 0.6\n"
NAMES = "no\nMaçã\n"


def coco(name, first=None, size=(200, 100)):
    categories = [{"id": at, "name": text} for at, text in enumerate(["objects", "no", "Maçã"])]
    boxes = [first or {"bbox": [20, 20, 60, 40]}, {"bbox": [100, 50, 120.5, 60]}]
    annotations = [{"id": at, "image_id": 7, "category_id": at, **box} for at, box in enumerate(boxes, 1)]
    images = [{"id": 7, "file_name": name, "width": size[0], "height": size[1]}]
    return json.dumps({"images": images, "categories": categories, "annotations": annotations})


def voc(name="a.jpg", size=(200, 100), first=(20, 20, 80, 60)):
    def thing(label, box):
        sides = "".join(f"<{tag}>{at}</{tag}>" for tag, at in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
        return f"<object><name>{label}</name><difficult>0</difficult><bndbox>{sides}</bndbox></object>"

    head = f"<filename>{name}</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation>{head}{thing('no', first)}{thing('Maçã', ('100.0', 50, 201, 101))}</annotation>"


LAYOUTS = {
    "Roboflow COCO": {
        "train/a.jpg": None,
        "train/_annotations.coco.json": coco("a.jpg"),
        "test/a.jpg": None,
        "test/_annotations.coco.json": coco("a.jpg", {"bbox": [0, 0, 9, 9]}),
        "README.roboflow.txt": "Exported.",
    },
    "CVAT COCO": {"images/default/a.jpg": None, "annotations/instances_default.json": coco("a.jpg")},
    "Label Studio COCO": {"images/1f-a b.jpg": None, "result.json": coco("..\\media\\upload\\3\\1f-a%20b.jpg")},
    "COCO polygons": {"a.jpg": None, "x.json": coco("a.jpg", {"bbox": [], "segmentation": [[20, 30, 80, 20, 50, 60]]})},
    "Roboflow YOLO": {
        "data.yaml": "train: ../train/images\nnc: 2\nnames: ['no', 'Maçã']\n",
        "train/images/a.jpg": None,
        "train/labels/a.txt": YOLO.strip(),
        "test/images/a.jpg": None,
        "test/labels/a.txt": "",
    },
    "Ultralytics polygons": {
        "data.yaml": "names:\n  0: no\n  1: Maçã\n",
        "images/val/a.jpg": None,
        "labels/val/a.txt": "0 0.1 0.2 0.4 0.3 0.2 0.6\n1 0.5 0.5 1 0.5 1 1 0.5 1\n",
    },
    "CVAT YOLO": {
        "obj.names": NAMES,
        "train.txt": "data/obj_train_data/a.jpg",
        "obj_train_data/a.jpg": None,
        "obj_train_data/a.txt": YOLO,
    },
    "Label Studio YOLO": {
        "classes.txt": NAMES,
        "notes.json": '{"categories": []}',
        "images/a.jpg": None,
        "labels/a.txt": YOLO,
    },
    "labelImg YOLO from Notepad": {
        "classes.txt": "\ufeff" + NAMES.replace("\n", "\r\n"),
        "a.JPG": None,
        "a.txt": "\ufeff" + YOLO.replace("\n", " \r\n\r\n"),
    },
    "labelImg VOC": {"a.jpg": None, "a.xml": voc("renamed since.jpg", size=(0, 0))},
    "CVAT VOC": {"JPEGImages/a.jpg": None, "Annotations/a.xml": voc(), "ImageSets/Main/default.txt": "a"},
}


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode()) if text is not None else Image.new("RGB", (200, 100)).save(path, "JPEG")
    return folder


def read(place, **options):
    """Each picture's boxes, and the errors."""
    said = []
    pictures = [each.read()[1] for each in annotated_pictures(place, said.append, **options)]
    return pictures, [str(each) for each in said if not isinstance(each, InputNote)]


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_tools_export_gives_the_same_boxes(tmp_path, layout, zipped):
    place = write(tmp_path / "set", LAYOUTS[layout])
    place = tmp_path / shutil.make_archive(place, "zip", tmp_path, "set") if zipped else place
    assert (read(place), implies_detection(place)) == (([BOXES], []), True)


def test_a_coco_file_or_one_part_can_be_given_by_itself(tmp_path):
    assert read(write(tmp_path / "a", LAYOUTS["CVAT COCO"]) / "annotations/instances_default.json") == ([BOXES], [])
    assert read(write(tmp_path / "b", LAYOUTS["Roboflow YOLO"]) / "train") == ([BOXES], [])


def test_evaluation_takes_the_test_part_where_an_empty_label_file_is_a_picture_of_nothing(tmp_path):
    assert read(write(tmp_path, LAYOUTS["Roboflow YOLO"]), test=True) == ([[]], [])


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"x.json": coco("a.jpg", {"bbox": [20, "wide", 1, 1]})}, "annotation 1 of"),
        ({"x.json": coco("a.jpg", {"bbox": [1, 1, 9, 9], "category_id": 9})}, "its category is not listed"),
        ({"x.json": coco("a.jpg", {"bbox": [300, 1, 9, 9]})}, "lies outside the picture"),
        ({"a.xml": voc(first=(1, 1, "nan", 9))}, "object 1 of"),
        ({"classes.txt": NAMES, "a.txt": "5 .5 .5 .1 .1\n" + YOLO.split("\n")[1]}, "line 1 of"),
        ({"classes.txt": NAMES, "a.txt": "0 50 40 60 40\n" + YOLO.split("\n")[1]}, "not shares of the picture"),
    ],
)
def test_a_bad_annotation_is_named_and_the_rest_go_on(tmp_path, files, named):
    pictures, (error,) = read(write(tmp_path, {"a.jpg": None, **files}))
    assert (pictures, named in error) == ([BOXES[1:]], True)


def test_a_damaged_file_is_named_and_its_picture_is_not_taught_as_empty(tmp_path):
    files = {
        "a.jpg": None,
        "a.xml": voc(),
        "b.jpg": None,
        "b.xml": voc()[:50],
        "c.jpg": None,
        "c.txt": "A caption.",
        "d.jpg": None,
    }
    pictures, errors = read(write(tmp_path, files))
    assert (pictures, "b.xml" in errors[0], "c.txt" in errors[1]) == ([BOXES], True, True)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("honoured", [True, False])
def test_a_box_lands_on_its_object_whether_or_not_the_tool_turned_the_picture(tmp_path, orientation, honoured):
    stored, exif = np.zeros((100, 200, 3), np.uint8), Image.Exif()
    stored[20:60, 20:80], exif[0x0112] = 255, orientation
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif)
    # Where the stated size cannot tell, the tool is taken to have turned it.
    seen = (
        stored
        if not honoured and orientation > 4
        else np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg")))
    )
    box = Image.fromarray(seen[..., 0] > 128).getbbox()
    write(tmp_path, {"a.xml": voc(size=seen.shape[1::-1], first=box)})
    picture, boxes, _ = annotated_pictures(tmp_path, lambda _: None)[0].read()
    found = np.multiply(boxes[0].corners, picture.shape[1::-1] * 2).round()
    assert tuple(found) == Image.fromarray(picture[..., 0] > 128).getbbox()


def test_a_region_for_stills_cuts_the_boxes_with_the_picture(tmp_path):
    (annotated,) = annotated_pictures(write(tmp_path, LAYOUTS["CVAT VOC"]), pytest.fail)
    picture, boxes = annotated.read_within(Region.of_percentages([0, 0, 50, 100]))
    assert (picture.shape, boxes) == ((100, 100, 3), [("no", (0.2, 0.2, 0.8, 0.6))])
    annotated.read_within(Region.of_percentages([0, 0, 50, 100]), (said := []).append)
    assert "1 box of" in str(*said)


def test_class_folders_stay_a_classification_whatever_lies_in_them_and_plain_pictures_are_refused(tmp_path):
    assert not implies_detection(write(tmp_path / "a", {"cat/a.jpg": None, "cat/a.xml": voc(), "dog/b.jpg": None}))
    with pytest.raises(UsageError, match="has no pictures with boxes"):
        read(write(tmp_path / "b", {"a.jpg": None}))
