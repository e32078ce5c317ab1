"""The manual's pictures of the real window. Usage: screenshot.py FOLDER [SCREEN [THEME]]"""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from PIL import ImageGrab

from fewcam.app.session.preferences import Preferences, write_preferences
from helpers.command import fewcam
from helpers.data import class_folders, data, reference_photographs, write_video
from helpers.screen import App, virtual_screen

PRODUCTS = {"Banana": "Bananas", "Lime": "Limes", "Oatly-Oat-Milk": "Oat milk", "Vine-Tomato": "Vine tomatoes"}
FRAMES_EACH = 150


def teach(folder, products):
    class_folders(folder / "shop", products, slice(5), reference_photographs)
    for product in products:
        (folder / "shop" / product).rename(folder / "shop" / PRODUCTS[product])
    fewcam("teach", folder / "Shop.fewcam", folder / "shop").check_returncode()
    shutil.rmtree(folder / "shop")


@contextlib.contextmanager
def window(folder, out, size):
    """Gives a function that presses keys, waits for a product to come by, and takes a picture."""
    arguments = folder / "answers.jsonl", "Shop.fewcam", "--source", "shop.avi"
    with virtual_screen(size) as screen, App(screen, *arguments) as app:
        app.next_answer()
        app.xdotool("getwindowfocus", "windowsize", *size.split("x"), "windowmove", 0, 0)

        def shoot(name, product, *keys):
            start = FRAMES_EACH * list(PRODUCTS).index(product)
            app.next_answer(lambda answer: start + 10 < answer["frame"] < start + 20)
            for key in keys:
                app.xdotool("key", key)
            time.sleep(3)
            ImageGrab.grab(xdisplay=screen["DISPLAY"]).save(Path(out, f"{name}.jpg"), quality=80)

        yield shoot


def other_tasks(folder, out, size):
    def shoot(name, project, picture, *steps):
        with virtual_screen(size) as screen, App(screen, folder / f"{name}.jsonl", project, "--source", picture) as app:
            app.next_answer()
            app.xdotool("getwindowfocus", "windowsize", *size.split("x"), "windowmove", 0, 0)
            for step in ("sleep 1", *steps, "sleep 7"):
                app.xdotool(*step.split())
            ImageGrab.grab(xdisplay=screen["DISPLAY"]).save(Path(out, f"{name}.jpg"), quality=80)

    fewcam("teach", folder / "Nuts.fewcam", data("scenes", "nuts", "shots")).check_returncode()
    shoot("detect", "Nuts.fewcam", data("scenes", "nuts", "test", "003.jpg"))
    fewcam("teach", folder / "Cookies.fewcam", data("parts", "cookies"), "--task", "inspect").check_returncode()
    shoot("inspect", "Cookies.fewcam", data("parts", "cookies", "test", "faulty", "004.jpg"))
    drag = "mousemove 88 288 mousedown 1 mousemove 120 450 mousemove 186 606 mouseup 1"
    shoot("detect-drawing", "--task=detect", data("video", "bottle-detection.mp4"), "key space", drag, "key 1")


def main(folder, out, size="1280x800", theme="dark"):
    write_preferences(Preferences(theme=theme))
    write_video(folder / "shop.avi", [reference_photographs(name)[7] for name in PRODUCTS], FRAMES_EACH, (1280, 720))
    teach(folder, ["Banana", "Lime", "Vine-Tomato"])
    with window(folder, out, size) as shoot:
        shoot("tutorial-teach", "Lime")
        shoot("tutorial-none", "Oatly-Oat-Milk")
        shoot("tutorial-why", "Banana", "e")
        shoot("tutorial-send", "Vine-Tomato", "Escape", "alt+f", "s")
    teach(folder, ["Oatly-Oat-Milk"])
    with window(folder, out, size) as shoot:
        shoot("window", "Vine-Tomato", "Up")
    other_tasks(folder, out, size)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEWCAM_HOME"] = scratch
        main(Path(scratch), *sys.argv[1:])
