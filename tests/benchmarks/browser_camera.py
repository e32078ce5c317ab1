"""How quickly the page gets answers for its own camera, in Chromium over HTTPS on loopback.

Usage: browser_camera.py [FOLDER], where the project and the video are kept for the next run.
"""

import contextlib
import io
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from PIL import Image

from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.video import video_frames
from helpers.browser import camera_flags, phone
from helpers.command import fewcam
from helpers.data import PRODUCTS, class_folders, photographs, write_video
from helpers.page import Page
from helpers.serving import serving

SECONDS, OTHERS = 12, 2

WATCH = """
    // From the moment that the page takes a frame from its camera to the repaint after that frame's answer.
    const taken = new Map(), shown = new Map(), {drawImage} = CanvasRenderingContext2D.prototype, realFetch = fetch;
    const note = (key) => requestAnimationFrame(() => shown.has(key) || shown.set(key, performance.now()));
    let last;
    CanvasRenderingContext2D.prototype.drawImage = function (...given) {
        last = performance.now();
        drawImage.apply(this, given);
    };
    window.fetch = async (url, options) => {
        const began = last, response = await realFetch(url, options);
        if (url.includes("api/frames")) response.clone().json().then(({leads, frame, messages}) => {
            taken.set(`${leads} ${frame}`, began);
            if (messages.length) note(`false ${frame}`);
        });
        return response;
    };
    window.WebSocket = class extends WebSocket {
        constructor(url) {
            super(url);
            this.addEventListener("message", ({data}) => {
                const {type, frame} = JSON.parse(data);
                if (type === "result") note(`true ${frame}`);
            });
        }
    };
    window.delaysOver = async (seconds) => {
        const start = performance.now(), end = start + 1000 * seconds;
        await new Promise((resolve) => setTimeout(resolve, 1000 * seconds + 1000));
        const answered = [...taken].filter(([key, time]) => time >= start && time < end && shown.has(key));
        return answered.map(([key, time]) => shown.get(key) - time);
    };
"""


def jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def prepare(folder):
    """Ten products that sway as if held in a hand, a new one each second, so that no frame can be skipped."""
    if not (folder / "shop.fewcam").exists():
        fewcam("teach", folder / "shop.fewcam", class_folders(folder / "shop", PRODUCTS, slice(5))).check_returncode()
    video = write_video(folder / "shop.avi", [photographs(name)[6] for name in PRODUCTS], 30, (640, 480))
    frames = [frame.pixels for frame in video_frames(video)]
    with (folder / "shop.y4m").open("wb") as file:  # Raw, as a device's camera gives it.
        file.write(b"YUV4MPEG2 W640 H480 F30:1 Ip A1:1 C420jpeg\n")
        file.writelines(b"FRAME\n" + cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420).tobytes() for pixels in frames)
    return list(map(jpeg, frames))


def send(server, name, frames, stop):
    """Another device, which keeps the page's pace."""
    while not stop.is_set():
        due = time.monotonic() + 0.05
        server.ask("POST", f"/api/frames?device={name}", frames[round(30 * due) % len(frames)])
        stop.wait(due - time.monotonic())


def report(title, page):
    delays = page.run(f"return delaysOver({SECONDS})")
    median, high = np.percentile(delays, [50, 95])
    print(
        f"{title}: {len(delays) / SECONDS:.1f} answers a second, median {median:.0f} ms, 95th percentile {high:.0f} ms"
    )


def main(folder):
    os.environ["FEWCAM_HOME"] = str(folder / "home")
    frames, stop = prepare(folder), threading.Event()
    with (
        serving(folder / "shop.fewcam", "--source", "browser", "--https") as server,
        phone(*camera_flags(folder / "shop.y4m"), "ignore-certificate-errors") as browser,
    ):
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        page = Page(browser, server.link)
        page.shows("#details", "Familiarity")
        time.sleep(2)
        report("One device", page)
        page.choose("#facing", "")
        others = [threading.Thread(target=send, args=(server, name, frames, stop)) for name in range(OTHERS)]
        for thread in others:
            thread.start()
        time.sleep(3)
        page.choose("#facing", "environment")
        page.shows("#details", "Familiarity")
        report(f"With {OTHERS} other devices, one of which leads", page)
        stop.set()
        for thread in others:
            thread.join()


if __name__ == "__main__":
    with contextlib.nullcontext(sys.argv[1]) if sys.argv[1:] else tempfile.TemporaryDirectory() as place:
        main(Path(place).absolute())
