"""How fewcam fares as a project grows. Usage: growth.py [MINUTES], the length of the watch on memory."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from fewcam.app import latency
from fewcam.core.backbones.model import load_model
from fewcam.core.pictures.stills import encode_shot, encode_thumbnail, read_picture
from fewcam.core.progress import silent
from fewcam.core.workflow.crop_features import CropFeatures
from fewcam.core.workflow.project import Project
from helpers.command import FEWCAM
from helpers.data import data, reference_photographs, ten_products, write_video
from helpers.screen import App, virtual_screen

SIZES = ((5, 25), (10, 500), (100, 1250), (100, 2500), (100, 5000))


def write_projects(folder, model):
    """A real photograph for each class. Embedding 5,000 would take 20 minutes, so its features are shaken instead."""
    pictures = [read_picture(file) for file in sorted(data("objects").glob("*/*/*"))[::20][: SIZES[-1][0]]]
    looks = [(encode_shot(each), encode_thumbnail(each), model.embed(each, range(8)).views) for each in pictures]
    chance = np.random.default_rng(0)
    for classes, shots in SIZES:
        with Project(folder / f"{shots}.fewcam", write=True) as project:
            project.change_settings(crops=8)
            with project.database.writing() as sql:
                sql.executemany("INSERT INTO classes VALUES (?, ?, 0)", [(n + 1, f"Thing {n}") for n in range(classes)])
                for shot in range(1, shots + 1):
                    jpeg, thumbnail, views = looks[shot % classes]
                    sql.execute(
                        "INSERT INTO shots VALUES (?, ?, 'key', ?, x'', ?)", (shot, shot % classes + 1, shot, thumbnail)
                    )
                    sql.execute("INSERT INTO pictures VALUES (?, ?)", (shot, jpeg))
                    for key, view in zip(model.keys, views, strict=True):
                        shaken = (view + chance.normal(0, view.std() / 3, view.shape)).astype("<f4")
                        sql.execute("INSERT INTO features VALUES (?, ?, 8, ?)", (shot, key, shaken.tobytes()))


def frame_costs(folder, model):
    """Side by side, as in `fewcam speed`."""
    entries = {}
    for _, shots in SIZES:
        with Project(folder / f"{shots}.fewcam") as project:
            support = CropFeatures(project, model, 8, sys.exit).support_set()
        entries[shots] = latency.TimedRuntime(model, support, "fusion", model.runtime)
    latency.run_in_turns(
        list(entries.values()), [scene[latency.SHOTS :] for scene in latency.demo_scenes()], 150, silent
    )
    return {shots: each.row("", each, None)["median_ms"] for shots, each in entries.items()}


def megabytes(app):
    return psutil.Process(app.process.pid).memory_info().rss / 1e6


def in_the_window(screen, folder, video, classes, shots):
    opening, runs = [], itertools.count()
    for _ in range(7):
        began = time.monotonic()
        with App(screen, folder / f"{shots}-{next(runs)}.jsonl", f"{shots}.fewcam", "--source", video) as app:
            app.next_answer(lambda answer: answer["best"])
            opening.append(time.monotonic() - began)
    with App(screen, folder / f"{shots}.jsonl", f"{shots}.fewcam", "--source", video) as app:
        app.next_answer()
        delays = []
        for number in range(classes + 1, classes + 8):
            app.xdotool("key", "n")
            time.sleep(1)
            began = time.monotonic()
            app.xdotool("key", "Return")
            app.next_answer(lambda answer, number=number: f"Class {number}" in answer["scores"])
            delays.append(time.monotonic() - began)
        time.sleep(3)
        return (
            f"opens in {statistics.median(opening):.2f} s, a shot counts in {statistics.median(delays):.2f} s "
            f"(worst {max(delays):.2f}), {megabytes(app):.0f} MB"
        )


def scrolling(folder):
    """The time to repaint the real panel at each step of a scroll from top to bottom, with the model running."""
    from PyQt6.QtWidgets import QScrollArea

    from fewcam.app.gui.application import make_application
    from fewcam.app.gui.window import Window
    from fewcam.app.session.launch import Flags, Launch
    from fewcam.app.session.preferences import Preferences

    application = make_application()
    window = Window(Launch(Project(Path(folder) / "5000.fewcam", write=True), Preferences(), Flags(source="demo")))
    window.show()
    while not window.preview.prediction.best:
        application.processEvents()
        time.sleep(0.01)
    bar, steps = window.panel.findChild(QScrollArea).verticalScrollBar(), []
    for place in range(0, bar.maximum(), 60):
        began = time.perf_counter()
        bar.setValue(place)
        application.processEvents()
        steps.append(1000 * (time.perf_counter() - began))
        time.sleep(1 / 60)
    window.close()
    print(f"Scrolling: median {np.median(steps):.1f} ms a step, 95th percentile {np.percentile(steps, 95):.1f}")


def watch(screen, folder, video, minutes):
    with App(screen, folder / "watch.jsonl", "500.fewcam", "--source", video) as app:
        app.next_answer()
        app.xdotool("key", "l")
        sizes = []
        for _ in range(6):
            time.sleep(10 * minutes)
            sizes.append(round(megabytes(app)))
        print(f"MB at each sixth of {minutes:g} minutes, learning by watching: {sizes}", flush=True)
        app.xdotool("key", "space")
        time.sleep(5)
        print(f"Paused: {psutil.Process(app.process.pid).cpu_percent(10):.1f}% of a core")


def help_seconds():
    began = time.monotonic()
    subprocess.run([FEWCAM, "--help"], check=True, capture_output=True)
    return time.monotonic() - began


def measure(folder, minutes):
    model = load_model("default", "cpu")
    write_projects(folder, model)
    video = write_video(
        folder / "shop.avi", [reference_photographs(name)[5] for name in ten_products()], 60, (1280, 720)
    )
    print(f"--help: {statistics.median(help_seconds() for _ in range(11)):.2f} s")
    costs = frame_costs(folder, model)
    with virtual_screen("1920x1080") as screen:
        for classes, shots in SIZES:
            frame = f"a frame takes {costs[shots]:.1f} ms ({costs[shots] / costs[25]:.2f}×)"
            print(
                f"{classes} classes, {shots} shots: {frame}, {in_the_window(screen, folder, video, classes, shots)}",
                flush=True,
            )
        subprocess.run([sys.executable, __file__, "scroll", folder], env=os.environ | screen, check=True)
        watch(screen, folder, video, minutes)


if __name__ == "__main__":
    if sys.argv[1:2] == ["scroll"]:
        scrolling(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["FEWCAM_HOME"] = scratch
            measure(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 30)
