"""Pictures a second for `teach` and `predict`. Usage: throughput.py [FEWCAM...]

Each argument is another installation's command, to be timed beside this one. Ten products are taught from five
photographs each. `predict` then gets their other photographs, and as many of products that were not taught.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from helpers.command import FEWCAM
from helpers.data import data

CLASSES, SHOTS = 10, 5


def linked(folder, files):
    for file in files:
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / file.parent.name / file.name).symlink_to(file)
    return folder


def answers_of(command, project, folder):
    """The labels, and the pictures a second from the first answer to the last."""
    with subprocess.Popen([command, "predict", project, folder, "--json"], stdout=-1, stderr=subprocess.DEVNULL) as run:
        labels, times = zip(*((json.loads(line)["label"], time.monotonic()) for line in run.stdout), strict=True)
    return np.array(labels), (len(times) - 1) / (times[-1] - times[0])


def main(folder):
    os.environ["FEWCAM_HOME"] = str(folder)
    products = [sorted(each.iterdir()) for each in sorted(data("objects", "grocery").iterdir()) if each.is_dir()]
    known, others = products[1::4][:CLASSES], products[3::4][:CLASSES]
    shots = linked(folder / "shots", [file for files in known for file in files[:SHOTS]])
    asked = {
        name: linked(folder / name, [file for files in some for file in files[SHOTS:]])
        for name, some in (("taught", known), ("untaught", others))
    }
    for at, command in enumerate([FEWCAM, *sys.argv[1:]]):
        project, started = folder / f"{at}.fewcam", time.monotonic()
        subprocess.run([command, "teach", project, shots], check=True, capture_output=True)
        print(f"{command}: teach {CLASSES * SHOTS / (time.monotonic() - started):.1f} pictures/s, with its start")
        for name, pictures in asked.items():
            labels, rate = answers_of(command, project, pictures)
            print(
                f"  predict, {name}: {rate:.1f} pictures/s, {np.not_equal(labels, None).mean():.0%} labelled",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
