"""Detection on the reference sets. Usage: detection.py [sets] [many] [tray] [video] [moving] [growth] [rival]"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import fewcam.core  # noqa: F401  # Before NumPy, as in the `fewcam` command.

# isort: split
import numpy as np
import psutil
from PIL import Image, ImageOps
from resized_scenes import larger, smaller

from fewcam.core import open_project
from fewcam.core.data.annotations.data_set import annotated_pictures
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.video import video_frames
from fewcam.core.progress import Progress, finish, silent
from fewcam.core.tasks.detect.evaluation import _evaluating, _Sample
from fewcam.core.workflow.fitting import FitContext, Overrides, fit
from fewcam.core.workflow.project import Project
from helpers.command import FEWCAM
from helpers.data import data

SETS = "nuts", "boards", "cards", "chess"
VIDEO_STRIDE = 6
"""Five answers a second, as on two cores."""


def fitted_project(path):
    with Project(path) as project:
        return fit(project, Overrides(), FitContext(print))


def figures_on(detector, scenes):
    """AP50, F1, the objects counted as a percentage of the true ones, and seconds a picture."""
    began = time.process_time()
    samples = [_Sample(detector, Frame(picture, ""), Region(), *boxes) for picture, *boxes in scenes]
    found = finish(_evaluating(((Progress(""), each) for each in samples), list(detector.classes)), silent).figures
    counted = 100 * found["recall"] / found["precision"]
    return found["ap50"], found["f1"], counted, (time.process_time() - began) / len(samples)


def sets(folder):
    """The constants were chosen on the first, third and so on of each set's test pictures. These are the others."""
    rows = defaultdict(list)
    for name in SETS:
        open_project(folder / f"{name}.fewcam").teach_classes(data("scenes", name, "shots"))
        detector = fitted_project(folder / f"{name}.fewcam").task
        unseen = [each.read() for each in annotated_pictures(data("scenes", name, "test"), print)[1::2]]
        parts = {
            "as taught": unseen,
            "a third": smaller(unseen, 3),
            "three times": itertools.islice(larger(unseen, 3), 8),
        }
        for part, scenes in parts.items():
            rows[part].append(figures_on(detector, scenes))
            print(name, part, "AP50, F1, % counted, core-seconds a picture:", np.round(rows[part][-1], 2), flush=True)
    for part, some in rows.items():
        print("mean", part, np.mean(some, axis=0).round(2))


