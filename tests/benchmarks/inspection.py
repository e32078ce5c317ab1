"""Inspection on the reference sets. Usage: inspection.py [sets] [growth] [rivals]

`rivals` needs anomalib, which is no dependency. Install it with `pip install --target DIR`, and put DIR on PYTHONPATH.
Its coreset can exhaust the memory on Linux. The manual's times avoid that, for every contender, by setting
MALLOC_MMAP_THRESHOLD_=16000000 and MALLOC_TRIM_THRESHOLD_=256000000.
"""

import sys
import tempfile
import time
from pathlib import Path

import fewcam.core  # noqa: F401  # Before NumPy, as in the `fewcam` command.

# isort: split
import numpy as np
from detection import fitted_project, peak_megabytes
from PIL import Image
from sklearn.metrics import roc_auc_score

from fewcam.core import open_project
from fewcam.core.backbones.grids import cell_centres
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.region import Region
from fewcam.core.pictures.stills import read_picture
from helpers.data import data

SETS = "bottles", "cookies", "screws"


def files(name, part):
    return sorted(data("parts", name, part).iterdir())


def moved(picture, degrees=0, shift=0):
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1) + np.array([[0, 0, shift * width], [0, 0, 0]])
    return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


CHANGES = {
    "shifted": lambda picture: moved(picture, shift=0.1),
    "turned": lambda picture: moved(picture, degrees=10),
    "darker": lambda picture: (0.8 * picture).astype(np.uint8),
}


def on_its_mask(name, file, result):
    grid, box = result.shapes.heat
    hottest = box.place(cell_centres(*grid.shape)[grid.argmax()])
    mask = np.asarray(Image.open(data("parts", name, "ground_truth", "faulty", f"{file.stem}_mask.png")).convert("L"))
    return mask[int(hottest[1]), int(hottest[0])] > 0


def sets(folder):
    for shots in (16, 4):
        rows = []
        for name in SETS:
            open_project(path := folder / f"{name}{shots}.fewcam", task="inspect").teach(
                "good", *files(name, "train/good")[:shots]
            )
            inspector, faulty = fitted_project(path).task, files(name, "test/faulty")
            good, bad = ([read_picture(file) for file in some] for some in (files(name, "test/good"), faulty))

            def results(pictures, inspector=inspector):
                return [inspector.predict(Frame(picture, ""), Region()) for picture in pictures]

            def alarms(some):
                return 100 * np.mean([result.prediction.label != "good" for result in some])

            began = time.monotonic()
            on_good, on_bad = results(good), results(bad)
            caught = [
                (file, each) for file, each in zip(faulty, on_bad, strict=True) if each.prediction.label == "faulty"
            ]
            row = {
                "ms": 1000 * (time.monotonic() - began) / len(good + bad),
                "auroc": auroc([each.prediction.anomaly or 99 for each in on_good + on_bad], len(good)),
                "caught": 100 * len(caught) / len(bad),
                "false alarms": alarms(on_good),
            }
            if shots == 16:
                row |= {change: alarms(results(map(make, good))) for change, make in CHANGES.items()}
                row["on the mask"] = (
                    np.nan if name == "screws" else 100 * np.mean([on_its_mask(name, *each) for each in caught])
                )
            rows.append(list(row.values()))
            print(
                f"fewcam, {shots} shots, {name}:",
                {key: round(float(value), 1) for key, value in row.items()},
                flush=True,
            )
        print(f"fewcam, {shots} shots, mean:", np.nanmean(rows, axis=0).round(1))


def auroc(scores, good):
    return 100 * roc_auc_score(np.arange(len(scores)) >= good, scores)


def growth(folder):
    """500 shots: the good screws, each at many angles."""
    good, chance = list(map(read_picture, files("screws", "train/good"))), np.random.default_rng(0)
    inspectors = {}
    for count in (16, 500):
        (shots := folder / str(count)).mkdir()
        for at in range(count):
            Image.fromarray(moved(good[at % 16], chance.uniform(0, 360) * (at > 15))).save(shots / f"{at}.jpg")
        path = folder / f"{count}.fewcam"
        for command in (
            ["teach", path, shots, "--task", "inspect", "--label", "good"],
            ["predict", path, shots / "0.jpg"],
        ):
            began = time.monotonic()
            print(
                f"{count} shots, {command[0]}: {peak_megabytes(command):.0f} MB, {time.monotonic() - began:.0f} s",
                flush=True,
            )
        inspectors[count] = fitted_project(path).task
    seconds = {count: [] for count in inspectors}
    for picture in map(read_picture, files("screws", "test/good")):
        for count, inspector in inspectors.items():
            began = time.perf_counter()
            inspector.examine(picture)
            seconds[count].append(time.perf_counter() - began)
    print("Median ms an answer:", {count: round(1000 * np.median(some)) for count, some in seconds.items()})


def rivals(folder):
    """anomalib's own networks and scoring, each at the input size of its paper."""
    import timm
    import torch
    from anomalib.models.image.anomaly_dino.torch_model import AnomalyDINOModel
    from anomalib.models.image.patchcore.torch_model import PatchcoreModel
    from torchvision.transforms import v2

    torch.set_grad_enabled(False)
    contenders = {
        "PatchCore": (256, lambda: PatchcoreModel(["layer2", "layer3"], "wide_resnet50_2")),
        "AnomalyDINO": (448, AnomalyDINOModel),
    }
    for title, (side, make) in contenders.items():
        steps = v2.ToImage(), v2.Resize((side, side)), v2.ToDtype(torch.float32, scale=True)
        prepared = v2.Compose([*steps, v2.Normalize(timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD)])
        for name in SETS:
            model = make().train()
            for file in files(name, "train/good"):
                model(prepared(Image.open(file).convert("RGB"))[None])
            model.subsample_embedding(0.1) if title == "PatchCore" else model.fit()
            model.eval()
            good = files(name, "test/good")
            pictures, began = (
                [Image.open(file).convert("RGB") for file in good + files(name, "test/faulty")],
                time.monotonic(),
            )
            scores = [model(prepared(picture)[None]).pred_score.item() for picture in pictures]
            milliseconds = 1000 * (time.monotonic() - began) / len(scores)
            print(f"{title}, 16 shots, {name}: AUROC {auroc(scores, len(good)):.1f}, {milliseconds:.0f} ms", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("sets", "growth", "rivals"):
            globals()[part](Path(scratch))
