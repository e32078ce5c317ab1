"""A Raspberry Pi, with a stand-in for rpicam-vid that follows the source of rpicam-apps."""

import contextlib
import os
import sys

import psutil
import pytest

from fewcam.app.sources import rpicam
from fewcam.app.sources.cameras import list_cameras
from fewcam.app.sources.source import parse_source
from fewcam.core.errors import SourceError
from helpers.cameras import plug_in
from helpers.data import need

STAND_IN = """
import argparse, io, os, sys, time
from PIL import Image

parser = argparse.ArgumentParser()
for name, default in dict(camera=0, width=640, height=480, timeout=5000, quality=50, verbose=1).items():
    parser.add_argument(f"--{name}", type=int, default=default)
for name in ("list-cameras", "nopreview", "flush"):
    parser.add_argument(f"--{name}", action="store_true")
parser.add_argument("--codec", default="h264", choices=["h264", "libav", "mjpeg", "yuv420"])
parser.add_argument("--output", default="")
options = parser.parse_args()
if options.list_cameras:
    print("Available cameras\\n-----------------\\n0 : imx708 [4608x2592 10-bit RGGB] (/base/soc/imx708@1a)")
    sys.exit()
if options.camera or os.environ.get("BUSY"):
    sys.exit("ERROR: *** failed to acquire camera /base/soc/i2c0mux/i2c@1/imx708@1a ***")
Image.new("RGB", (options.width, options.height), "red").save(jpeg := io.BytesIO(), "JPEG")
while (options.codec, options.output, options.timeout) == ("mjpeg", "-", 0):
    os.write(1, jpeg.getvalue())
    time.sleep(1 / 30)
"""


@pytest.fixture(autouse=True)
def pi(tmp_path, monkeypatch):
    need(os.name == "posix", "scripts that run as programs")
    (program := tmp_path / "rpicam-vid").write_text(f"#!{sys.executable}{STAND_IN}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    plug_in(monkeypatch, {0: "unicam", 1: "USB Camera", 14: "bcm2835-isp"})
    rpicam.modules.cache_clear()
    yield
    rpicam.modules.cache_clear()


def test_the_module_is_listed_in_place_of_the_pis_inner_devices():
    assert [(each.index, each.name) for each in list_cameras()] == [(0, "Pi camera imx708"), (1, "USB Camera")]


def test_it_gives_frames_of_the_size_asked_for_and_is_let_go():
    with contextlib.closing(parse_source("camera:0?size=800x600", pytest.fail).frames()) as frames:
        pixels = next(frames).pixels
        assert (pixels.shape, pixels[0, 0].argmax(), next(frames).index) == ((600, 800, 3), 0, 1)
    assert not [child for child in psutil.Process().children() if child.name() == "rpicam-vid"]


def test_a_module_that_another_program_holds_says_so(monkeypatch):
    monkeypatch.setenv("BUSY", "1")
    with pytest.raises(SourceError, match="stopped: failed to acquire camera"):
        next(parse_source("camera:imx", pytest.fail).frames())
