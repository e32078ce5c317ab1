import shutil

import numpy as np
import pytest
from PIL import Image

from fewcam.core import open_project
from fewcam.core.classifier.classifier import Classifier
from fewcam.core.classifier.shots import Shots
from fewcam.core.errors import Cancelled, FewcamError
from fewcam.core.heads.fusion import Fusion
from fewcam.core.progress import silent
from fewcam.core.sorting.folders import SortedFolders
from fewcam.core.sorting.judging import judged
from fewcam.core.sorting.sort import pictures_in, sort_pictures
from fewcam.core.tasks.catalogue import DEFAULT_TASK
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.data import class_folders, photographs

PRODUCTS = ("Banana", "Arla-Standard-Milk", "Garlic")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, fast_model):
    folder = tmp_path_factory.mktemp("sort")
    project = open_project(folder / "p.fewcam", model="fast", crops=2)
    project.teach_classes(class_folders(folder / "shots", PRODUCTS, slice(3)))
    with Project(project.path) as file:
        return fit(file, Overrides(), FitContext(pytest.fail, loaded_model=fast_model))


@pytest.fixture
def photos(tmp_path):
    return class_folders(tmp_path / "photos", PRODUCTS, slice(None))


def sort(fitted, folder, into, report=silent, skip=pytest.fail):
    paths = pictures_in([folder], into, skip)
    return sort_pictures(paths, into, DEFAULT_TASK, fitted.task, fitted.contents, fitted.region, report, skip)


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_pictures_are_copied_to_their_classes_and_a_stranger_is_unsure(fitted, photos, tmp_path):
    Image.new("RGB", (99, 99), "blue").save(photos / "sky.png")
    (photos / "broken.jpg").write_bytes(b"no")
    before, skipped = files(photos), []
    done = sort(fitted, photos, tmp_path / "out", skip=skipped.append)
    placed = {name: data for name, data in files(tmp_path / "out").items() if not name.startswith("_unsure")}
    assert files(photos) == before
    assert len(placed) >= 21
    assert placed.items() <= before.items()
    assert len(placed) + len(done.unsure) == 31
    assert photos / "sky.png" in done.unsure
    assert ["broken.jpg" in str(error) for error in skipped] == [True]


def test_interrupted_sort_ends_as_a_whole_one_does_even_inside_the_folder(fitted, photos, tmp_path):
    def interrupt(progress):
        if progress.text.startswith("Copying") and progress.done == 12:
            raise Cancelled

    sort(fitted, photos, tmp_path / "whole")
    with pytest.raises(Cancelled):
        sort(fitted, photos, photos / "out", interrupt)
    assert sort(fitted, photos, photos / "out").already == 12
    assert files(photos / "out") == files(tmp_path / "whole")


def test_group_that_hangs_on_one_shot_is_unsure():
    chance = np.random.default_rng(0)

    def around(*places):
        return (np.eye(32)[list(places)] + chance.normal(0, 0.05, (len(places), 32))).astype(np.float32)

    def near(points):
        return points + 0.4 * np.eye(32, dtype=np.float32)[1]

    views = np.vstack([around(0, 0), near(around(2)), around(1, 1, 1)])
    support = Shots(("cup", "mug"), (views,), np.eye(2, dtype=np.float32).repeat(3, axis=0))
    pictures = [(row[None],) for row in np.vstack([around(0, 0, 1, 1), near(around(2, 2))])]
    assert judged(Classifier(Fusion(), support, 0), pictures) == ["cup", "cup", "mug", "mug", None, None]


def place(root, *pairs):
    root.mkdir(exist_ok=True)
    folders = SortedFolders(root, [label for _, label in pairs if label], [path for path, _ in pairs])
    return [folders.place(*pair) for pair in pairs]


def test_files_of_one_name_overwrite_nothing_and_are_copied_once(tmp_path):
    originals = [tmp_path / name / "IMG.jpg" for name in "abc"]
    for path, data in zip(originals, (b"one", b"two", b"two"), strict=True):
        path.parent.mkdir()
        path.write_bytes(data)
    (tmp_path / "out" / "cup").mkdir(parents=True)
    (tmp_path / "out" / "cup" / "IMG.jpg").write_bytes(b"own")
    for _ in range(2):
        place(tmp_path / "out", *((path, "cup") for path in originals))
        assert sorted(files(tmp_path / "out").values()) == [b"one", b"own", b"two", b"two"]


def test_copy_leaves_the_unsure_ones_but_stays_where_a_person_put_it(tmp_path):
    original, out = photographs("Lime")[0], tmp_path / "out"
    place(out, (original, None))
    place(out, (original, "lime"))
    assert list(files(out)) == [f"lime/{original.name}"]
    shutil.move(out / "lime", out / "mine")
    assert place(out, (original, "lime")) == [("mine", True)]


def test_unsure_folder_that_is_itself_sorted_keeps_its_files(tmp_path):
    place(tmp_path, (photographs("Lime")[0], None))
    (original,) = pictures_in([tmp_path / "_unsure"], tmp_path, pytest.fail)
    place(tmp_path, (original, "lime"))
    assert len(files(tmp_path)) == 2


def test_any_class_name_gets_a_folder_of_its_own_inside_the_target(tmp_path):
    names = ["../up", "_unsure", "Mug", "mug", "CON"]
    places = place(tmp_path / "out", *zip(photographs("Lime"), names, strict=False))
    assert len({folder.casefold() for folder, _ in places} - {"_unsure", "con"}) == 5
    assert len(files(tmp_path / "out")) == len(files(tmp_path)) == 5


def test_folder_is_not_sorted_into_itself(photos):
    with pytest.raises(FewcamError, match="another folder"):
        pictures_in([photos], photos, pytest.fail)