def many(folder):
    """Small objects, and a thousand of them in one picture."""
    (project := open_project(folder / "small.fewcam")).teach_classes(data("faults", "small-objects", "small", "train"))
    for count in (20, 60):
        file = data("faults", "small-objects", "small", "test", f"{count}.jpg")
        print(count, "small objects:", project.predict(file).counts, flush=True)
    picture, boxes, _ = annotated_pictures(file.parent, print)[-1].read()
    source, sheet = Image.fromarray(picture), Image.new("RGB", (1600, 1000), tuple(picture[0, 0]))
    for at in range(1000):
        nut = source.crop(tuple(np.multiply(boxes[at % len(boxes)].corners, source.size * 2)))
        sheet.paste(nut, (at % 40 * 40 + at % 7, at // 40 * 40 + at % 5))
    began = time.process_time()
    print("1,000:", project.predict(sheet).counts, f"in {time.process_time() - began:.0f} core-seconds", flush=True)


def tray(folder):
    """Taught some of its own nuts: at random in the whole picture, or all those in a corner that is cut out."""
    whole = Image.open(data("faults", "tray-144.jpg"))
    nuts = [("nut", (75 * x + 6, 75 * y + 6, 62, 62)) for x in range(12) for y in range(12)]
    shuffled = [nuts[at] for at in np.random.RandomState(0).permutation(144)]
    corner = whole.crop((0, 0, 300, 300)), [nut for nut in nuts if max(nut[1]) < 300]
    for at, (picture, boxes) in enumerate([(whole, shuffled[:5]), (whole, shuffled[:15]), corner]):
        (project := open_project(folder / f"tray{at}.fewcam")).teach_boxes(picture, boxes)
        print(f"A tray of 144, from {len(boxes)} boxes in {picture.size}:", project.predict(whole).counts, flush=True)


def bottles_in(picture):
    """The boxes of the bottles, from their blue caps. None where the red sleeve or a hand is in view."""
    red, green, blue = picture.astype(int).transpose(2, 0, 1)
    if ((red > 1.45 * green) & (red > 70)).sum() > 30:
        return None
    stats = cv2.connectedComponentsWithStats((blue[:170] - red[:170] > 60).astype(np.uint8))[2][1:]
    return [(left + width / 2 - 32, top - 2, 64, 314 - top) for left, top, width, _, area in stats if area > 150]


def video(folder):
    frames = list(itertools.islice(video_frames(data("video", "bottle-detection.mp4")), 0, None, VIDEO_STRIDE))
    truths, project = [bottles_in(frame.pixels) for frame in frames], open_project(folder / "bottles.fewcam")
    plain = [at for at, truth in enumerate(truths) if truth]
    taught = [plain[len(plain) * sixth // 6] for sixth in (0, 1, 2)]
    for at in taught:
        project.teach_boxes(frames[at].pixels, [("bottle", box) for box in truths[at]])
    fitted = fitted_project(project.path)
    stream = fitted.task.open_stream()
    counts = [stream.update(frame, fitted.region).prediction.counts["bottle"] for frame in frames]
    right = [counts[at] == len(truth) for at, truth in enumerate(truths) if truth is not None and at not in taught]
    print(f"Video: the count is right on {100 * np.mean(right):.1f}% of {len(right)} frames with no hand in view")


def moving(folder):
    """A test picture slides by for 15 seconds. Each answer takes the newest frame, as with a camera."""
    for name in ("nuts", "chess"):
        if not (path := folder / f"{name}.fewcam").exists():
            open_project(path).teach_classes(data("scenes", name, "shots"))
        stream, picture = (
            open_project(path).stream(),
            annotated_pictures(data("scenes", name, "test"), print)[1].read()[0],
        )
        stream.update(picture)
        began, answers = time.monotonic(), 0
        while (seconds := time.monotonic() - began) < 15:
            stream.update(np.roll(picture, int(100 * seconds), axis=1))
            answers += 1
        print(f"Moving {name}: {answers / seconds:.1f} answers a second", flush=True)


def growth(folder):
    """200 different pictures: those of the four sets, and mirror images of some."""
    annotated = [
        each.read()[:2]
        for name in SETS
        for part in ("shots", "test")
        for each in annotated_pictures(data("scenes", name, part), print)
    ]
    (out := folder / "many").mkdir()
    names = sorted({box.label for _, boxes in annotated for box in boxes})
    (out / "classes.txt").write_text("\n".join(names))
    for at, (picture, boxes) in enumerate((annotated * 2)[:200]):
        again, image = at >= len(annotated), Image.fromarray(picture)
        (ImageOps.mirror(image) if again else image).save(out / f"{at}.jpg")
        rows = [
            (names.index(name), abs(again - (x1 + x2) / 2), (y1 + y2) / 2, x2 - x1, y2 - y1)
            for name, (x1, y1, x2, y2) in boxes
        ]
        (out / f"{at}.txt").write_text("\n".join(" ".join(map(str, row)) for row in rows))
    for command in (["teach", folder / "many.fewcam", out], ["predict", folder / "many.fewcam", out / "0.jpg"]):
        began = time.monotonic()
        print(
            f"200 pictures, {command[0]}: {peak_megabytes(command):.0f} MB, {time.monotonic() - began:.1f} s",
            flush=True,
        )
    began = time.monotonic()
    fitted_project(folder / "many.fewcam")
    print(f"200 pictures, opening with the networks' loading: {time.monotonic() - began:.1f} s")


def peak_megabytes(arguments):
    process, peak = (
        psutil.Popen([FEWCAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        0,
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return peak / 1e6


def rival(folder):
    """OWL-ViT B/32, image-guided as in its paper: a class's query is the mean embedding of its taught boxes."""
    import torch
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval
    from torchvision.ops import box_convert, box_iou, nms
    from transformers import OwlViTForObjectDetection, OwlViTImageProcessor

    hub = "google/owlvit-base-patch32"
    model, processor = OwlViTForObjectDetection.from_pretrained(hub).eval(), OwlViTImageProcessor.from_pretrained(hub)
    torch.set_grad_enabled(False)

    def looked_at(file):
        image = Image.open(file).convert("RGB")
        grid = model.image_embedder(processor(image, return_tensors="pt").pixel_values)[0]
        boxes = box_convert(model.box_predictor(tokens := grid.flatten(1, 2), grid)[0], "cxcywh", "xyxy")
        return tokens, boxes * torch.tensor(image.size * 2)

    for name in SETS:
        began, queries = time.monotonic(), {}
        shots = json.loads(data("scenes", name, "shots", "_annotations.coco.json").read_bytes())
        for image in shots["images"]:
            tokens, boxes = looked_at(data("scenes", name, "shots", image["file_name"]))
            embeddings = model.class_predictor(tokens)[1][0]
            for each in (each for each in shots["annotations"] if each["image_id"] == image["id"]):
                fits = box_iou(box_convert(torch.tensor([each["bbox"]]), "xywh", "xyxy"), boxes)[0]
                near = embeddings[fits >= 0.8 * fits.max()]
                queries.setdefault(each["category_id"], []).append(near[(near @ embeddings.mean(0)).argmin()])
        means = torch.stack([torch.nn.functional.normalize(torch.stack(some)).mean(0) for some in queries.values()])
        truth, found, taught = COCO(data("scenes", name, "test", "_annotations.coco.json")), [], time.monotonic()
        for image in truth.imgs.values():
            tokens, boxes = looked_at(data("scenes", name, "test", image["file_name"]))
            scores, classes = model.class_predictor(tokens, means[None])[0][0].max(dim=1)
            for at in nms(boxes, scores, 0.3)[:100].tolist():
                box = box_convert(boxes[at], "xyxy", "xywh").tolist()
                found.append(
                    {
                        "image_id": image["id"],
                        "category_id": list(queries)[classes[at]],
                        "bbox": box,
                        "score": scores[at].item(),
                    }
                )
        seconds, truth.dataset["info"] = (time.monotonic() - taught) / len(truth.imgs), {}
        judge = COCOeval(truth, truth.loadRes(found), "bbox")
        judge.evaluate(), judge.accumulate(), judge.summarize()
        print(
            f"OWL-ViT {name}: AP50 {100 * judge.stats[1]:.1f},",
            f"{taught - began:.0f} s to teach, {seconds:.2f} s a picture",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("sets", "many", "tray", "video", "moving", "growth", "rival"):
            globals()[part](Path(scratch))
