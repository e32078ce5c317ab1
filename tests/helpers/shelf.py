"""A shelf with a photograph in its left half and one in its right."""

import json

import numpy as np
from PIL import Image, ImageOps

from .data import photographs

SIDE = 200
ZONES = {"left": (0, 0, 50, 100), "right": (50, 0, 50, 100)}
FLAGS = [word for name, box in ZONES.items() for word in ("--zone", f"{name}={','.join(map(str, box))}")]
PRODUCTS = {"lime": "Lime", "tomato": "Vine-Tomato", "milk": "Arla-Standard-Milk"}


def thing(name, index=0):
    """A name that is no product is a plain colour."""
    if name not in PRODUCTS:
        return np.asarray(Image.new("RGB", (SIDE, SIDE), name))
    return np.asarray(ImageOps.fit(Image.open(photographs(PRODUCTS[name])[index]).convert("RGB"), (SIDE, SIDE)))


def shelf(left, right, index=0):
    return np.hstack([thing(left, index), thing(right, index)])


def write_shelves(folder, pairs, start=0):
    """As COCO, in which the left thing has a polygon and the right one a box."""
    folder.mkdir()
    names, images, shapes = list(PRODUCTS), [], []
    for at, (left, right) in enumerate(pairs, start):
        Image.fromarray(shelf(left, right, at)).save(folder / f"{at}.png")
        images.append({"id": at, "file_name": f"{at}.png", "width": 2 * SIDE, "height": SIDE})
        polygon = {"segmentation": [[20, 0, SIDE, 0, SIDE, SIDE, 0, SIDE]], "bbox": [0, 0, SIDE, SIDE]}
        for name, shape in (left, polygon), (right, {"bbox": [SIDE, 0, SIDE, SIDE]}):
            shapes.append({"id": len(shapes), "image_id": at, "category_id": names.index(name), **shape})
    categories = [{"id": at, "name": name} for at, name in enumerate(names)]
    (folder / "a.json").write_text(json.dumps({"images": images, "annotations": shapes, "categories": categories}))
    return folder
