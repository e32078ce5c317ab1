"""Writers of each format of annotation file, with the keys and units that its tool uses.

Each takes pictures' names with their boxes, as (label, left, top, right, bottom) in pixels, and returns the text.
A box whose `left` is None is written with text in place of a number.
"""

import json

WIDTH, HEIGHT = 200, 100
CLASSES = ["nut", "Maçã", "bolt, large"]


def _sides(box):
    """The label, the corner and the size."""
    label, left, top, right, bottom = box
    return label, "wide" if left is None else left, top, right - (left or 0), bottom - top


def coco(pictures):
    images = [{"id": at, "file_name": name, "width": WIDTH, "height": HEIGHT} for at, name in enumerate(pictures)]
    boxes = [(at, _sides(box)) for at, some in enumerate(pictures.values()) for box in some]
    annotations = [
        {"id": at, "image_id": image, "category_id": CLASSES.index(box[0]), "bbox": box[1:], "iscrowd": 0}
        for at, (image, box) in enumerate(boxes)
    ]
    categories = [{"id": at, "name": name} for at, name in enumerate(CLASSES)]
    return json.dumps({"images": images, "annotations": annotations, "categories": categories})


def cvat(pictures):
    def image(at, name, boxes):
        shapes = ['<box label="{}" occluded="0" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>'.format(*box) for box in boxes]
        return f'<image id="{at}" name="{name}" width="{WIDTH}" height="{HEIGHT}">{"".join(shapes)}</image>'

    images = "".join(image(at, *each) for at, each in enumerate(pictures.items()))
    return f"<annotations><version>1.1</version><meta/>{images}</annotations>"


def label_studio(pictures):
    def region(at, label, x, y, width, height):
        value = {"x": x if x == "wide" else x / 2, "y": y, "width": width / 2, "height": height, "rotation": 0}
        size = {"original_width": WIDTH, "original_height": HEIGHT}
        return {"id": f"r{at}", "type": "rectanglelabels", **size, "value": value | {"rectanglelabels": [label]}}

    return json.dumps(
        [
            {
                "id": at,
                "data": {"image": f"/data/local-files/?d={name}" if "/" in name else f"/data/upload/3/5c1e77a0-{name}"},
                "annotations": [{"result": [region(at, *_sides(box)) for at, box in enumerate(boxes)]}],
            }
            for at, (name, boxes) in enumerate(pictures.items())
        ]
    )


def edge_impulse(pictures):
    keys = ("label", "x", "y", "width", "height")
    boxes = {name: [dict(zip(keys, _sides(box), strict=True)) for box in some] for name, some in pictures.items()}
    return json.dumps({"version": 1, "type": "bounding-box-labels", "boundingBoxes": boxes})


def create_ml(pictures):
    def annotation(label, x, y, width, height):
        centre = {"x": x if x == "wide" else x + width / 2, "y": y + height / 2}
        return {"label": label, "coordinates": {**centre, "width": width, "height": height}}

    return json.dumps(
        [{"image": name, "annotations": [annotation(*_sides(box)) for box in some]} for name, some in pictures.items()]
    )


def tensorflow_csv(pictures):
    rows = [
        '{},{},{},"{}",{},{},{},{}'.format(name, WIDTH, HEIGHT, *box)
        for name, boxes in pictures.items()
        for box in boxes or [[""] * 5]
    ]
    return "\n".join(["filename,width,height,class,xmin,ymin,xmax,ymax", *rows])


def voc(pictures):
    ((name, boxes),) = pictures.items()
    thing = (
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
    )
    size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
    return f"<annotation><filename>{name}</filename>{size}{''.join(thing.format(*box) for box in boxes)}</annotation>"


def labelme(pictures):
    ((name, boxes),) = pictures.items()
    shapes = [
        {"label": box[0], "points": [box[1:3], box[3:]], "group_id": None, "shape_type": "rectangle"} for box in boxes
    ]
    return json.dumps({"shapes": shapes, "imagePath": name, "imageWidth": WIDTH, "imageHeight": HEIGHT})


def yolo(pictures):
    def row(label, x, y, width, height):
        across = 77 if x == "wide" else (x + width / 2) / WIDTH
        return f"{CLASSES.index(label)} {across} {(y + height / 2) / HEIGHT} {width / WIDTH} {height / HEIGHT}\n"

    (boxes,) = pictures.values()
    return "".join(row(*_sides(box)) for box in boxes)


LISTS = {coco: ".json", cvat: ".xml", label_studio: ".json", edge_impulse: ".labels", create_ml: ".json"}
LISTS[tensorflow_csv] = ".csv"
"""The formats with one file for many pictures, and their extensions."""

SIDECARS = {voc: ".xml", labelme: ".json", yolo: ".txt"}
