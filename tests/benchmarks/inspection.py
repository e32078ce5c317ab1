"""Inspection on the reference sets and on composed parts.

Usage: inspection.py [sets] [few] [faults] [composed] [lessons] [speed] [growth] [rivals] [SET...]

Each test folder's files are taken in turn for two halves. The constants were chosen on the first.

`rivals` needs anomalib, which is no dependency. Install it with `pip install --target DIR`, and put DIR on PYTHONPATH.
Its coreset can exhaust the memory on Linux. The manual's times avoid that, for every contender, by setting
MALLOC_MMAP_THRESHOLD_=16000000 and MALLOC_TRIM_THRESHOLD_=256000000.
"""

import shutil
import sys
import tempfile
import time
from collections import Counter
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
from helpers.parts import strip, tag, tray

ALL_SETS = "bottles", "cookies", "screws", "juice"
SETS = [name for name in ALL_SETS if name in sys.argv] or ALL_SETS
COMPOSED = {
    tag: ("stain", "missing", "colour", "small", "large", "edge", "cut off", "foreign", "beside"),
    tray: ("gap", "other"),
    strip: ("speck", "scratch"),
}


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


def taught(folder, name, good):
    if not (path := folder / f"{name}.fewcam").exists():
        open_project(path, task="inspect").teach("good", *good)
    return fitted_project(path).task


def results(inspector, pictures):
    return [inspector.predict(Frame(np.asarray(picture), ""), Region()) for picture in pictures]


def failed(some):
    return np.array([result.prediction.label != "good" for result in some])


def first_reasons(some):
    return dict(Counter(reason for result in some for reason in result.prediction.values["reasons"][:1]))


def sets(folder, shots=16):
    """Each figure is for all the test pictures, and then for their second half."""
    rows = []
    for name in SETS:
        inspector, faulty = (
            taught(folder, f"{name}{shots}", files(name, "train/good")[:shots]),
            files(name, "test/faulty"),
        )
        good = [read_picture(file) for file in files(name, "test/good")]
        on_good, on_bad = results(inspector, good), results(inspector, map(read_picture, faulty))
        marks = {"caught": failed(on_bad), "false alarms": failed(on_good)}
        if shots == 16:
            marks |= {change: failed(results(inspector, map(make, good))) for change, make in CHANGES.items()}
        scores = [[each.prediction.anomaly or 99 for each in some] for some in (on_good, on_bad)]
        halves = slice(None), slice(1, None, 2)
        row = {"auroc": [auroc(scores[0][half] + scores[1][half], len(good[half])) for half in halves]}
        row |= {title: [100 * some[half].mean() for half in halves] for title, some in marks.items()}
        rows.append(list(row.values()))
        print(
            f"fewcam, {shots} shots, {name}:",
            {key: np.round(pair, 1).tolist() for key, pair in row.items()},
            flush=True,
        )
        if shots == 16 and name in ("bottles", "cookies"):
            caught = [(file, each) for file, each in zip(faulty, on_bad, strict=True) if each.prediction.objects]
            print(f"  on the mask: {100 * np.mean([on_its_mask(name, *each) for each in caught]):.1f}")
    print(f"fewcam, {shots} shots, mean:", np.mean(rows, axis=0).round(1).tolist())


def few(folder):
    sets(folder, 4)


def faults(folder):
    boards = data("faults", "missing-component", "set")
    for inspector, kinds in (
        (taught(folder, "boards", sorted((boards / "train/good").iterdir())), boards / "test"),
        (taught(folder, "cookies16", files("cookies", "train/good")), data("faults", "colour-fault")),
    ):
        for kind in sorted(kinds.iterdir()):
            some = results(inspector, map(read_picture, sorted(kind.iterdir())))
            print(f"{kind.name}: {failed(some).sum()} of {len(some)} fail", first_reasons(some), flush=True)


def composed(folder):
    """The constants were chosen on seeds below 100."""
    for make, kinds in COMPOSED.items():
        inspector = taught(folder, make.__name__, [make(seed)[0] for seed in range(100, 116)])
        for kind in (None, *kinds):
            some = results(inspector, (make(seed, kind)[0] for seed in range(200, 210)))
            print(
                f"{make.__name__}, {kind or 'good'}: {failed(some).sum()} of 10 fail", first_reasons(some), flush=True
            )


def lessons(folder):
    """The faults that the first half of a set misses are taught."""
    for name in SETS:
        inspector, faulty = taught(folder, f"{name}16", files(name, "train/good")), files(name, "test/faulty")
        missed = np.array(faulty)[~failed(results(inspector, map(read_picture, faulty)))].tolist()
        if shown := [file for file in missed if file in faulty[::2]]:
            open_project(path := shutil.copy(folder / f"{name}16.fewcam", folder / "l.fewcam")).teach("faulty", *shown)
            groups = {"taught": shown, "other misses": set(missed) - set(shown), "good": files(name, "test/good")}
            inspector = fitted_project(path).task
            for title, group in groups.items():
                count = failed(results(inspector, map(read_picture, group))).sum()
                print(f"{name}, {title}: {count} of {len(group)} fail")


def milliseconds(inspector, pictures):
    seconds = []
    for picture in pictures:
        began = time.perf_counter()
        inspector.examine(picture)
        seconds.append(time.perf_counter() - began)
    return round(1000 * np.median(seconds))


def speed(folder):
    inspector = taught(folder, "screws16", files("screws", "train/good"))
    print("Median ms an answer:", milliseconds(inspector, map(read_picture, files("screws", "test/good"))))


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
            each = 1000 * (time.monotonic() - began) / len(scores)
            print(f"{title}, 16 shots, {name}: AUROC {auroc(scores, len(good)):.1f}, {each:.0f} ms", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        everything = sets, few, faults, composed, lessons, speed, growth, rivals
        for part in [each for each in everything if each.__name__ in sys.argv] or everything:
            part(Path(scratch))
