"""Detection on the reference sets. Usage: detection.py [sets] [video] [growth] [rival]"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import fewcam.core  # noqa: F401  # Before NumPy, as in the `fewcam` command.
from fewcam.core.tasks.detect.record import DETECT
from fewcam.core.tasks.evaluation import Trial

# isort: split
import numpy as np
import psutil
from PIL import Image, ImageOps

from fewcam.core import open_project
from fewcam.core.data.annotations.data_set import annotated_pictures
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.video import video_frames
from fewcam.core.progress import finish, silent
from fewcam.core.tasks.detect import detector
from fewcam.core.workflow.evaluating import evaluating_on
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


def sets(folder):
    rows = []
    for name in SETS:
        began = time.monotonic()
        open_project(folder / f"{name}.fewcam").teach_classes(data("scenes", name, "shots"))
        fitted, taught = fitted_project(folder / f"{name}.fewcam"), time.monotonic()
        work = evaluating_on(
            DETECT, data("scenes", name, "test"), Trial(fitted.task, fitted.contents, fitted.region, print)
        )
        figures = finish(work, silent).figures
        rows.append(
            [figures[key] for key in ("ap50", "f1", "count_error")]
            + [taught - began, (time.monotonic() - taught) / figures["pictures"]]
        )
        with mock.patch.object(detector, "PATCHES", detector.MOVING_PATCHES):
            work = evaluating_on(
                DETECT, data("scenes", name, "test"), Trial(fitted.task, fitted.contents, fitted.region, print)
            )
            rows[-1].append(finish(work, silent).figures["ap50"])
        print(
            "fewcam",
            name,
            "AP50, F1, count error, s to teach, s a picture, AP50 on the moving grid:",
            np.round(rows[-1], 2),
            flush=True,
        )
    print("fewcam mean", np.mean(rows, axis=0).round(2))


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
            f"200 pictures, {command[0]}: {peak_megabytes(command):.0f} MB, {time.monotonic() - began:.0f} s",
            flush=True,
        )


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
        for part in sys.argv[1:] or ("sets", "video", "growth", "rival"):
            globals()[part](Path(scratch))
