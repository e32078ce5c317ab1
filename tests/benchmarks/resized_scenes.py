"""Annotated pictures whose objects take another share of the picture. Each is a picture, its boxes and its crowds."""

import numpy as np
from PIL import Image

from fewcam.core.boxes import Box, areas, as_corners, corners_of


def _moved(boxes, scale, shift):
    return [Box(box.label, as_corners(np.multiply(box.corners, scale) + np.tile(shift, 2))) for box in boxes]


def smaller(scenes, times, each=None):
    """Sheets of the pictures' own size, with `times` by `times` places, of which `each` hold a shrunk picture."""
    for shape in sorted({scene[0].shape for scene in scenes}):
        alike, each = [scene for scene in scenes if scene[0].shape == shape], each or times**2
        for start in range(0, len(alike), each):
            first, truths = alike[start][0], []
            size = np.array(first.shape[1::-1]) // times
            sheet = Image.new("RGB", tuple(size * times), tuple(np.median(first, axis=(0, 1)).astype(int)))
            places = np.random.RandomState(start).permutation(times**2)
            for place, (picture, boxes, _) in zip(places, alike[start : start + each], strict=False):
                cell = np.array(divmod(place, times))
                sheet.paste(Image.fromarray(picture).resize(tuple(size), Image.Resampling.LANCZOS), tuple(cell * size))
                truths += _moved(boxes, 1 / times, cell / times)
            yield np.asarray(sheet), truths, []


def larger(scenes, times):
    """A part of each picture around one of its objects, enlarged. An object with less than 70% in view is a crowd."""
    for at, (picture, boxes, _) in enumerate(scenes):
        corners = corners_of(boxes)
        fitting = corners[(corners[:, 2:] - corners[:, :2]).clip(max=1 / times).prod(axis=1) > 0.7 * areas(corners)]
        if len(fitting):
            start = (fitting[at % len(fitting)].reshape(2, 2).mean(axis=0) - 0.5 / times).clip(0, 1 - 1 / times)
            image, truths, crowds = Image.fromarray(picture), [], []
            part = (np.append(start, start + 1 / times) * (image.size * 2)).clip(0, image.size * 2)
            for label, whole in _moved(boxes, times, -start * times):
                if (share := areas(seen := np.clip(whole, 0, 1)) / areas(np.array(whole))) > 0:
                    (truths if share > 0.7 else crowds).append(Box(label, as_corners(seen)))
            yield np.asarray(image.resize(image.size, Image.Resampling.BICUBIC, as_corners(part))), truths, crowds
