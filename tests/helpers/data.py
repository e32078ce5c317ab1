"""Real photographs, and things made from them."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from fewcam.core.pictures.opencv import cv2

CHECKOUT = Path(__file__).parents[2]
SAMPLES = CHECKOUT / "tests" / "data"
PRODUCTS = (
    "Alpro-Blueberry-Soyghurt",
    "Arla-Standard-Milk",
    "Aubergine",
    "Cantaloupe",
    "Garlic",
    "Banana",
    "Floury-Potato",
    "Lime",
    "Oatly-Oat-Milk",
    "Vine-Tomato",
)
DATA = Path(os.environ.get("FEWCAM_TEST_DATA", CHECKOUT.parent / "shared" / "data")).absolute()


def need(present, what):
    """Skip where something is absent, except in CI, which must run every test."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def data(*parts):
    """From the large reference sets, which are not in the repository."""
    path = DATA.joinpath(*parts)
    need(path.exists(), f"{'/'.join(parts)} in the reference data (set FEWCAM_TEST_DATA)")
    return path


def photographs(product):
    """The ten that are in the repository."""
    return sorted((SAMPLES / "grocery" / product).iterdir())


def reference_photographs(product):
    return sorted(data("objects", "grocery", product).iterdir())


def ten_products():
    """Every fourth grocery class of the reference set."""
    return sorted(path.name for path in data("objects", "grocery").iterdir())[::4][:10]


def class_folders(folder, products, chosen, source=photographs):
    """Copy a slice of each product's photographs."""
    for product in products:
        (folder / product).mkdir(parents=True)
        for photograph in source(product)[chosen]:
            shutil.copyfile(photograph, folder / product / photograph.name)
    return folder


def mirrored_too(folder, products, side=None):
    """Class folders of twenty pictures: the photographs and their mirror images, perhaps shrunk to a square."""
    for product in products:
        (folder / product).mkdir(parents=True)
        for index, photograph in enumerate(photographs(product)):
            image = ImageOps.fit(Image.open(photograph), (side, side)) if side else Image.open(photograph)
            image.save(folder / product / f"{index:03}.png")
            ImageOps.mirror(image).save(folder / product / f"{index + 10:03}.png")
    return folder


def write_tm(path, products, chosen):
    """A Teachable Machine project, as that site writes one. Its manifest holds an account's token."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"type": "image", "token": "hunter2"}))
        for product in products:
            for index, photograph in enumerate(photographs(product)[chosen]):
                archive.write(photograph, f"{product}-!-{index}.jpg")
    return path


def write_turned(path, photograph, orientation):
    """As a camera that was held in this EXIF orientation stores it."""
    turns = Image.Transpose
    stored = (turns.FLIP_LEFT_RIGHT, turns.ROTATE_180, turns.FLIP_TOP_BOTTOM, turns.TRANSPOSE)
    stored += (turns.ROTATE_90, turns.TRANSVERSE, turns.ROTATE_270)
    image, exif = Image.open(photograph).crop((0, 0, 192, 144)), Image.Exif()
    exif[0x0112] = orientation
    (image if orientation == 1 else image.transpose(stored[orientation - 2])).save(path, quality=95, exif=exif)
    return path


def write_video(path, files, frames_each, size=(640, 360), rate=30):
    """Each photograph in turn, swaying as if held in a hand. MJPG is what webcams send."""
    width, height = size
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, size)
    for file in files:
        photograph = Image.open(file).convert("RGB")
        scene = ImageOps.fit(photograph, (8, 5)).resize(size, Image.Resampling.BICUBIC)
        scene.paste(ImageOps.fit(photograph, (height, height)), ((width - height) // 2, 0))
        for index in range(frames_each):
            sway = round(height / 60 * np.sin(index / 6))
            writer.write(np.ascontiguousarray(np.roll(np.asarray(scene), sway, axis=1)[..., ::-1]))
    writer.release()
    return path


def plain(colour, width=64, height=48):
    return np.full((height, width, 3), colour, np.uint8)


def cifar_folders(folder, classes, count):
    """The first pictures of these classes of CIFAR-100, cut from their sheets."""
    for name in classes:
        (folder / name).mkdir(parents=True)
        sheet = Image.open(data("cifar100-sheets", f"{name}.webp"))
        for index in range(count):
            top, left = (32 * place for place in divmod(index, 30))
            sheet.crop((left, top, left + 32, top + 32)).save(folder / name / f"{index:03}.png")
    return folder


def fruit_frames(folder, wanted):
    """The webcam frames of a real Teachable Machine project whose numbers are `wanted`, as class folders."""
    with zipfile.ZipFile(data("teachable-machine", "fruit.tm")) as archive:
        for name in archive.namelist():
            label, found, number = Path(name).stem.partition("-!-")
            if found and wanted(int(number)):
                (folder / label).mkdir(parents=True, exist_ok=True)
                (folder / label / f"{int(number):03}.jpg").write_bytes(archive.read(name))
    return folder


def in_a_place(photograph, backdrop):
    """The photograph in the middle of one of another product, which stands for the room."""
    scene = Image.open(photographs(backdrop)[0]).resize((320, 320))
    scene.paste(Image.open(photograph).resize((192, 192)), (64, 64))
    return np.asarray(scene)
