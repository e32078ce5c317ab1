"""A built bundle, moved away from the checkout, with an empty home folder and no Python. `make bundle` runs this."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image

from fewcam.app.sources import demo
from fewcam.core import open_project
from fewcam.core.backbones.catalogue import parse_model
from fewcam.core.backbones.model import prepare
from fewcam.core.pictures.region import Region
from helpers.command import json_lines
from helpers.data import CHECKOUT, data
from helpers.exported import exported_answers
from helpers.receivers import board, broker, listening, osc_receiver
from helpers.scenes import part, scene, write_coco, write_parts
from helpers.screen import App, virtual_screen
from helpers.serving import next_message, serving

NAME = os.environ.get("FEWCAM_BUNDLE", "fewcam")
WITH_PYTORCH = NAME != "fewcam"


class Bundle:
    def __init__(self, folder):
        self.folder, self.program = folder, folder / "moved é" / "fewcam"
        home = str(folder / "home")
        (folder / "home").mkdir()
        kept = {name: value for name, value in os.environ.items() if name in ("SYSTEMROOT", "TEMP", "TMP")}
        self.environment = kept | {"HOME": home, "USERPROFILE": home, "PATH": "", "HF_HUB_OFFLINE": "1"}

    def run(self, *arguments, status=0):
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8")
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    def answers(self, *arguments):
        return json_lines(self.run("predict", "p.fewcam", "new", "--json", *arguments).stdout)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """Taught three of the demo's objects, so that this needs no data."""
    bundle = Bundle(tmp_path_factory.mktemp("bundle"))
    shutil.copytree(CHECKOUT / "dist" / NAME, bundle.program.parent, symlinks=True)
    turn = round(demo.TURN_SECONDS * demo.RATE)
    for kind, indexes in (("shots", range(0, 120, 20)), ("new", (30, 70))):
        for at in range(3):
            (folder := bundle.folder / kind / f"thing {at}").mkdir(parents=True)
            for frame in demo.demo_frames(at * turn + index for index in indexes):
                Image.fromarray(frame.within(Region())).save(folder / f"{frame.index}.jpg")
    assert "18 shots in 3 classes" in bundle.run("teach", "p.fewcam", "shots").stdout
    yield bundle
    shutil.rmtree(bundle.folder)


def all_right(answers):
    return [answer["best"] for answer in answers] == [f"thing {at // 2}" for at in range(6)]


def test_it_has_its_icon_and_licences_and_is_small(bundle):
    files = [path for path in bundle.program.parent.rglob("*") if path.is_file() and not path.is_symlink()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"{megabytes:.0f} MB")
    assert {"fewcam.png", "licences.md"} <= {path.name for path in files}
    licensed = {path.parent.name.lower() for path in files if "licences" in path.parts}
    assert {"pyqt6", "onnxruntime", "pyserial", "python-osc"} <= licensed
    assert any("libtorch" in path.name or path.name == "torch_cpu.dll" for path in files) == WITH_PYTORCH
    assert WITH_PYTORCH or megabytes <= 600


@pytest.mark.parametrize("model", ["default", "fast", "easy"])
def test_it_predicts_with_each_model_inside(bundle, model):
    assert all_right(bundle.answers("--model", model))


def test_its_packed_weights_give_the_answers_of_the_whole_ones(bundle):
    ours = open_project(bundle.folder / "whole.fewcam", model="default", device="cpu")
    ours.teach_classes(bundle.folder / "shots")
    for answer in bundle.answers("--device", "cpu"):
        expected = ours.predict(bundle.folder / answer["source"])
        assert answer["scores"] == pytest.approx(expected.scores, abs=0.02)


def test_it_benchmarks_and_writes_a_report(bundle):
    plan = ["--ways", 3, "--shots", 1, "--queries", 2, "--episodes", 20, "--crops", 1]
    done = bundle.run("benchmark", "shots", *plan, "--json", "--report", "r.html")
    assert min(row["accuracy"] for row in json.loads(done.stdout)["results"]) > 80
    assert "<svg" in (bundle.folder / "r.html").read_text(encoding="utf-8")


def test_it_exports_times_itself_and_reports(bundle):
    bundle.run("export", "p.fewcam", "p.onnx")
    found = exported_answers(bundle.folder / "p.onnx", sorted(bundle.folder.glob("new/*/*.jpg")))
    assert [np.argmax(scores) for scores, _ in found] == [0, 0, 1, 1, 2, 2]
    assert json.loads(bundle.run("speed", "--frames", 5, "--json").stdout)["results"][0]["median_ms"] > 0
    report = bundle.run("doctor").stdout
    assert ("The check failed" in report, "No PyTorch" in report) == (False, not WITH_PYTORCH)


def test_it_sends_answers_out(bundle):
    with osc_receiver() as osc, broker(bundle.folder) as mqtt, listening(mqtt) as heard, board(bundle.folder) as port:
        targets = osc.target, f"mqtt://{mqtt.address}/a", f"{port.target}?wait=0"
        bundle.answers(*(f"--output={target}" for target in targets))
        assert (osc.take(6)[-1][3], heard.take(6)[-1]["label"], port.take(6)[-1][-7:]) == ("thing 2",) * 3


