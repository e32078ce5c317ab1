"""How `fewcam serve` keeps up, and what a kill loses.

Usage: serving.py [latency] [watchers] [idle] [kills] [overload]
"""

import asyncio
import contextlib
import json
import os
import random
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from websockets.asyncio.client import connect as connect_async
from websockets.sync.client import connect

from fewcam.app.server.listener import listen
from fewcam.app.server.server import Server
from fewcam.app.server.uploads import MAX_UPLOAD_BYTES
from fewcam.app.session import commands, events
from fewcam.core.backbones.model import load_model
from fewcam.core.pictures.opencv import cv2
from fewcam.core.project.actions import Actions
from helpers.command import FEWCAM, fewcam
from helpers.data import PRODUCTS, class_folders, photographs, write_video
from helpers.keys import key_window
from helpers.overload import idle_clients, large_png, peak_megabytes, post_at_once
from helpers.scenes import write_frames
from helpers.screen import virtual_screen
from helpers.serving import serving
from helpers.session import Client, stored_classes

SECONDS, WATCHERS, KILLS = 12, 20, 100
CAP_BYTES = 2 * 10**9


def shop(folder, frames_each):
    video = write_video(folder / "shop.avi", [photographs(name)[6] for name in PRODUCTS], frames_each, (1280, 720))
    if not (folder / "shop").exists():
        fewcam("teach", folder / "shop.fewcam", class_folders(folder / "shop", PRODUCTS, slice(5))).check_returncode()
    return folder / "shop.fewcam", video


def latency(folder):
    """From the moment at which the task returns its answer, to its arrival at a client and in another program."""
    (project, video), answered, to_socket, to_key = shop(folder, 15), {}, [], []
    with virtual_screen() as screen, key_window(screen) as window:
        os.environ["DISPLAY"] = screen["DISPLAY"]
        client = Client(project, load_model("default", "cpu"), model="default", crops=8, source=str(video))
        server, send = Server(client.session, listen("127.0.0.1", 0)), client.session.outputs.send
        client.session.outputs.send = lambda frame, *rest: (
            answered.update({frame.index: time.monotonic(), "last": time.monotonic()}),
            send(frame, *rest),
        )
        for number in range(1, 11):
            client.run(commands.set_actions, number, Actions(key="a", min_score=0, rest=0), None, None)
        client.next(events.ActionFired)
        fired, tap = [], client.session.actions.keyboard.tap
        client.session.actions.keyboard.tap = lambda key: (fired.append(answered["last"]), tap(key))

        def watch_keys():
            while len(to_key) < 40:
                window.fetch()
                to_key.extend(time.monotonic() - fired[-1] for key in window.messages if key == "+a" and fired)
                window.messages.clear()
                time.sleep(0.001)

        (keys := threading.Thread(target=watch_keys)).start()
        with connect(server.link.replace("http", "ws", 1).replace("/?", "/ws?"), proxy=None) as socket:
            while keys.is_alive():
                if (message := json.loads(socket.recv()))["type"] == "result":
                    to_socket.append(time.monotonic() - answered[message["frame"]])
        server.stop()
        client.close()
    for title, delays in (("WebSocket", to_socket), ("Key", to_key)):
        print(
            f"{title}, {len(delays)} times: median, 95th percentile and worst ms",
            np.round(1000 * np.quantile(delays, [0.5, 0.95, 1]), 1),
        )


