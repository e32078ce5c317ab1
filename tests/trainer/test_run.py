import csv
import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from fewcam.core.errors import TrainingError, UsageError
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from fewcam.trainer.batches import shuffled_rows
from fewcam.trainer.folder import Folder
from fewcam.trainer.recipe import Member
from helpers.training import same_weights, trained


def test_every_picture_is_taken_once_before_any_is_taken_again():
    laps = np.concatenate(list(shuffled_rows(10, 4, 0, range(10)))).reshape(4, 10)
    assert (np.sort(laps) == np.arange(10)).all()
    assert len({tuple(lap) for lap in laps}) == 4


def test_a_run_that_is_stopped_again_and_again_reaches_the_same_weights(six_classes, tmp_path):
    recipe = {"methods": ("y", "meta"), "dropout": 0.2}
    whole = trained(six_classes, tmp_path / "whole", **recipe)
    cards = [trained(six_classes, tmp_path / "broken", stop_after=steps, **recipe) for steps in (3, 5, 4, 7, 99)]
    assert cards[:-1] == [None] * 4
    assert same_weights(tmp_path / "whole", tmp_path / "broken")
    assert cards[-1]["validation"] == whole["validation"]
    tables = [
        list(csv.DictReader((tmp_path / name / "metrics.csv").read_text().splitlines())) for name in ("whole", "broken")
    ]
    assert [row["loss"] for row in tables[0]] == [row["loss"] for row in tables[1]]
    assert len(tables[1]) == 6


def test_streamed_pictures_give_the_same_weights_and_another_seed_does_not(six_classes, tmp_path):
    trained(six_classes, tmp_path / "resident")
    trained(six_classes, tmp_path / "streamed", resident_mb=0)
    assert same_weights(tmp_path / "resident", tmp_path / "streamed")
    trained(six_classes, tmp_path / "other", seed=1)
    (tmp_path / "other" / "y-1.safetensors").rename(tmp_path / "other" / "y-0.safetensors")
    assert not same_weights(tmp_path / "resident", tmp_path / "other")


def test_backbones_trained_apart_make_the_same_model(six_classes, tmp_path):
    trained(six_classes, tmp_path / "together", copies=2)
    assert trained(six_classes, tmp_path / "apart", copies=2, config={"only": ["y-1"]}) is None
    assert trained(six_classes, tmp_path / "apart", copies=2, config={"only": ["y-0"]})
    assert same_weights(tmp_path / "together", tmp_path / "apart")


@pytest.mark.parametrize("among", [2, 6])
def test_the_kept_epoch_is_the_best_of_the_last_ones(six_classes, tmp_path, among):
    card = trained(six_classes, tmp_path, epochs=6, choose_among=among, validate_every=1)
    rows = list(csv.DictReader((tmp_path / "metrics.csv").read_text().splitlines()))[-among:]
    best = max(rows, key=lambda row: float(row["validation_1_shot"]) + float(row["validation_5_shot"]))
    (backbone,) = card["backbones"]
    assert backbone["kept_epoch"] == int(best["epoch"])
    assert backbone["validation"]["1"] == pytest.approx(float(best["validation_1_shot"]), abs=0.3)


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_follows_float32(six_classes, tmp_path, precision):
    for name in ("float32", precision):
        trained(six_classes, tmp_path / name, precision=name, methods=("y", "meta"), epochs=1, rate=0.002)
    for member in (Member("y", 0), Member("meta", 1)):
        full, mixed = (Folder(tmp_path / name).record(member).history[0]["loss"] for name in ("float32", precision))
        assert mixed == pytest.approx(full, rel=0.1)
    assert not same_weights(tmp_path / "float32", tmp_path / precision)


def test_a_nan_stops_the_run_and_leaves_the_last_good_checkpoint(six_classes, tmp_path):
    with pytest.raises(TrainingError, match=r"became NaN .* The checkpoint of step \d+ is kept.* lower `rate`"):
        trained(six_classes, tmp_path, rate=1e9, checkpoint_seconds=1e-9)
    folder = Folder(tmp_path)
    assert all(value.isfinite().all() for value in folder.tensors(folder.checkpoint(Member("y", 0))).values())
    assert not (tmp_path / "card.json").exists()


def test_a_schedule_is_fitted_once_and_the_card_says_so(six_classes, tmp_path):
    long = {"epochs": 100_000, "cycles": 5, "validate_every": 10**6, "config": {"fit_minutes": 5}}
    assert trained(six_classes, tmp_path, stop_after=1, **long) is None
    run = json.loads((tmp_path / "run.json").read_text())
    assert 1 <= run["recipe"]["epochs"] < 100_000
    assert run["shortened"] == f"{run['recipe']['epochs']} of 100000 epochs, to fit 5 minutes"
    run["recipe"]["epochs"] = 2  # As a slower computer would have found.
    (tmp_path / "run.json").write_text(json.dumps(run))
    card = trained(six_classes, tmp_path, **long)
    assert (card["shortened"], card["backbones"][0]["steps"]) == (run["shortened"], 8)


