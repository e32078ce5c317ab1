"""The manual's examples run as they are written, and its links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

from fewcam.core import public
from helpers.command import fewcam
from helpers.data import CHECKOUT, SAMPLES, class_folders, photographs
from helpers.manual import examples

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def output_of(script, folder):
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.usefixtures("default_model")
def test_the_examples_teach_predict_and_run_an_export(tmp_path):
    class_folders(tmp_path, ["Lime"], slice(3)).joinpath("Lime").rename(tmp_path / "limes")
    shutil.copy(photographs("Banana")[0], tmp_path / "banana.jpg")
    shutil.copy(photographs("Lime")[4], tmp_path / "new.jpg")
    first, second, video = examples("python.md")
    assert (output_of(first, tmp_path), output_of(second, tmp_path).split()[0]) == ("lime\n", "lime")
    assert output_of(video, tmp_path).split()[5:] == ["lime"] * 3

    assert fewcam("export", "shop.fewcam", "shop.onnx", cwd=tmp_path).returncode == 0
    (exported,) = examples("export.md")
    without_the_rest = "import sys; sys.modules.update(fewcam=None, torch=None, onnx=None, cv2=None)\n"
    assert output_of(without_the_rest + exported, tmp_path) == "lime\n"


def test_no_page_has_an_example_that_is_not_run():
    counts = {page.name: len(examples(page)) for page in PAGES if examples(page)}
    assert counts == {"export.md": 1, "own-head.md": 2, "python.md": 3}


def test_every_source_file_that_the_manual_names_exists():
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    paths = re.findall(r"`((?:app|assets|core|tests|trainer)/[\w/.-]+)", text)
    assert paths
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []


def test_every_public_name_is_listed():
    assert set(public.__all__) <= set(re.findall(r"`(\w+)", (CHECKOUT / "docs/python.md").read_text("utf-8")))


@pytest.mark.usefixtures("fast_model")
@pytest.mark.parametrize("name", public.__all__)
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(3))
    shutil.copy(photographs("Lime")[4], "lime.jpg")
    shutil.copy(SAMPLES / "easy_parity.npz", "features.npz")
    example = doctest.DocTestParser().get_doctest(getattr(public, name).__doc__, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
