"""The installed command."""

import itertools
import shutil
import signal
import subprocess
import sys

import pytest
from PIL import Image

from fewcam.app.sources.demo import demo_frames
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.stills import read_picture
from fewcam.core.workflow.project import Project
from helpers.command import FEWCAM, fewcam, json_lines
from helpers.data import class_folders, photographs, reference_photographs, ten_products, write_video
from helpers.manual import write_manual_head
from helpers.servers import network_camera

FRUIT = ["Banana", "Lime"]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    fewcam("teach", folder / "p.fewcam", class_folders(folder / "fruit", FRUIT, slice(3)), "--model", "fast")
    return folder / "p.fewcam"


@pytest.fixture
def project(taught, tmp_path):
    return shutil.copy(taught, tmp_path / "p.fewcam")


def test_five_photographs_each_of_ten_groceries_get_88_percent_of_the_rest_right(tmp_path):
    shots = class_folders(tmp_path / "shots", ten_products(), slice(5), reference_photographs)
    rest = class_folders(tmp_path / "rest", ten_products(), slice(5, None), reference_photographs)
    assert fewcam("teach", tmp_path / "p.fewcam", shots).returncode == 0

    answers = json_lines(fewcam("predict", tmp_path / "p.fewcam", rest, "--json").stdout)

    right = sum(answer["best"] == answer["source"].split("/")[-2] for answer in answers)
    print(f"{right} of {len(answers)} right")
    assert len(answers) == 150
    assert right >= 0.88 * 150


@pytest.mark.parametrize("head", ["ncm", "soft-kmeans", "fusion"])
def test_a_picture_gets_the_same_answer_whatever_comes_before_it(project, head):
    banana, lime = (photographs(name)[0] for name in FRUIT)
    before = project.read_bytes()
    first, other, again = json_lines(fewcam("predict", project, banana, lime, banana, "--json", "--head", head).stdout)
    assert first == again
    assert list(first) == ["source", "frame", "label", "best", "scores", "familiarity"]
    assert (first["source"], first["frame"], first["label"], other["label"]) == (str(banana), None, *FRUIT)
    assert sum(first["scores"].values()) == pytest.approx(1)
    assert project.read_bytes() == before


def test_every_frame_of_a_video_is_judged_and_added_to_the_output(project, tmp_path):
    video = write_video(tmp_path / "fruit.avi", [photographs(name)[0] for name in FRUIT], 20)
    (tmp_path / "out.jsonl").write_text("{}\n")
    done = fewcam("predict", project, video, "--json", "--output", tmp_path / "out.jsonl")
    answers = json_lines(done.stdout)
    assert [answer["frame"] for answer in answers] == list(range(40))
    assert [answers[19]["label"], answers[39]["label"]] == FRUIT
    assert (tmp_path / "out.jsonl").read_text() == "{}\n" + done.stdout


