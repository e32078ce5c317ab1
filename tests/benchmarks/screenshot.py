"""The README's picture of the real window. Usage: screenshot.py OUT.png [SCREEN [THEME [KEY...]]]"""

import os
import sys
import tempfile
import time
from pathlib import Path

from PIL import ImageGrab

from fewcam.app.live.preferences import Preferences, write_preferences
from helpers.command import fewcam
from helpers.data import class_folders, photographs, write_video
from helpers.screen import App, virtual_screen

PRODUCTS = {"Banana": "Bananas", "Lime": "Limes", "Oatly-Oat-Milk": "Oat milk", "Vine-Tomato": "Vine tomatoes"}


def shoot(folder, out, size="1440x900", theme="dark", *keys):
    write_preferences(Preferences(theme=theme))
    class_folders(folder / "shop", PRODUCTS, slice(5))
    for product, name in PRODUCTS.items():
        (folder / "shop" / product).rename(folder / "shop" / name)
    fewcam("teach", folder / "Shop.fewcam", folder / "shop").check_returncode()
    video = write_video(folder / "shop.avi", [photographs(name)[7] for name in PRODUCTS], 45, (1280, 720))
    with virtual_screen(size) as screen, App(screen, folder / "answers.jsonl", "Shop.fewcam", "--source", video) as app:
        app.next_answer()
        app.xdotool("getwindowfocus", "windowsize", *size.split("x"), "windowmove", 0, 0)
        app.xdotool("key", "Up", *keys)
        time.sleep(1)
        app.next_answer(lambda answer: 155 < answer["frame"] < 165)
        ImageGrab.grab(xdisplay=screen["DISPLAY"]).save(out)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEWCAM_HOME"] = scratch
        shoot(Path(scratch), *sys.argv[1:])
