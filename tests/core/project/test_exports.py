import errno
import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fewcam.core import open_project
from fewcam.core.errors import ProjectError
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.exports.folder import write_classes
from fewcam.core.project.file import Burst
from fewcam.core.text import as_file_name, from_file_name
from fewcam.core.workflow.project import Project
from helpers.data import PRODUCTS, class_folders, photographs, plain
from helpers.exported import exported_answers, session_of

NAMES = ["../x", "CON", "nul.txt", "a/b", "a\\b", ".", "..", "end.", "Mug", "mug", "100%", "a%2Fb", "__MACOSX", "香 é?"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("exports") / "shop", PRODUCTS[:4], slice(5))


def assert_same_answers(project, out, files, tolerance=0.01):
    project.export(out)
    for file, (scores, familiarity) in zip(files, exported_answers(out, files), strict=True):
        expected = project.predict(file)
        np.testing.assert_allclose(scores, list(expected.scores.values()), atol=tolerance)
        assert familiarity == pytest.approx(expected.familiarity, abs=tolerance)


@pytest.mark.parametrize(
    ("model", "head"),
    [
        ("easy", "ncm"),
        ("easy", "fusion"),
        ("fast,easy", "ncm"),
        ("easy", "fusion:classifier=logistic,subspace=pca"),
        ("easy", "fusion:subspace=laplacian,weights=0.3/0.7"),
    ],
)
def test_the_file_gives_the_heads_scores_and_familiarity(shop, tmp_path, model, head):
    project = open_project(tmp_path / "p.fewcam", model=model, head=head, crops=3, device="cpu", precision="float32")
    project.teach_classes(shop)
    assert_same_answers(project, tmp_path / "x.onnx", [photographs(name)[9] for name in PRODUCTS[:6]])


def test_it_takes_any_size_and_holds_the_labels_and_the_threshold(tmp_path, fast_model):
    project = open_project(tmp_path / "p.fewcam", model="fast", strictness=0.25, device="cpu", precision="float32")
    project.teach('"香" <b>', photographs("Lime")[0])
    assert_same_answers(project, tmp_path / "x.onnx", photographs("Lime")[1:2])
    project.teach("desk", photographs("Banana")[0], background=True)
    files = []
    for size in ((1, 1), (30, 70), (128, 128), (1500, 3), (3000, 2000)):
        files.append(tmp_path / f"{size}.bmp")
        Image.open(photographs("Lime")[1]).resize(size).save(files[-1])
    assert_same_answers(project, tmp_path / "x.onnx", files, 0.02)
    onnx.checker.check_model(tmp_path / "x.onnx", full_check=True)
    metadata = session_of(tmp_path / "x.onnx").get_modelmeta().custom_metadata_map
    expected = {"labels": ['"香" <b>', "desk"], "threshold": 0.25, "backgrounds": ["desk"], "numbers": [1, 2]}
    assert {key: json.loads(value) for key, value in metadata.items()} == expected


@pytest.mark.parametrize(
    ("head", "remark"), [("soft-kmeans", "holds NCM"), ("fusion:subspace=pca,subspace_on=episode", "=support")]
)
def test_a_head_that_needs_other_pictures_says_what_takes_its_place(shop, tmp_path, head, remark):
    project = open_project(tmp_path / "p.fewcam", model="easy", head=head, crops=1)
    project.teach_classes(shop)
    with pytest.warns(UserWarning, match=remark):
        project.export(tmp_path / "x.onnx")
    assert exported_answers(tmp_path / "x.onnx", photographs(PRODUCTS[2])[:1])[0][0].argmax() == 2


def test_class_folders_stay_inside_and_teach_the_same_classes_again(tmp_path):
    project, out = open_project(tmp_path / "p.fewcam", model="easy", crops=1), tmp_path / "deep" / "out"
    with pytest.warns(UserWarning, match="“Mug” and “mug” differ only in capitals"):
        for shade, name in enumerate(NAMES):
            project.teach(name, plain(shade * 9))
    project.export(out)
    assert {path.parent.parent for path in tmp_path.rglob("*.jpg")} == {out}
    assert len({path.name.casefold() for path in out.iterdir()}) == len(NAMES)
    assert project.teach_classes(out) == 0
    again = open_project(tmp_path / "again.fewcam", model="easy", crops=1)
    again.teach_classes(out)
    assert again.classes == project.classes
    with pytest.raises(ProjectError, match="is there already"):
        project.export(out)


def test_names_too_long_for_a_folder_are_cut_and_kept_apart(tmp_path):
    project = open_project(tmp_path / "p.fewcam", model="easy", crops=1)
    for end in "ab":
        project.teach("香" * 200 + end, plain(ord(end)))
    project.export(tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [f"{'香' * 80} ({at})" for at in (1, 2)]


@settings(max_examples=300, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*NAMES, *'%2F. <>:"|*', "com1", "41"]), min_size=1, max_size=4).map("".join))
def test_any_name_makes_a_file_name_that_windows_allows_and_that_reads_back(name):
    text = as_file_name(name)
    assert from_file_name(text) == name
    assert not (set(text) & set('<>:"/\\|?*') or text.startswith(".") or text.endswith((".", " ")))
    assert text.partition(".")[0].rstrip().upper() not in ("CON", "NUL", "COM1")


def test_a_folder_export_that_fails_leaves_nothing_and_can_be_run_again(tmp_path, monkeypatch):
    project, write = open_project(tmp_path / "p.fewcam", model="easy", crops=1), Path.write_bytes
    project.teach("a", plain(0), plain(99))

    def onto_a_full_disk(path, data):
        write(path, data[:9])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(ProjectError, match="No space left"):
        patch.setattr(Path, "write_bytes", onto_a_full_disk)
        project.export(tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []
    project.export(tmp_path / "out")
    assert len(list(tmp_path.glob("out/a/*.jpg"))) == 2


def test_shots_that_another_program_erases_during_a_folder_export_are_left_out_and_not_written_empty(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        for file in photographs("Lime")[:3]:
            project.add_shot(1, read_picture(file), Burst("file"))

    def erase(progress):
        with Project(tmp_path / "p.fewcam", write=True) as writer:
            writer.remove_shots([2])

    notes = []
    with Project(tmp_path / "p.fewcam") as reader:
        (tmp_path / "out").mkdir()
        assert write_classes(reader, tmp_path / "out", erase, notes.append) == 2
    assert [read_picture(file).ndim for file in tmp_path.glob("out/*/*")] == [3, 3]
    assert ["no longer in the project" in str(note) for note in notes] == [True]
