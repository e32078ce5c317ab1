"""How the real window keeps up with a 720p source of 30 frames a second. `make measure` runs it."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PIL import Image

STARTS = 5
SECONDS = 20


def run_counting_paints(log):
    """The real command, which also notes when each new frame has been painted."""
    from fewcam.app.cli.main import main
    from fewcam.app.gui.preview import Preview

    paint, last = Preview.paintEvent, None

    def counting(self, event):
        nonlocal last
        paint(self, event)
        if self.frame is not last:
            last = self.frame
            print(time.time(), file=log, flush=True)

    Preview.paintEvent = counting
    main()


def measure(folder):
    from helpers.command import fewcam
    from helpers.data import class_folders, reference_photographs, ten_products, write_video
    from helpers.scenes import write_frames
    from helpers.screen import App, virtual_screen

    products, project, paints = ten_products(), folder / "shop.fewcam", folder / "paints"
    video = write_video(folder / "shop.avi", [reference_photographs(name)[5] for name in products], 60, (1280, 720))
    fewcam(
        "teach", project, class_folders(folder / "shop", products, slice(5), reference_photographs)
    ).check_returncode()

    def rates(app, title):
        start, answered = time.time(), len(app.answers())
        (process := psutil.Process(app.process.pid)).cpu_percent()
        time.sleep(SECONDS)
        painted = sum(start <= float(line) < start + SECONDS for line in paints.read_text().split())
        answers, share = len(app.answers()) - answered, process.cpu_percent()
        print(f"{title}: preview {painted / SECONDS:.1f} frames/s, {answers / SECONDS:.1f} answers/s, CPU {share:.0f}%")

    with virtual_screen("1920x1080") as screen:
        starts = []
        for run in range(STARTS):
            began = time.monotonic()
            with App(screen, folder / f"start{run}.jsonl", project, "--source", video) as app:
                app.next_answer(lambda answer: answer["label"])
                starts.append(time.monotonic() - began)
        print(f"Warm start to first answer: median {statistics.median(starts):.2f} s, worst {max(starts):.2f} s")

        counting = (sys.executable, str(Path(__file__).absolute()), str(paints))
        photograph = Image.open(reference_photographs(products[0])[5]).resize((1280, 720))
        still = write_frames(folder / "still.avi", [photograph] * 300, 30)
        with App(screen, folder / "still.jsonl", project, "--source", still, command=counting) as app:
            app.next_answer()
            rates(app, "A still scene")
        with App(screen, folder / "out.jsonl", project, "--source", video, command=counting) as app:
            app.next_answer()
            rates(app, "Watching")
            delays = []
            for number in range(11, 21):
                app.xdotool("key", "n")
                time.sleep(0.3)
                began = time.monotonic()
                app.xdotool("key", "Return")
                app.next_answer(lambda answer, number=number: f"Class {number}" in answer["scores"])
                delays.append(time.monotonic() - began)
            print(f"Key to answer: median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s")
            app.xdotool("keydown", "Return")
            rates(app, "Holding a key")
            app.xdotool("keyup", "Return", "key", "n")
            began = time.monotonic()
            app.xdotool("key", "Return")
            app.next_answer(lambda answer: "Class 21" in answer["scores"])
            print(f"Key to answer, straight after that hold: {time.monotonic() - began:.2f} s")

        measure_other_tasks(folder, screen, counting, rates)


def measure_other_tasks(folder, screen, counting, rates):
    from helpers.command import fewcam
    from helpers.data import data, write_video
    from helpers.scenes import write_frames
    from helpers.screen import App

    for task, place, frames in (("inspect", "parts/screws", "test/good"), ("detect", "scenes/nuts", "test")):
        project, files = folder / f"{task}.fewcam", sorted(data(place, frames).glob("*.jpg"))[:10]
        fewcam("teach", project, data(place), "--task", task).check_returncode()
        with App(
            screen,
            folder / f"{task}-still.jsonl",
            project,
            "--source",
            write_frames(folder / "still.avi", [Image.open(files[0]).resize((1280, 720))] * 300, 30),
            command=counting,
        ) as app:
            app.next_answer()
            rates(app, f"The task {task}, on a still scene")
        video = write_video(folder / f"{task}.avi", files, 90, (1280, 720))
        with App(screen, folder / f"{task}.jsonl", project, "--source", video, command=counting) as app:
            app.next_answer()
            rates(app, f"The task {task}, on a moving one")
            delays = []
            for number in range(4, 9) if task == "detect" else ():
                app.xdotool("key", "d", "sleep", 2)
                began = time.monotonic()
                app.xdotool("key", number, "space")
                app.next_answer(lambda answer, number=number: f"Class {number}" in answer["counts"])
                delays.append(time.monotonic() - began)
                time.sleep(4)
    print(f"A new box to an answer: median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s")


if __name__ == "__main__":
    if sys.argv[1:]:
        with Path(sys.argv.pop(1)).open("w") as file:
            run_counting_paints(file)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEWCAM_HOME"] = scratch
        measure(Path(scratch))
        if (log := Path(scratch, "fewcam.log")).exists() and "Traceback" in log.read_text():
            sys.exit(f"fewcam met a fault, so these figures do not count:\n{log.read_text()}")
