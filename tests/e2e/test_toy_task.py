"""A task that fewcam has never heard of is taught, stored, streamed, drawn, served and sent."""

import runpy
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image

from fewcam.core import open_project
from fewcam.core.tasks.catalogue import TASKS
from helpers.command import fewcam, json_lines
from helpers.data import photographs
from helpers.receivers import board, osc_receiver
from helpers.serving import next_message, serving

TOY = Path(__file__).parents[1] / "toy_task"


@pytest.fixture
def project(tmp_path, monkeypatch, fast_model):
    monkeypatch.setenv("PYTHONPATH", str(TOY))
    with mock.patch.dict(TASKS):
        runpy.run_path(str(TOY / "sitecustomize.py"))
        open_project(tmp_path / "p.fewcam", task="meter").teach("lime", *photographs("Lime")[:2])
        Image.new("RGB", (200, 200), (60, 60, 60)).save(tmp_path / "grey.png")
        yield tmp_path / "p.fewcam"


def test_it_is_taught_drawn_and_sent(project, tmp_path):
    fewcam("teach", project, *photographs("Banana")[:3], "--label", "banana", "--task", "meter")
    with osc_receiver() as osc, board(tmp_path) as port:
        outputs = (f"--output={each}" for each in (osc.target, f"{port.target}?wait=0", tmp_path / "log.csv"))
        done = fewcam("predict", project, tmp_path / "grey.png", "--json", "--draw", tmp_path / "drawn", *outputs)
        assert osc.take(2) == [["/fewcam/brightness", 60], ["/fewcam", 2, 1, "banana", 1]]
        assert port.take() == ["2,1.00,banana\t60.00"]
    assert [(line["label"], line["brightness"]) for line in json_lines(done.stdout)] == [("banana", 60)]
    assert [row.split(",")[-1] for row in (tmp_path / "log.csv").read_text().splitlines()] == ["brightness", "60.0"]
    assert np.asarray(Image.open(tmp_path / "drawn" / "grey.jpg"))[100, 50, 0] > 150


def test_it_is_streamed_and_served(project, tmp_path):
    assert open_project(project).stream().update(tmp_path / "grey.png").values == {"brightness": 60}
    with serving(project, "--source", tmp_path / "grey.png") as served, served.socket() as socket:
        assert next_message(socket, "state")["task"] == "meter"
        message = next_message(socket, "result")
    assert (message["brightness"], message["outlines"][0]["colour"]) == (60, "#ff00ff")


def test_a_fewcam_that_lacks_the_task_says_so(project, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    assert "needs a newer fewcam" in fewcam("predict", project, "demo").stderr
