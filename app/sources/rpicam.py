"""A Raspberry Pi's camera modules. OpenCV sees only their raw sensors, so they are read through `rpicam-vid`."""

import functools
import io
import re
import shutil
import subprocess
import tempfile
from collections.abc import Generator

import numpy as np

from ...core.arrays import Picture
from ...core.errors import SourceError
from ...core.pictures.opencv import cv2
from .network.mjpeg import jpegs

PROGRAM = "rpicam-vid"
NOT_CAMERAS = re.compile(r"unicam|rp1-cfe|pispbe|bcm2835-(isp|codec)|rpivid|rpi-hevc")
"""The parts of a Pi that Video4Linux lists beside real cameras."""


@functools.cache
def modules() -> dict[int, str]:
    """Each sensor's name, by its number. None can be plugged in while the Pi is on."""
    if not shutil.which(PROGRAM):
        return {}
    listing = subprocess.run([PROGRAM, "--list-cameras"], capture_output=True, text=True, errors="replace")
    return {int(at): name for at, name in re.findall(r"^(\d+) : (\S+)", listing.stdout + listing.stderr, re.MULTILINE)}


def pictures(module: int, size: tuple[int, int]) -> Generator[Picture, None, None]:
    options = f"--camera {module} --width {size[0]} --height {size[1]} --codec mjpeg --quality 90"
    command = [PROGRAM, *f"{options} --timeout 0 --nopreview --flush --verbose 0 --output -".split()]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
        try:
            assert isinstance(process.stdout, io.BufferedReader)
            for jpeg in jpegs(iter(process.stdout.read1, b"")):
                if (picture := cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)) is not None:
                    yield np.asarray(picture, np.uint8)
        finally:
            process.kill()
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2].removeprefix("ERROR:").strip("* ")
    raise SourceError(f"The Pi's camera stopped: {last_words or 'check its cable'}.")
