"""A generated scene to try fewcam on: five objects take turns on a table."""

import itertools
import math
from collections.abc import Callable, Iterable

import numpy as np
from PIL import Image, ImageDraw

from ...core.arrays import Picture
from ...core.pictures.frame import Frame, Frames
from ...core.pictures.opencv import cv2

WIDTH, HEIGHT, RATE = 1280, 720, 30
TURN_SECONDS = 5.0
_SLIDE_SECONDS = 0.6
_SIDE = 480
_CANVAS = 1000
"""Objects are drawn this large and then shrunk, which smooths their edges."""


def demo_frames(indexes: Iterable[int] | None = None) -> Frames:
    """Those chosen, or all of them for ever."""
    table = _table()
    objects = [_sprite(draw) for draw in (_mug, _ball, _key, _apple, _die)]
    for index in itertools.count() if indexes is None else indexes:
        # The first object is already in place when the scene opens.
        seconds = index / RATE + _SLIDE_SECONDS
        turn, elapsed = divmod(seconds, TURN_SECONDS)
        away = max(0, elapsed + _SLIDE_SECONDS - TURN_SECONDS) ** 2 - max(0, _SLIDE_SECONDS - elapsed) ** 2
        left = (WIDTH - _SIDE) / 2 + away / _SLIDE_SECONDS**2 * WIDTH + 24 * math.sin(1.3 * seconds)
        top = (HEIGHT - _SIDE) / 2 + 14 * math.sin(1.9 * seconds)
        pose = cv2.getRotationMatrix2D((_SIDE / 2, _SIDE / 2), 14 * math.sin(seconds), 0.95 + 0.05 * math.sin(turn))
        sprite = Image.fromarray(cv2.warpAffine(objects[int(turn) % len(objects)], pose, (_SIDE, _SIDE)))
        scene = table.copy()
        scene.paste(sprite, (round(left), round(top)), sprite)
        yield Frame(np.asarray(scene), "demo", index, 1 / RATE)


def object_box(frame: Frame) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the object in one of these frames."""
    rows, columns = np.nonzero((frame.pixels != np.asarray(_table())).any(axis=-1))
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1


def _table() -> Image.Image:
    wall = np.linspace((226, 232, 238), (200, 208, 218), 470)
    column = np.concatenate([wall, np.linspace((205, 172, 132), (168, 130, 92), HEIGHT - len(wall))])
    return Image.fromarray(column[:, None].astype(np.uint8)).resize((WIDTH, HEIGHT))


def _sprite(draw: Callable[[ImageDraw.ImageDraw], None]) -> Picture:
    canvas = Image.new("RGBA", (_CANVAS, _CANVAS))
    draw(ImageDraw.Draw(canvas))
    return np.asarray(canvas.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))


def _mug(pen: ImageDraw.ImageDraw) -> None:
    pen.ellipse((560, 350, 880, 700), outline="#1f5fa8", width=62)
    pen.rounded_rectangle((190, 250, 690, 820), 90, "#2b74c9", corners=(False, False, True, True))
    pen.rectangle((190, 480, 690, 570), "#f4f7fb")
    pen.ellipse((190, 180, 690, 320), "#4a2c17", "#dbe8f7", 22)


def _ball(pen: ImageDraw.ImageDraw) -> None:
    for at, colour in enumerate(["#e8432e", "white", "#f5c518", "white", "#1d9a6c", "white"]):
        pen.pieslice((140, 140, 860, 860), 60 * at, 60 * at + 60, colour)
    pen.ellipse((140, 140, 860, 860), outline="#55606e", width=8)
    pen.ellipse((435, 435, 565, 565), "white", "#55606e", 8)


def _key(pen: ImageDraw.ImageDraw) -> None:
    pen.rounded_rectangle((380, 455, 920, 545), 24, "#c8921a")
    for left, bottom in ((700, 650), (820, 690)):
        pen.rounded_rectangle((left, 520, left + 70, bottom), 12, "#c8921a")
    pen.ellipse((70, 320, 430, 680), outline="#dba62a", width=92)


def _apple(pen: ImageDraw.ImageDraw) -> None:
    pen.line((500, 330, 470, 140), "#5b3a1e", 34)
    pen.ellipse((500, 140, 740, 250), "#3f8f3a")
    pen.ellipse((170, 270, 620, 850), "#c9252b")
    pen.ellipse((380, 270, 830, 850), "#c9252b")
    pen.ellipse((265, 380, 345, 530), "#ec8d87")


def _die(pen: ImageDraw.ImageDraw) -> None:
    pen.rounded_rectangle((200, 200, 800, 800), 100, "#fbfbf8", "#55606e", 12)
    for x, y in ((345, 345), (655, 345), (500, 500), (345, 655), (655, 655)):
        pen.circle((x, y), 58, "#1c2026")
