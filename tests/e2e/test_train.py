import csv
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from PIL import Image

from fewcam.core.backbones.catalogue import BUNDLED_FOLDER
from fewcam.core.workflow.project import Project
from helpers.command import FEWCAM, fewcam, json_lines, wait_for
from helpers.data import PRODUCTS, class_folders, photographs
from helpers.training import same_weights, write_recipe


def labels(done):
    assert done.returncode == 0, done.stderr
    return [line["best"] for line in json_lines(done.stdout)]


def test_smoke_makes_a_model_that_every_command_takes_from_any_folder(tmp_path):
    shop = class_folders(tmp_path / "shop", PRODUCTS, slice(8))
    done = fewcam("train", "shop", "--recipe", "smoke", "--out", "mine", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    card = json.loads(done.stdout)
    assert card == json.loads((tmp_path / "mine" / "card.json").read_text())
    assert "min left" in done.stderr
    assert f"Set aside for validation: {', '.join(card['data']['validation_classes'])}." in done.stderr
    assert str(tmp_path) not in done.stdout
    assert Image.open(tmp_path / "mine" / "curves.png").width > 1000
    rows = list(csv.DictReader((tmp_path / "mine" / "metrics.csv").read_text().splitlines()))
    assert float(rows[3]["loss"]) < 0.8 * float(rows[0]["loss"])

    assert fewcam("teach", "p.fewcam", "shop", "--model", "mine", "--crops", 1, cwd=tmp_path).returncode == 0
    first = PRODUCTS[0]
    assert labels(fewcam("predict", tmp_path / "p.fewcam", photographs(first)[0], "--json")) == [first]
    ablation = fewcam("benchmark", shop, "--model", tmp_path / "mine", "--queries", 3, "--episodes", 50, "--ablation")
    assert "ResNet12 y-0 + ResNet12 y-1" in ablation.stdout
    assert "overlaps the test classes" in ablation.stdout

    # Other weights under the same name, as after an upgrade that brings new bundled ones.
    shutil.rmtree(tmp_path / "mine")
    assert "There is no model at" in fewcam("predict", tmp_path / "p.fewcam", photographs(first)[0]).stderr
    shutil.copytree(BUNDLED_FOLDER, tmp_path / "mine")
    answers = [
        fewcam("predict", tmp_path / "p.fewcam", photographs(first)[0], "--json", *more)
        for more in ([], ["--model", "easy"])
    ]
    assert labels(answers[0]) == [first]
    assert answers[0].stdout == answers[1].stdout


def test_killed_interrupted_or_out_of_time_the_same_command_reaches_the_same_weights(six_classes, tmp_path):
    recipe = write_recipe(
        tmp_path / "r.toml", epochs=30, choose_among=2, validate_every=99, checkpoint_seconds=0.05, dropout=0.1
    )
    command = ["train", six_classes, "--recipe", recipe, "--device", "cpu", "--out"]
    assert fewcam(*command, tmp_path / "whole").returncode == 0
    recipe.write_text(recipe.read_text().replace("resident_mb = 4096", "resident_mb = 0"))  # So it has workers too.
    checkpoint = tmp_path / "broken" / "y-0.checkpoint"

    timed = fewcam(*command, checkpoint.parent, "--max-minutes", 0.001)
    assert (timed.returncode, timed.stdout, "Stopped, with the work so far kept" in timed.stderr) == (0, "", True)
    for blow, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 0)):
        before = checkpoint.read_bytes()
        with subprocess.Popen([FEWCAM, *command, checkpoint.parent], start_new_session=True) as child:
            wait_for(lambda before=before: checkpoint.read_bytes() != before)
            os.killpg(child.pid, blow)
        assert (child.returncode, (checkpoint.parent / "card.json").exists()) == (status, False)
    assert "Resuming y-0 after step" in fewcam(*command, checkpoint.parent).stderr
    assert same_weights(tmp_path / "whole", checkpoint.parent)
    assert len(list(checkpoint.parent.iterdir())) == len(list((tmp_path / "whole").iterdir()))


def test_two_processes_share_each_batch_and_resume_together(six_classes, tmp_path):
    recipe = write_recipe(tmp_path / "r.toml", methods=["y", "meta"], epochs=12, choose_among=1)

    def torchrun(out, *more):
        launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
        command = [FEWCAM, "train", six_classes, "--recipe", recipe, "--device", "cpu", "--out", out, "--json", *more]
        environment = os.environ | {
            "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
            "OMP_NUM_THREADS": "1",
        }
        done = subprocess.run(
            [*launcher, "--nproc-per-node", "2", "--no-python", *command],
            capture_output=True,
            text=True,
            env=environment,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    card = json.loads(torchrun(tmp_path / "whole"))
    assert card["hardware"][0].endswith("2 thread(s)")
    losses = [float(row["loss"]) for row in csv.DictReader((tmp_path / "whole/metrics.csv").read_text().splitlines())]
    assert sum(losses[9:12]) < 0.9 * sum(losses[:3])
    assert torchrun(tmp_path / "broken", "--max-minutes", "0.001") == ""
    torchrun(tmp_path / "broken")
    assert same_weights(tmp_path / "whole", tmp_path / "broken")


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--recipe", "smok"], 2, "There is no recipe called 'smok'"),
        (["--recipe", "smoke", "--only", "y-2"], 2, "choose y-0, y-1"),
        (["--recipe", "smoke", "--split", "fc100"], 1, "of the base classes of fc100"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(six_classes, tmp_path, flags, status, message):
    done = fewcam("train", six_classes, "--out", tmp_path / "out", "--device", "cpu", *flags)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (status, 1, True)
    assert not (tmp_path / "out").exists()


def test_with_no_network_a_new_project_starts_on_easy_and_an_old_one_keeps_its_model(tmp_path):
    fruit = class_folders(tmp_path / "fruit", ["Banana", "Garlic"], slice(2))
    with Project(tmp_path / "old.fewcam", write=True) as project:
        project.change_settings(crops=8)
    offline = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "FEWCAM_CACHE")}
    offline |= {"HF_HUB_OFFLINE": "1"}
    new, old = (
        fewcam("teach", tmp_path / f"{name}.fewcam", fruit, "--device", "cpu", **offline) for name in ("new", "old")
    )
    assert (new.returncode, "easy needs no download. This project starts on it" in new.stderr) == (0, True)
    assert (old.returncode, "Could not download" in old.stderr) == (1, True)
    for name, model in (("new", "easy"), ("old", "default")):
        with Project(tmp_path / f"{name}.fewcam") as project:
            assert project.settings.model == model
    done = fewcam("predict", tmp_path / "new.fewcam", photographs("Garlic")[0], "--json", "--device", "cpu", **offline)
    assert labels(done) == ["Garlic"]
