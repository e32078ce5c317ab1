import numpy as np
import pytest
from PIL import Image, ImageDraw

from fewcam.core import open_project
from fewcam.core.events.passages import Passages
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.results import Prediction, Result
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.belt import HEIGHT, KINDS, WIDTH, Belt
from helpers.command import fewcam, json_lines
from helpers.data import photographs
from helpers.receivers import board
from helpers.scenes import lay, part, table, write_frames

pytestmark = pytest.mark.usefixtures("taught_size_only")

MIDDLE = WIDTH / 2, HEIGHT / 2


@pytest.fixture(scope="module")
def sorter(tmp_path_factory):
    project = open_project(tmp_path_factory.mktemp("sorter") / "p.fewcam", crops=2, model="fast")
    for name in ("Lime", "Vine-Tomato"):
        project.teach(name, *(Region().cut(Belt(0).picture([(file, *MIDDLE)])) for file in photographs(name)[:6]))
    return project.path


def labels(path, frames, streaming=False):
    with Project(path) as project:
        fitted = fit(project, Overrides(), FitContext(pytest.fail))
    stream, counter, said = fitted.task.open_stream(), Passages(fitted.region), []
    for frame in frames:
        result = stream.update(frame, fitted.region) if streaming else Result("", frame.index, Prediction())
        said += [each.prediction.label for each in counter.update(frame, result, fitted.task)]
    return said


def as_frames(pictures, rate=10):
    return [Frame(np.asarray(picture), "bench", index, 1 / rate) for index, picture in enumerate(pictures)]


def test_an_object_that_has_no_outline_on_a_ribbed_belt_at_the_start_counts_as_it_leaves(sorter):
    assert len(labels(sorter, Belt(8, ribs=60).frames(photographs("Lime")[7:9], 300, first=200))) == 2


def test_a_board_gets_one_line_for_each_object_alike_or_untaught(sorter, tmp_path):
    names = "Lime", "Lime", "Arla-Standard-Milk", "Vine-Tomato"
    frames = Belt(1).frames([photographs(name)[7] for name in names], 300)
    video = write_frames(tmp_path / "belt.avi", (Image.fromarray(frame.pixels) for frame in frames), 10)
    with board(tmp_path) as port:
        done = fewcam("predict", sorter, video, "--json", "--send", "objects", f"--output={port.target}?wait=0")
        assert [line["label"] for line in json_lines(done.stdout)] == ["Lime", "Lime", None, "Vine-Tomato"]
        assert ([line.split(",")[0] for line in port.take(4)], port.messages) == (["1", "1", "0", "2"], [])


@pytest.mark.parametrize("speed", [120, 600])
def test_slow_and_fast_belts_give_one_answer_each(sorter, speed):
    assert len(labels(sorter, Belt(speed).frames(photographs("Lime") + photographs("Garlic")[:4], speed))) == 14


def test_an_empty_belt_gives_none_through_changes_of_light(sorter):
    belt = Belt(2)
    pictures = [belt.picture([], 20 * index, index / 5) // (1 + (index > 60)) for index in range(120)]
    assert labels(sorter, as_frames(pictures)) == []


def test_what_is_put_down_by_hand_counts_once_and_taking_it_away_adds_nothing(sorter):
    belt, file = Belt(3), photographs("Lime")[7]

    def picture(thing, hand):
        image = Image.fromarray(belt.picture([(file, MIDDLE[0], thing)] if thing is not None else []))
        ImageDraw.Draw(image).rounded_rectangle((170, -50, 230, max(hand, -49)), 25, "#d9a27e")
        return image

    reach = range(-90, 151, 30)
    script = [(None, -50)] * 5 + [(y, y - 30) for y in reach] + [(150, y - 30) for y in reach[::-1]] + [(150, -50)] * 30
    assert labels(sorter, as_frames([picture(*step) for step in script + script[::-1] + script])) == ["Lime", "Lime"]


def test_an_object_that_was_there_at_the_start_counts_and_leaves_no_ghost(sorter):
    belt = Belt(4)
    there, empty, other = (
        belt.picture([(photographs(name)[7], *MIDDLE) for name in some]) for some in (["Lime"], [], ["Vine-Tomato"])
    )
    assert labels(sorter, as_frames([there] * 10 + [empty] * 20 + [other] * 20)) == ["Lime", "Vine-Tomato"]


def test_a_sticker_that_is_part_of_the_scene_gives_no_message(sorter):
    bare = Belt(6).picture([])
    bare[100:140, 120:170] = 240
    assert labels(sorter, as_frames([bare] * 25)) == []


@pytest.mark.parametrize("kind", list(KINDS)[1:])
def test_each_object_gives_one_answer_whatever_its_size_and_pattern(sorter, kind):
    assert len(labels(sorter, Belt(7, **KINDS[kind]).frames(photographs("Garlic")[:3], 450))) == 3


@pytest.mark.parametrize("first", [120, 250])
def test_an_object_that_is_on_a_running_belt_at_the_start_is_answered_first(sorter, first):
    files = [photographs(name)[7] for name in ("Lime", "Vine-Tomato")]
    assert labels(sorter, Belt(8).frames(files, 300, first=first)) == ["Lime", "Vine-Tomato"]


def test_objects_count_once_each_after_long_rests_before_a_fast_camera(sorter):
    belt = Belt(5)
    empty, lime = belt.picture([]), belt.picture([(photographs("Lime")[7], *MIDDLE)])
    assert labels(sorter, as_frames(([empty] * 150 + [lime] * 150) * 2, 30)) == ["Lime", "Lime"]


def test_a_project_that_detects_answers_once_for_each_track(fruit_project):
    pictures = [table(index) for index in range(14)]
    for index, picture in enumerate(pictures):
        for product, start in (("Lime", 0), ("Lime", -220), ("Vine-Tomato", -440)):
            lay(picture, product, 3, (start + 70 * index, 180, 120, 120))
    assert labels(fruit_project, as_frames(pictures, 5), streaming=True) == ["lime", "lime", "tomato"]


def test_a_detected_object_is_not_taken_for_a_part_of_the_one_whose_place_it_takes(fruit_project):
    pictures = [table(index) for index in range(9)]
    for index, picture in enumerate(pictures):
        for start in (-120, -255, -390):
            lay(picture, "Lime", 3, (start + 110 * index, 180, 120, 120))
    assert labels(fruit_project, as_frames(pictures, 5), streaming=True) == ["lime"] * 3


def test_a_project_that_inspects_gives_one_verdict_for_each_part(tag_project):
    empty = table(5, colour=(70, 80, 95))
    script = [empty] * 3 + [part(20, angle=10)[0]] * 10 + [empty] * 15 + [part(30, "stain", 10)[0]] * 10
    assert labels(tag_project, as_frames(script)) == ["good", "faulty"]
