"""What `fewcam speed` reports. How fast anything is belongs in the benchmarks."""

import json

import pytest

from fewcam.app.cli.speed import as_text
from fewcam.app.task_latency import measure_tasks
from fewcam.core.progress import silent
from fewcam.core.workflow.fitting import FitContext
from helpers.command import fewcam
from helpers.interface import key_paths, released


@pytest.mark.usefixtures("fast_model")
def test_every_contender_is_timed_and_gives_the_same_answers():
    done = fewcam("speed", "--model", "fast", "--crops", 2, "--frames", 12, "--device", "cpu", "--json")
    outcome = json.loads(done.stdout)
    assert set(released("speed")) <= key_paths(outcome)
    assert [row["name"] for row in outcome["results"]] == ["fewcam", "torch-eager", "openvino", "openvino-int8"]
    for row in outcome["results"]:
        assert 0 < row["median_ms"] <= row["p95_ms"]
        assert sum(row["stages"].values()) == pytest.approx(1)
        assert row["agreement"] == row["float32"]["agreement"] == 1
    cosines = {row["name"]: row["float32"]["cosine"] for row in outcome["results"]}
    assert 0.9 < cosines["openvino-int8"] < 0.999 < cosines["openvino"]
    # ResNet-18 is known to take 1.81 billion multiplications and as many additions at 224 px.
    assert outcome["settings"]["gflop"] == pytest.approx(2 * 1.81 * (128 / 224) ** 2, rel=0.01)
    assert "Arithmetic floor in float32" in as_text(outcome)


@pytest.mark.usefixtures("default_model")
def test_the_other_tasks_get_a_row_each():
    rows, notes = measure_tasks(2, FitContext(pytest.fail, silent))
    assert ([row["name"] for row in rows], notes) == (["hands", "detect", "inspect"], [])
    assert all(0 < row["median_ms"] <= row["p95_ms"] for row in rows)


def test_help_loads_no_heavy_library():
    done = fewcam("--help", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "PIL", "cv2", "PyQt6", "onnxruntime", "torch"}