def test_a_network_camera_is_judged_until_interrupted_and_its_password_is_never_printed(project):
    with network_camera(read_picture(photographs("Lime")[0]), login="admin:hunter2") as camera:
        command = [FEWCAM, "predict", project, f"http://admin:hunter2@{camera.address}/video"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            first = process.stdout.readline()
            process.send_signal(signal.SIGINT)
            rest, messages = process.communicate(timeout=30)
    assert first.startswith(f"http://{camera.address}/video frame 0\tLime\t")
    assert "hunter2" not in rest + messages
    assert (messages.endswith("Stopped.\n"), process.returncode) == (True, 1)


def test_the_demos_objects_are_told_apart(tmp_path):
    demo = list(itertools.islice(demo_frames(), 30, 750, 75))
    for at, frame in enumerate(demo):
        folder = tmp_path / ("later" if at % 2 else "first") / str(at // 2)
        folder.mkdir(parents=True)
        Image.fromarray(frame.within(Region())).save(folder / "frame.jpg")
    fewcam("teach", "p.fewcam", "first", "--crops", 1, cwd=tmp_path)
    answers = json_lines(fewcam("predict", "p.fewcam", "later", "demo", "--frames", 2, "--json", cwd=tmp_path).stdout)
    assert [answer["label"] for answer in answers] == list("0123400")


def test_teaching_keeps_its_flags_and_adds_a_picture_once(project):
    done = fewcam("teach", project, *photographs("Lime")[2:4], "--label", "Lime", "--head", "ncm", "--crops", 2)
    assert done.stdout.startswith("Added 1 shot. Left out 1 picture already there.")
    with Project(project) as stored:
        assert (stored.settings.model, stored.settings.head, stored.settings.crops) == ("fast", "ncm", 2)


@pytest.mark.parametrize("command", [["teach", "--label", "Lime"], ["predict"]])
def test_an_unreadable_picture_is_named_and_the_rest_go_on(project, tmp_path, command):
    (tmp_path / "bad.jpg").write_text("no picture")
    done = fewcam(*command, project, "bad.jpg", "absent.png", photographs("Lime")[9], cwd=tmp_path)
    assert done.returncode == 1
    assert "Cannot read bad.jpg: it is not a picture" in done.stderr
    assert "Cannot read absent.png: No such file" in done.stderr
    assert ("Added 1 shot" if command[0] == "teach" else "\tLime\t") in done.stdout


def test_zero_classes_and_one_class_each_answer_and_say_what_is_lacking(project):
    lime = photographs("Lime")[9]
    for number, label, remark in [(2, "Banana", "Teach a second class"), (1, None, "Nothing has been taught")]:
        with Project(project, write=True) as opened:
            opened.remove_class(number)
        done = fewcam("predict", project, lime, "--json", "--no-unknown")
        assert (done.returncode, json_lines(done.stdout)[0]["label"]) == (0, label)
        assert remark in done.stderr


def test_a_head_file_runs_when_it_is_named_and_never_because_a_project_says_so(project, tmp_path):
    head, lime = write_manual_head(tmp_path), photographs("Lime")[0]
    head.write_text(head.read_text() + "open('ran', 'w').close()")
    with Project(project, write=True) as opened:
        opened.change_settings(head=str(head))
    for command in (["predict", project, lime], ["live", project], ["benchmark", project]):
        assert "which is code" in fewcam(*command, cwd=tmp_path).stderr
    assert not (tmp_path / "ran").exists()
    assert "\tLime\t" in fewcam("predict", project, lime, "--head", head, cwd=tmp_path).stdout
    assert (tmp_path / "ran").exists()


def test_a_strangers_project_writes_nowhere_unasked(project, tmp_path):
    with Project(project, write=True) as opened:
        opened.change_settings(outputs=(str(tmp_path / "theirs.jsonl"),))
    assert "give it with --output" in fewcam("predict", project, photographs("Lime")[9]).stderr
    assert not (tmp_path / "theirs.jsonl").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("teech p.fewcam", 2, "No such command 'teech'"),
        ("teach p.fewcam", 2, "Missing argument"),
        ("teach new.fewcam lime.jpg", 2, "Name its class with --label"),
        ("teach lime.jpg lime.jpg --label a", 2, "The project comes first"),
        ("teach new.fewcam lime.jpg --label=", 2, "A class needs a name"),
        ("teach new.fewcam lime.jpg --label a --model best", 2, "There is no model called 'best'"),
        ("teach new.fewcam lime.jpg --label a --crops 0", 2, "--crops"),
        ("teach new.fewcam lime.jpg --label a --device cuda", 1, "The device cuda is not available"),
        ("teach new.fewcam absent.jpg --label a --model fast", 1, "Cannot read absent.jpg"),
        ("teach new.fewcam lime.jpg --label a --head mine.py", 2, "A project cannot keep the head mine.py"),
        ("predict p.fewcam lime.jpg --head absent.py", 1, "Cannot read the head absent.py"),
        ("teach notes.txt lime.jpg --label a", 1, "notes.txt is not a fewcam project"),
        ("predict notes.txt lime.jpg", 1, "notes.txt is not a fewcam project"),
        ("predict new.fewcam lime.jpg", 1, "There is no project at new.fewcam"),
        ("predict p.fewcam lime.jpg --head knn", 2, "There is no head called 'knn'"),
        ("predict p.fewcam lime.jpg --output notes.txt", 2, "an output is FILE.jsonl"),
        ("predict p.fewcam lime.jpg --output absent/out.jsonl", 1, "Cannot write answers to"),
        ("predict p.fewcam lime.jpg --strictness nan", 2, "--strictness must be from 0 to 1"),
        ("teach new.fewcam lime.jpg --label a --strictness 0.7 --no-unknown", 2, "Give one or the other"),
        ("teach new.fewcam . --background", 2, "Name it with --label"),
        ("predict p.fewcam camera:77", 1, "There is no camera 77"),
        ("notes.txt", 1, "notes.txt is not a fewcam project"),
        ("new.fewcam --source absent.mp4", 1, "There is no video or folder at absent.mp4"),
        ("new.fewcam --source camera:", 2, "Say which camera"),
        ("new.fewcam --output absent/out.jsonl", 1, "Cannot write answers to"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(project, tmp_path, arguments, status, message):
    shutil.copy(photographs("Lime")[0], tmp_path / "lime.jpg")
    (tmp_path / "notes.txt").write_text("My notes.\n")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}

    done = fewcam(*arguments.split(), cwd=tmp_path, CUDA_VISIBLE_DEVICES="")

    (line,) = (line for line in done.stderr.splitlines() if not line.endswith("..."))
    assert message in line
    assert (done.returncode, done.stdout) == (status, "")
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_with_no_screen_the_window_says_so():
    done = fewcam(DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "There is no screen" in done.stderr