def test_a_budget_too_small_for_one_epoch_is_refused(six_classes, tmp_path):
    with pytest.raises(TrainingError, match="Not even one epoch fits"):
        trained(six_classes, tmp_path, config={"fit_minutes": 1e-6})


def test_an_unreadable_picture_is_named_and_a_changed_one_stops_a_resumption(six_classes, tmp_path):
    data, skipped = shutil.copytree(six_classes, tmp_path / "data"), []
    for folder in data.iterdir():
        (folder / "000.png").write_text("not a picture")
    trained(data, tmp_path / "out", stop_after=1, skip=skipped.append)
    assert len(skipped) == 6
    assert all("000.png" in str(error) for error in skipped)
    shutil.copyfile(data / "Garlic" / "002.png", data / "Garlic" / "001.png")
    with pytest.raises(TrainingError, match="began on other pictures"):
        trained(data, tmp_path / "out", skip=skipped.append)


def test_a_project_can_be_trained_on(six_classes, tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        for number, folder in enumerate(sorted(six_classes.iterdir())[:4], 1):
            for file in sorted(folder.iterdir())[:3]:
                project.add_shot(number, read_picture(file), Burst("file"))
    card = trained(tmp_path / "p.fewcam", tmp_path / "out", resident_mb=0, methods=("meta",))
    assert (card["data"]["base_pictures"], list(card["validation"]["accuracy"])) == (6, ["1"])


def test_no_folder_that_holds_something_else_is_written_to(six_classes, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    trained(six_classes, tmp_path / "run", stop_after=2)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "metrics.csv").write_text("mine")
    (tmp_path / "notes" / "run.json").write_text('{"distance": 5}')
    before = contents()
    with pytest.raises(TrainingError, match=r"a different run: rate was 0\.02, not 0\.5"):
        trained(six_classes, tmp_path / "run", rate=0.5)
    with pytest.raises(TrainingError, match="holds other files"):
        trained(six_classes, tmp_path / "notes")
    with pytest.raises(TrainingError, match="Not a directory"):
        trained(six_classes, tmp_path / "notes" / "metrics.csv")
    with pytest.raises(UsageError, match="inside the data"):
        trained(six_classes, six_classes / "out")
    with Folder(tmp_path / "run").claim("y-0"), pytest.raises(TrainingError, match="Another fewcam is training y-0"):
        trained(six_classes, tmp_path / "run")
    assert contents() == before


def test_a_damaged_checkpoint_is_named(six_classes, tmp_path):
    trained(six_classes, tmp_path, stop_after=2)
    torch.save({}, tmp_path / "y-0.checkpoint")
    with pytest.raises(TrainingError, match=r"y-0\.checkpoint is damaged"):
        trained(six_classes, tmp_path)


def test_a_finished_model_is_trained_further(six_classes, tmp_path):
    first = trained(six_classes, tmp_path / "first", epochs=6)
    further = {"config": {"start_from": tmp_path / "first"}}
    card = trained(six_classes, tmp_path / "still", rate=1e-9, **further)
    before, after = (load_file(tmp_path / name / "y-0.safetensors") for name in ("first", "still"))
    assert after["layers.3.conv3.weight"].equal(before["layers.3.conv3.weight"])
    assert card["started_from"]["recipe"] == json.loads(json.dumps(first["recipe"]))

    trained(six_classes, tmp_path / "whole", **further)
    assert trained(six_classes, tmp_path / "broken", stop_after=5, **further) is None
    with pytest.raises(TrainingError, match="another --start-from"):
        trained(six_classes, tmp_path / "broken")
    trained(six_classes, tmp_path / "broken", **further)
    assert same_weights(tmp_path / "whole", tmp_path / "broken")
    assert not same_weights(tmp_path / "whole", tmp_path / "still")

    for changes, message in ({"copies": 2}, "no backbone called y-1"), ({"widths": (4, 8, 8, 8)}, "has the widths"):
        with pytest.raises(TrainingError, match=message):
            trained(six_classes, tmp_path / "unlike", **further, **changes)
    fewer = shutil.copytree(six_classes, tmp_path / "fewer")
    shutil.rmtree(fewer / first["data"]["base_classes"][0])
    with pytest.raises(TrainingError, match="not a base class here"):
        trained(fewer, tmp_path / "unlike", **further)
