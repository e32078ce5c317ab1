"""Pictures a second for `teach` on 1,000 photographs and `predict` on 200. Usage: throughput.py [FEWCAM...]

Each argument is another installation's command, to be timed beside this one. The times include starting up.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from helpers.command import FEWCAM
from helpers.data import data

TAUGHT, ASKED = 1000, 200


def linked(folder, files):
    for file in files:
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / file.parent.name / file.name).symlink_to(file)
    return folder


def main(folder):
    files = [file for name in ("grocery", "eth80-cups") for file in sorted(data("objects", name).glob("*/*.*"))]
    taught, asked = linked(folder / "taught", files[:TAUGHT]), linked(folder / "asked", files[-ASKED:])
    assert len(files) >= TAUGHT + ASKED

    def seconds(command, *arguments):
        started, environment = time.monotonic(), os.environ | {"FEWCAM_HOME": str(folder)}
        subprocess.run([command, *arguments], check=True, capture_output=True, env=environment)
        return time.monotonic() - started

    for at, command in enumerate([FEWCAM, *sys.argv[1:]]):
        seconds(command, "teach", folder / f"warm{at}.fewcam", files[0], "--label", "one")  # Converts the networks.
        teaching = seconds(command, "teach", folder / f"{at}.fewcam", taught)
        predicting = seconds(command, "predict", folder / f"{at}.fewcam", asked)
        print(f"{command}: teach {TAUGHT / teaching:.1f} pictures/s, predict {ASKED / predicting:.1f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