def watchers(folder):
    """Each has the preview and the WebSocket, and shares the two cores with the server."""

    async def watch(server, count):
        async def results(socket):
            seen, end = set(), time.monotonic() + SECONDS
            while time.monotonic() < end:
                text = await socket.recv()
                seen |= {text} if text.startswith('{"type": "result"') else set()
            return len(seen) / SECONDS

        async def preview():
            reader, writer = await asyncio.open_connection(server.host, server.port)
            writer.write(server.head("GET", "/preview.mjpg"))
            with contextlib.closing(writer):
                while await reader.read(2**20):
                    pass

        previews = [asyncio.create_task(preview()) for _ in range(count)]
        address = f"ws://{server.host}:{server.port}/ws?{server.query}"
        sockets = [await connect_async(address, proxy=None) for _ in range(count or 1)]
        rates = await asyncio.gather(*map(results, sockets))
        await asyncio.gather(*(socket.close() for socket in sockets))
        return max(rates) if all(task.cancel() for task in previews) else sys.exit("A preview has ended.")

    project, video = shop(folder, 60)
    with serving(project, "--source", video) as server:
        server.wait_for_answers()
        rates = np.array([[asyncio.run(watch(server, count)) for count in (0, WATCHERS)] for _ in range(3)])
    alone, watched = rates.mean(axis=0)
    print(f"Answers a second: {alone:.1f} alone, {watched:.1f} with {WATCHERS} watching")


def idle(folder):
    """Beside a loop that only decodes the same video at its own speed, which no server can go below."""
    still = write_frames(folder / "still.avi", [Image.open(photographs("Lime")[6]).resize((1280, 720))] * 600, 30)
    with serving(shop(folder, 1)[0], "--source", still) as server:
        server.wait_for_answers()
        time.sleep(3)
        (process := psutil.Process(server.process.pid)).cpu_percent()
        time.sleep(SECONDS)
        share = process.cpu_percent()
    capture, began = cv2.VideoCapture(str(still)), time.monotonic()
    (process := psutil.Process()).cpu_percent()
    for index in range(30 * SECONDS):
        capture.read()
        time.sleep(max(began + index / 30 - time.monotonic(), 0))
    print(f"A still scene: {share:.0f}% of a core. Decoding alone: {process.cpu_percent():.0f}%")


def kills(folder):
    chance, files, lost, shots = random.Random(0), photographs("Lime"), 0, 0
    for _ in range(KILLS):
        with serving(folder / "killed.fewcam", "--source", "camera:63", "--model", "fast", "--crops", 1) as server:
            server.ask("POST", "/api/classes", {"name": "lime"})
            threading.Timer(chance.uniform(0.02, 0.4), server.process.kill).start()
            with contextlib.suppress(Exception):
                while True:
                    shots = server.ask("POST", "/api/classes/1/shots", chance.choice(files).read_bytes())[1]["shots"]
        lost += max(shots - stored_classes(folder / "killed.fewcam")["lime"], 0)
    print(f"{KILLS} kills: {lost} of {shots} acknowledged shots lost")


def overload(folder):
    """Under Linux's limits on a process's data and open files. Meanwhile a client asks ten times a second."""
    (project, video), picture, delays = shop(folder, 60), large_png(12_300).ljust(MAX_UPLOAD_BYTES), []
    capped = "prlimit", f"--data={CAP_BYTES}", "--nofile=256", FEWCAM
    with serving(project, "--source", video, command=capped) as server:
        server.wait_for_answers()
        before, statuses = peak_megabytes(server), []
        with idle_clients(server, 2000):
            uploads = threading.Thread(target=lambda: statuses.extend(post_at_once(server, [picture] * 8)))
            began = time.monotonic()
            uploads.start()
            while uploads.is_alive():
                asked = time.monotonic()
                assert server.ask("GET", "/api/result")[0] == 200
                delays.append(time.monotonic() - asked)
                time.sleep(0.1)
        print(f"8 pictures of {len(picture) / 1e6:.0f} MB: {statuses} in {time.monotonic() - began:.0f} s")
        print(f"Peak resident memory: {before} MB before, {peak_megabytes(server)} MB after")
    print(f"{len(delays)} other requests: median and worst ms", np.round(1000 * np.quantile(delays, [0.5, 1])))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEWCAM_HOME"] = scratch
        for part in sys.argv[1:] or ("latency", "watchers", "idle", "kills", "overload"):
            globals()[part](Path(scratch))
