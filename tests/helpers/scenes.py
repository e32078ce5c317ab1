"""Scenes and parts, composed from the photographs in the repository, so that every box and fault is known."""

import json

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from fewcam.core.pictures.opencv import cv2

from .data import photographs

SIZE = 640, 480
THINGS = {"lime": "Lime", "tomato": "Vine-Tomato", "garlic": "Garlic"}


def table(seed, size=SIZE, colour=(170, 165, 150)):
    chance = np.random.default_rng(seed)
    shade = cv2.resize(chance.normal(0, 5, (4, 5)), size, interpolation=cv2.INTER_CUBIC)[..., None]
    return Image.fromarray((colour + shade + chance.normal(0, 2, (*size[::-1], 3))).clip(0, 255).astype(np.uint8))


def lay(scene, product, index, box):
    """A disc cut from the middle of a photograph. `box` is left, top, width and height."""
    left, top, width, height = map(round, box)
    photograph = Image.open(photographs(product)[index % 10]).convert("RGB")
    mask = Image.new("L", (width, height))
    ImageDraw.Draw(mask).ellipse((0, 0, width - 1, height - 1), 255)
    scene.paste(ImageOps.fit(photograph, (width, height), bleed=0.25), (left, top), mask)


def scene(names, seed, size=SIZE):
    """Returns the picture, and each thing's name and box. Each has a cell of its own, of three by two."""
    chance, picture, boxes = np.random.default_rng(seed), table(seed, size), []
    for name, cell in zip(names, chance.permutation(6), strict=False):
        side = int(size[0] * chance.uniform(0.16, 0.21))
        corner = (np.array(divmod(cell, 2)) + chance.uniform(0.05, 0.3, 2)) * size / (3, 2)
        boxes.append((name, (int(corner[0]), int(corner[1]), side, side)))
        lay(picture, THINGS[name], chance.integers(10), boxes[-1][1])
    return picture, boxes


def write_coco(folder, scenes):
    folder.mkdir(parents=True)
    names = sorted({name for _, boxes in scenes for name, _ in boxes})
    whole = {"images": [], "annotations": [], "categories": [{"id": at, "name": n} for at, n in enumerate(names, 1)]}
    for at, (picture, boxes) in enumerate(scenes):
        picture.save(folder / f"{at}.jpg", quality=92)
        whole["images"].append({"id": at, "file_name": f"{at}.jpg", "width": picture.width, "height": picture.height})
        for name, box in boxes:
            about = {"image_id": at, "category_id": names.index(name) + 1, "bbox": box, "area": box[2] * box[3]}
            whole["annotations"].append({"id": len(whole["annotations"]) + 1, "iscrowd": 0, **about})
    (folder / "_annotations.coco.json").write_text(json.dumps(whole))
    return folder


def overlap(first, second):
    """Of two boxes of left, top, width and height."""
    start, end = (
        np.maximum(first[:2], second[:2]),
        np.minimum(np.add(first[:2], first[2:]), np.add(second[:2], second[2:])),
    )
    shared = (end - start).clip(0).prod()
    return shared / (np.prod(first[2:]) + np.prod(second[2:]) - shared)


def write_frames(path, pictures, rate=5):
    writer = None
    for picture in pictures:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, picture.size)
        writer.write(np.ascontiguousarray(np.asarray(picture)[..., ::-1]))
    writer.release()
    return path


def part(seed, fault=None, angle=None, size=(300, 140)):
    """A printed tag, anywhere near the middle of a bench and at any angle. Returns it, and where its fault is."""
    chance = np.random.default_rng(seed)
    tag = ImageOps.fit(Image.open(photographs("Arla-Standard-Milk")[0]), size, bleed=0.2).convert("RGBA")
    mark = Image.new("L", tag.size)
    if fault == "stain":
        for image, ink in ((tag, "#3a2410"), (mark, 255)):
            ImageDraw.Draw(image).ellipse((200, 45, 245, 85), ink)
    elif fault == "smudge":
        ImageDraw.Draw(mark).line((215, 60, 237, 74), 40, 3)
        tag.paste("#282828", mask=mark)
    elif fault == "missing":
        for image, ink in ((tag, (0, 0, 0, 0)), (mark, 255)):
            ImageDraw.Draw(image).polygon([(110, 0), (190, 0), (150, 85)], ink)
    angle = chance.uniform(0, 360) if angle is None else angle
    tag, mark = (each.rotate(angle, Image.Resampling.BICUBIC, expand=True) for each in (tag, mark))
    left, top = (np.subtract(SIZE, tag.size) // 2 + chance.integers(-50, 50, 2)).tolist()
    picture = table(seed, colour=(70, 80, 95))
    picture.paste(tag, (left, top), tag)
    box = mark.getbbox()
    return picture, box and (left + box[0], top + box[1], box[2] - box[0], box[3] - box[1])


def write_parts(folder, seeds, fault=None):
    folder.mkdir(parents=True)
    for seed in seeds:
        part(seed, fault)[0].save(folder / f"{seed}.jpg", quality=92)
    return folder
