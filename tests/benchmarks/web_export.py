"""An exported page in Chromium. Usage: web_export.py FOLDER [agreement] [zones] [speed] [fast] [threads] [webgpu]

The projects and their pages are kept in FOLDER, and are used again by the next run.
"""

import itertools
import os
import statistics
import sys
import time
from pathlib import Path

from PIL import Image

from fewcam.core import open_project
from fewcam.core.workflow.web_folder import folder_bytes
from helpers.browser import camera_flags, phone
from helpers.command import fewcam, wait_for
from helpers.data import class_folders, data, photographs, reference_photographs, ten_products
from helpers.giveaway import SOFTWARE_GPU, answer_for, hosting, load_model


def exported(folder, name, model=None):
    """Five pictures of each class teach, or for the bays, one picture of the car park."""
    path, page = folder / f"{name}.fewcam", folder / (model or name)
    if not path.exists() and name == "bays":
        fewcam("teach", path, data("zones", "bays", "shots"), "--as-zones").check_returncode()
    elif not path.exists():
        classes, source = pictures_of(name)
        open_project(path).teach_classes(class_folders(folder / f"{name}-shots", classes, slice(5), source))
    if not page.exists():
        open_project(path, model=model).export(page, "web")
    print(f"{name}: {folder_bytes(page) / 1e6:.1f} MB", flush=True)
    return open_project(path), page


def pictures_of(name):
    if name == "grocery":
        return ten_products(), reference_photographs
    return sorted(path.name for path in data("objects", name).iterdir()), lambda each: sorted(
        data("objects", name, each).iterdir()
    )


def compare(project, page, files, device="cpu"):
    pairs = []
    with hosting(page) as host, phone(*SOFTWARE_GPU * (device == "gpu")) as browser:
        browser.command_executor.client_config.timeout = 600
        browser.get(f"{host.link}licences/")
        load_model(browser, "../fewcam.js", device)
        for file in files:
            theirs, ours = answer_for(browser, file), project.predict(file)
            zones = (ours.zones or {}).items()
            pairs += [(theirs["zones"][name], zone) for name, zone in zones] or [(theirs, ours)]
            best, label = (sum(a[key] == getattr(b, key) for a, b in pairs) for key in ("best", "label"))
            gap = max(abs(a["familiarity"] - b.familiarity) for a, b in pairs)
            print(f"Of {len(pairs)}: best {best}, label {label}; familiarity within {gap:.3f}", flush=True)


def agreement(folder, names=("grocery", "eth80-cups")):
    for name in names:
        classes, source = pictures_of(name)
        compare(*exported(folder, name), [source(each)[at] for at in range(5, 15) for each in classes])


def zones(folder):
    compare(*exported(folder, "bays"), sorted(data("zones", "bays", "test").glob("*.jpg"))[::5][:4])


def webgpu(folder):
    """Without a graphics card, this shows the answers and says nothing of the speed."""
    compare(*exported(folder, "grocery"), [reference_photographs(each)[5] for each in ten_products()[:3]], "gpu")


def threads(folder):
    """The networks alone, on one crop."""
    script = """const project = await (await fetch("project.json")).json();
        const {openNetworks} = await import("./lib/networks.js"), times = [];
        const networks = await openNetworks(project, {device: "cpu", build: "cpu", threads}, () => {});
        const picture = {width: 408, height: 408, data: new Uint8ClampedArray(4 * 408 ** 2)};
        for (let turn = 0; turn < 8; turn++) {
            const started = performance.now();
            await networks.embed(picture, [0, 0, 408, 408]);
            times.push(performance.now() - started);
        }
        return times"""
    isolated = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}
    with hosting(exported(folder, "grocery")[1], headers=lambda _: isolated) as host, phone() as browser:
        for count in 1, 2:
            browser.get(f"{host.link}README.txt")
            times = browser.execute_script(f"return (async threads => {{ {script} }})({count})")
            print(f"{count} threads: {statistics.median(times[2:]):.0f} ms for each crop", flush=True)


def fast(folder):
    speed(folder, "fast")


def speed(folder, model=None):
    """The camera shows 640 × 480, and another picture in every frame."""
    page, video = exported(folder, "grocery", model)[1], folder / "camera.mjpeg"
    with video.open("wb") as file:
        for photograph in (*photographs("Lime"), *photographs("Banana"), *photographs("Garlic")):
            Image.open(photograph).resize((640, 480)).save(file, "JPEG")
    with hosting(page) as host, phone(*camera_flags(video)) as browser:
        for visit in "First", "Second":
            started = time.monotonic()
            browser.get(host.link)
            wait_for(lambda: browser.title != "fewcam")
            print(f"{visit} visit: ready in {time.monotonic() - started:.1f} s", flush=True)
            if visit == "First":
                sent = sum((page / path[1:]).stat().st_size for path in set(host.asked) if (page / path[1:]).is_file())
                print(f"It downloaded {sent / 1e6:.1f} MB")
        record = "window.times = []; new MutationObserver(() => times.push(performance.now()))"
        browser.execute_script(
            f"{record}.observe(document.getElementById('scores'), {{childList: true, subtree: true}})"
        )
        browser.find_element("id", "start").click()
        time.sleep(15)
        times = browser.execute_script("return times")[5:]
        rate, cores = 1000 * (len(times) - 1) / (times[-1] - times[0]), os.cpu_count()
        gap = statistics.median(after - before for before, after in itertools.pairwise(times))
        print(f"{rate:.1f} answers a second, a median of {gap:.0f} ms apart, on {cores} cores", flush=True)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for part in sys.argv[2:] or ("agreement", "zones", "speed"):
        globals()[part](Path(sys.argv[1]))
