"""Random data sets, with files missing, split and doubled: taught plus named equals written."""

import io
import random
import re
import zipfile
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from fewcam.core.data.annotations.data_set import annotated_pictures, implies_detection
from fewcam.core.data.examples import examples_of_class_folders
from fewcam.core.errors import PictureError
from helpers.annotation_files import CLASSES, HEIGHT, LISTS, SIDECARS, WIDTH, yolo

SEEDS = range(12)
FOLDERS = [("train", "valid"), ("monday", "tuesday"), ("day 1", "day 2")]
NAMES = ["1.jpg", "2.jpg", "a b.jpg"]
"""Every folder has the same ones, so that each picture has a namesake. Messages name up to three pictures."""

LAYOUTS = {
    "beside": ("{}", "{}"),
    "in each folder": ("{}/images", "{}/labels"),
    "mirrored": ("images/{}", "labels/{}"),
    "a list named for each folder": ("images/{}", "annotations"),
    "one list with paths": ("{}", "."),
}
"""Where a folder's pictures lie, and where its annotations do."""

CASES = [(write, layout) for write in LISTS for layout in LAYOUTS]
CASES += [(write, layout) for write in SIDECARS for layout in list(LAYOUTS)[:3]]


@pytest.fixture(scope="module")
def jpeg():
    Image.new("RGB", (WIDTH, HEIGHT), "teal").save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def saved(files, place, rng):
    """As a folder or a zip, perhaps inside another folder."""
    wrapper = rng.choice(["", "export/"])
    files = {wrapper + name.removeprefix("./"): data for name, data in files.items()}
    if rng.random() < 0.3:
        with zipfile.ZipFile(place := place.with_suffix(".zip"), "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return place
    for name, data in files.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return place


def path_of(file):
    return re.sub(r".*?(export/|set\d+/(export/)?)", "", "/".join(file.parts))


def random_boxes(rng, row):
    """Each picture has a row of its own, so that a box on the wrong picture shows. One box in five is bad."""
    lefts = rng.sample(range(0, WIDTH, 40), rng.randint(0, 3))
    return [(rng.choice(CLASSES), x if rng.random() > 0.2 else None, row * 16, x + 30, row * 16 + 12) for x in lefts]


def annotation_files(write, layout, written, rng):
    """Returns the files, and the boxes in them by picture, where a doubled box is there twice."""
    files, held = {"classes.txt": "\n".join(CLASSES)}, {key: [] for key in written}
    home = LAYOUTS[layout][1]
    for folder, name in written if write in SIDECARS else ():
        for each in {write: None, rng.choice([write, *SIDECARS]): None}:  # Perhaps in a second format too.
            files[f"{home.format(folder)}/{name[:-4]}{SIDECARS[each]}"] = each({name: written[folder, name]})
            held[folder, name] += written[folder, name]
    lists = {}
    for (folder, name), boxes in written.items() if write in LISTS else ():
        cut = rng.randint(0, len(boxes))
        pieces = rng.choice([[boxes], [boxes[:cut], boxes[cut:]], [boxes, boxes]])  # Whole, split or doubled.
        for title, piece in zip(("boxes", "more"), pieces, strict=False):
            title += f"_{folder}" if home == "annotations" else ""
            stated = f"{folder}/{name}" if home == "." else name
            lists.setdefault(f"{home.format(folder)}/{title}{LISTS[write]}", {})[stated] = piece
            held[folder, name] += piece
    return files | {name: write(pictures) for name, pictures in lists.items()}, held


def check_boxes(write, layout, seed, tmp_path, jpeg):
    rng = random.Random(f"{write.__name__} {layout} {seed}")
    keys = [(folder, name) for folder in rng.choice(FOLDERS) for name in NAMES]
    paths = {key: f"{LAYOUTS[layout][0].format(key[0])}/{key[1]}" for key in keys}
    lost = {key for key in keys[1:] if rng.random() < 0.25} | set(keys[3:] if rng.random() < 0.15 else ())
    written = {key: random_boxes(rng, row) for row, key in enumerate(keys) if key == keys[0] or rng.random() > 0.2}
    written[keys[0]] = [("nut", 0, 0, 30, 12)]
    files, held = annotation_files(write, layout, written, rng)
    place = saved(files | {paths[key]: jpeg for key in keys if key not in lost}, tmp_path / f"set{seed}", rng)

    said, taught = [], {}
    for picture in annotated_pictures(place, said.append):
        boxes = [(box.label, *np.multiply(box.corners, (WIDTH, HEIGHT) * 2).round()) for box in picture.read()[1]]
        taught[path_of(picture.path)] = sorted(boxes)
    text = "\n".join(map(str, said)).replace("\\", "/")

    good = {key: sorted(box for box in boxes if box[1] is not None) for key, boxes in written.items()}
    all_bad = {key for key in written if written[key] and not good[key]}
    assert taught == {paths[key]: good[key] for key in written.keys() - lost - all_bad}
    bad = sum(box[1] is None for boxes in held.values() for box in boxes)
    assert len(re.findall(r"Left out (annotation|shape|region|box|row|object|line) \d", text)) == bad
    for key in all_bad - lost:
        assert re.search(f"{paths[key]}.*none of its annotations", text)
    bare = set(keys) - written.keys() - lost
    assert sum(map(int, re.findall(r"Left out (\d+) pictures? of .* with no annotations", text))) == len(bare)
    missing = sum(map(int, re.findall(r"(\d+) (?:pictures? not found|files? whose picture was not found)", text)))
    wanted = lost & written.keys()
    assert len(wanted) >= missing / 2 and missing >= len([key for key in wanted if written[key] or write is not yolo])
    assert bool(bad or missing) == any(type(each) is PictureError for each in said)
    if write in LISTS or len([key for key in written.keys() - lost if written[key]]) > 3:
        assert implies_detection(place)


@pytest.mark.parametrize(("write", "layout"), CASES)
def test_every_box_is_taught_on_its_own_picture_or_named(tmp_path, jpeg, write, layout):
    for seed in SEEDS:
        check_boxes(write, layout, seed, tmp_path, jpeg)


@pytest.mark.parametrize("layout", ["beside", "a list named for each folder", "one list with paths"])
def test_every_row_of_a_table_is_taught_on_its_own_picture_or_named(tmp_path, jpeg, layout):
    for seed in SEEDS:
        rng = random.Random(f"{layout} {seed}")
        (pictures, home), files = LAYOUTS[layout], {}
        keys = [(folder, name) for folder in FOLDERS[0] for name in NAMES]
        paths = {key: f"{pictures.format(key[0])}/{key[1]}" for key in keys}
        lost = {key for key in keys[1:] if rng.random() < 0.25}
        written = {key: f"class {at}" for at, key in enumerate(keys) if not at or rng.random() > 0.2}
        for (folder, name), label in written.items():
            for title in rng.choice([["a"], ["b"], ["a", "b"]]):
                table = f"{home.format(folder)}/{title}{f'_{folder}' * (home == 'annotations')}.csv"
                row = f"{folder}/{name}" if home == "." else name
                files[table] = files.get(table, "filename,label\n") + f"{row},{label}\n"
        place = saved(files | {paths[key]: jpeg for key in keys if key not in lost}, tmp_path / f"set{seed}", rng)

        said = []
        taught = Counter((path_of(each.path), each.label) for each in examples_of_class_folders(place, said.append))
        assert taught == Counter((paths[key], written[key]) for key in written.keys() - lost)
        text = "\n".join(map(str, said))
        unlabelled = sum(map(int, re.findall(r"Left out (\d+) .* for having no label", text)))
        assert unlabelled == len(set(keys) - written.keys() - lost)
        for _, name in lost & written.keys():
            assert re.search(f"not found: .*{name}", text)
