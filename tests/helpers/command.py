"""Running the installed command."""

import json
import os
import subprocess
import sysconfig
import time
from pathlib import Path

FEWCAM = str(Path(sysconfig.get_path("scripts")) / "fewcam")


def fewcam(*arguments, cwd=None, **environment):
    command = [FEWCAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | environment, timeout=600)


def json_lines(text):
    """Whole lines only: a writer may be in the middle of the last."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value
