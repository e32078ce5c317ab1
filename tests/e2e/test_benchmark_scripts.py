"""The scripts behind the manual's figures take too long to run here, but they must at least load."""

import os
import subprocess
import sys

from helpers.data import CHECKOUT


def test_every_script_can_be_imported():
    folder = CHECKOUT / "tests" / "benchmarks"
    command = [sys.executable, "-c", f"import {', '.join(file.stem for file in folder.glob('*.py'))}"]
    environment = os.environ | {"PYTHONPATH": str(folder.parent)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def test_the_growth_script_writes_a_project_and_times_its_frames(tmp_path, monkeypatch, fast_model):
    monkeypatch.syspath_prepend(CHECKOUT / "tests" / "benchmarks")
    import growth

    monkeypatch.setattr(growth, "SIZES", ((2, 4),))
    growth.write_projects(tmp_path, fast_model)
    assert growth.frame_costs(tmp_path, fast_model)[4] > 0