def test_it_detects_inspects_and_draws(bundle):
    write_coco(bundle.folder / "boxed", [scene(["lime", "tomato"] * 2, seed) for seed in range(2)])
    scene(["lime", "tomato", "lime"], 9)[0].save(bundle.folder / "tray.jpg")
    part(30, "stain")[0].save(bundle.folder / "tag.jpg")
    bundle.run("teach", "d.fewcam", "boxed")
    bundle.run("teach", "i.fewcam", write_parts(bundle.folder / "good", range(5)), "--task", "inspect")
    assert "2 × lime, 1 × tomato" in bundle.run("predict", "d.fewcam", "tray.jpg", "--draw", "drawn").stdout
    assert "Faulty" in bundle.run("predict", "i.fewcam", "tag.jpg", "--draw", "drawn").stdout
    assert len(list((bundle.folder / "drawn").iterdir())) == 2


@pytest.mark.parametrize(("model", "key", "folder"), [("hands", "hands", "rooms/a"), ("body", "bodies", "poses/yoga")])
def test_it_reads_hands_and_bodies(bundle, model, key, folder):
    pictures = [sorted(each.iterdir())[:2] for each in sorted(data(folder).iterdir()) if each.is_dir()][:2]
    for at, some in enumerate(pictures):
        bundle.run("teach", f"{model}.fewcam", *some, "--label", at, "--model", model)
    (answer,) = json_lines(bundle.run("predict", f"{model}.fewcam", pictures[1][0], "--json").stdout)
    assert (answer["label"], len(answer[key])) == ("1", 1)


def test_it_recognises_a_movement(bundle):
    for name in ("left", "down"):
        take = data("moves", "finger", name, "006.mp4")
        bundle.run("teach", "m.fewcam", take, "--label", name, "--task", "moves", "--model", "hands")
    done = bundle.run("predict", "m.fewcam", data("moves", "finger", "down", "007.mp4"), "--json", "--send", "objects")
    assert [answer["label"] for answer in json_lines(done.stdout)] == ["down"]


def test_it_keeps_a_history_and_sorts(bundle):
    shutil.copy(bundle.folder / "p.fewcam", bundle.folder / "h.fewcam")
    bundle.run("predict", "h.fewcam", "new", "--history")
    assert {event["label"] for event in json_lines(bundle.run("history", "h.fewcam", "--json").stdout)} >= {"thing 1"}
    bundle.run("sort", "h.fewcam", "new", "--into", "sorted")
    assert len(list(bundle.folder.glob("sorted/*/*.jpg"))) == 6


def test_it_serves_its_page_and_its_answers(bundle):
    project, picture = (
        shutil.copy(bundle.folder / "p.fewcam", bundle.folder / "s.fewcam"),
        next(bundle.folder.glob("new/thing 1/*")),
    )
    with (
        serving(project, "--source", "demo", command=[bundle.program], **bundle.environment) as server,
        server.socket() as stream,
    ):
        assert b"page.js" in server.ask("GET", "/")[1]
        assert server.ask("POST", "/api/predict", picture.read_bytes())[1]["best"] == "thing 1"
        assert next_message(stream, "result")["source"] == "demo"


@pytest.mark.skipif(WITH_PYTORCH, reason="it has PyTorch")
@pytest.mark.parametrize(
    "command",
    ["train shots --recipe smoke --out m", "predict p.fewcam new --model timm:resnet34", "speed --device cuda"],
)
def test_what_needs_pytorch_says_how_to_get_it(bundle, command):
    assert "needs PyTorch, which this copy of fewcam lacks. To get it" in bundle.run(*command.split(), status=1).stderr


@pytest.mark.skipif(not WITH_PYTORCH, reason="it has no PyTorch")
def test_with_pytorch_it_trains_and_converts_a_model(bundle):
    for at in range(3):
        shutil.copytree(bundle.folder / "shots" / f"thing {at}", bundle.folder / "six" / f"a{at}")
        for file in (bundle.folder / "shots" / f"thing {at}").iterdir():
            (bundle.folder / "six" / f"b{at}").mkdir(exist_ok=True)
            Image.open(file).convert("L").save(bundle.folder / "six" / f"b{at}" / file.name)
    bundle.run("train", "six", "--recipe", "smoke", "--out", "mine")
    assert len(bundle.answers("--model", "mine")) == 6


@pytest.mark.skipif(not WITH_PYTORCH, reason="it has no PyTorch")
def test_with_pytorch_it_builds_the_hubs_networks_as_a_gpu_needs_them(bundle, monkeypatch):
    prepare(parse_model("accurate"), onnx=False)
    monkeypatch.setitem(bundle.environment, "HF_HUB_CACHE", constants.HF_HUB_CACHE)
    assert all_right(bundle.answers("--model", "accurate", "--crops", 1))


def test_it_tells_nobody_of_its_use(bundle):
    assert {path.name for path in bundle.folder.glob("home/.cache/*")} <= {"fewcam", "matplotlib", "fontconfig"}
    assert sys.platform != "linux" or (bundle.folder / "home/.cache/fewcam").is_dir()


def test_the_window_teaches_and_predicts(bundle):
    shutil.rmtree(bundle.folder / "home")
    (bundle.folder / "home").mkdir()
    turn = demo.TURN_SECONDS * demo.RATE

    def showing(thing):
        return lambda answer: thing + 0.2 < answer["frame"] / turn % 5 < thing + 0.6

    with virtual_screen() as screen:
        command = [shutil.which("env"), "-i", *map("=".join, (bundle.environment | screen).items()), bundle.program]
        with App(screen, bundle.folder / "out.jsonl", "--source", "demo", command=command) as app:
            for thing in (0, 1):
                app.next_answer(showing(thing))
                app.xdotool("key", thing + 1)
            assert [app.next_answer(showing(thing))["label"] for thing in (0, 1)] == ["Class 1", "Class 2"]
            app.xdotool("key", "ctrl+q")
            assert app.process.wait(30) == 0
    assert "Traceback" not in app.messages
