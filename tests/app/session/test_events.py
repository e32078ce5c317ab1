"""Actions, outputs, the tally and the line, through the whole pipeline."""

import contextlib
import csv
import itertools
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from fewcam.app.outputs.targets import parse_target
from fewcam.app.session import commands, events
from fewcam.core import open_project
from fewcam.core.errors import SourceError
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.project.actions import Actions
from fewcam.core.tasks.inspect.threshold import with_strictness
from helpers.belt import HEIGHT, WIDTH, Belt
from helpers.cameras import plug_in
from helpers.command import fewcam, json_lines, wait_for
from helpers.data import photographs
from helpers.scenes import lay, part, table, write_frames
from helpers.session import Client

pytestmark = pytest.mark.usefixtures("taught_size_only")


@contextlib.contextmanager
def session_on(project, folder, **flags):
    """A copy of the project, with its model loaded and no source playing."""
    client = Client(shutil.copy(project, folder / "copy.fewcam"), None, model=None, crops=None, **flags)
    try:
        wait_for(lambda: client.run(commands.settled_fit))
        client.run(lambda workspace: workspace.inference.close_source())
        yield client
    finally:
        client.close()


def source(*spells):
    """Each spell is a list of pictures, or an error that ends the connection, or an event to wait for."""
    left, indexes = list(spells), itertools.count()

    def frames():
        while left:
            if isinstance(spell := left.pop(0), Exception):
                raise spell
            if isinstance(spell, threading.Event):
                assert spell.wait(120)
            else:
                yield from (Frame(np.asarray(picture), "belt", next(indexes), 0.2) for picture in spell)

    return SimpleNamespace(address="belt", title="belt", frames=frames)


def limes(*lefts):
    pictures = [table(index) for index in range(len(lefts))]
    for picture, left in zip(pictures, lefts, strict=True):
        lay(picture, "Lime", 3, (left, 180, 120, 120))
    return pictures


def fired(client):
    return [event.number for event in client.events if isinstance(event, events.ActionFired)]


def test_counts_outlive_a_lost_camera_a_refit_and_a_change_of_model(fruit_project, tmp_path):
    log, changed = tmp_path / "log.csv", threading.Event()
    with session_on(fruit_project, tmp_path, line=(0.5, 0, 0.5, 1)) as client:
        client.run(commands.choose_outputs, [parse_target(str(log))])
        client.session.count_objects("test", True)
        there, resting, back = limes(100, 170, 240, 310, 380), limes(380) * 5, limes(310, 240, 170)
        playing = client.submit(commands.play, source(there, SourceError("Gone."), resting, changed, resting, back))
        wait_for(lambda: (answer := client.session.snapshot.answer) and answer.result.frame == 9)
        client.run(commands.rename_class, 1, "citrus")
        client.run(commands.choose_model, "easy")
        changed.set()
        playing.result(120)
        assert client.session.snapshot.answer.prediction.crossings["citrus"] == {"left": 1, "right": 1}
        assert client.session.snapshot.tally == ((1, 1),)
    with log.open(encoding="utf-8-sig", newline="") as file:
        (lost,) = (row for row in csv.DictReader(file) if row["class"] == "-1")
    assert (lost["counts"], lost["objects"], '"right": 1' in lost["crossings"]) == ("{}", "[]", True)


def test_a_part_that_is_only_just_faulty_fires_its_action(tag_project, tmp_path):
    picture = part(20)[0]
    anomaly = open_project(tag_project).predict(picture).anomaly
    strictness = min(
        np.linspace(0.01, 0.99, 99).tolist(), key=lambda each: abs(anomaly / with_strictness(1, each) - 1.05)
    )
    with session_on(tag_project, tmp_path, strictness=strictness) as client:
        client.run(commands.set_actions, 2, Actions(say=True), None, None)
        client.run(commands.play, source([picture] * 3))
        assert 1 < client.session.snapshot.answer.prediction.anomaly < 1.11
        assert (fired(client), client.session.snapshot.model.backbones) == ([2], ("DINOv2-S patches",))


def test_actions_messages_and_the_tally_agree_on_a_belt(tmp_path):
    project, log = open_project(tmp_path / "p.fewcam", crops=2, model="fast"), tmp_path / "objects.jsonl"
    for name in ("Lime", "Vine-Tomato"):
        shots = (Belt(0).picture([(file, WIDTH / 2, HEIGHT / 2)]) for file in photographs(name)[:6])
        project.teach(name, *map(Region().cut, shots))
    numbers = [1, 1, 2, 1, 2, 2]
    frames = Belt(1).frames([photographs(("Lime", "Vine-Tomato")[number - 1])[7] for number in numbers], 300)
    with session_on(project.path, tmp_path) as client:
        client.run(commands.choose_outputs, [parse_target(str(log), "objects")])
        for number in (1, 2):
            client.run(commands.set_actions, number, Actions(say=True, each_object=True), None, None)
        client.run(commands.play, SimpleNamespace(address="belt", title="belt", frames=lambda: frames))
        assert (fired(client), client.session.snapshot.tally) == (numbers, ((1, 3), (2, 3)))
    assert [1 + (line["label"] != "Lime") for line in json_lines(log.read_text())] == numbers


@pytest.mark.parametrize("limit", [[], ["--frames", "3"]])
def test_an_object_that_is_on_its_way_when_a_video_ends_is_sent(fruit_project, tmp_path, limit):
    video = write_frames(tmp_path / "short.avi", limes(40, 110, 180, 250))
    done = fewcam("predict", fruit_project, video, video, "--json", "--send", "objects", *limit)
    assert [line["label"] for line in json_lines(done.stdout)] == ["lime", "lime"]


def test_python_watches_a_video_as_predict_does(fruit_project, tmp_path):
    video = write_frames(tmp_path / "belt.avi", limes(100, 170, 240, 310, 380))
    lines = json_lines(fewcam("predict", fruit_project, video, "--json", "--line", "50,0,50,100").stdout)
    watched = list(open_project(fruit_project, line=(50, 0, 50, 100)).watch(video))
    assert [(each.objects[0].track, each.crossings) for each in watched] == [(1, line["crossings"]) for line in lines]
    assert watched[-1].crossings["lime"] == {"left": 0, "right": 1}


def test_python_lets_go_of_a_camera_when_its_loop_ends(tmp_path, monkeypatch, fast_model):
    camera, project = plug_in(monkeypatch, {0: "Built-in"}), open_project(tmp_path / "p.fewcam", model="fast")
    project.teach("lime", photographs("Lime")[0])
    for answer in project.watch("camera:0"):
        assert (answer.best, camera.open) == ("lime", 1)
        break
    wait_for(lambda: camera.open == 0)
    with pytest.raises(SourceError, match="no camera 5"):
        next(project.watch("camera:5"))
