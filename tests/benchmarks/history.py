"""A history of a million events, and a month that is sped up. Usage: history.py [million|month]..."""

import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from fewcam.app.outputs import history as output
from fewcam.core.events.kinds import StateChanged
from fewcam.core.history.database import history_path
from fewcam.core.history.entries import Entry
from fewcam.core.history.file import HistoryFile
from fewcam.core.history.reports import midnight
from fewcam.core.pictures.frame import Frame
from fewcam.core.pictures.region import Region
from fewcam.core.pipeline import ProcessedFrame
from fewcam.core.results import Form, Prediction, Result
from helpers.command import FEWCAM, wait_for
from helpers.shelf import thing

EVENTS, ZONES, LABELS = 1_000_000, 40, ("free", "taken", "free", "blocked", "taken", "free", "taken")
DAYS, EVENTS_A_DAY, MEGABYTES = 35, 500, 50


def seconds(run):
    """The median of five."""
    times = []
    for _ in range(5):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def fill(project):
    now, step = datetime.now().astimezone(), timedelta(days=29) / EVENTS
    with HistoryFile(project) as history:
        for end in range(EVENTS, 0, -20_000):
            rows = range(end, end - 20_000, -1)
            history.add([Entry(now - at * step, str(at % ZONES), LABELS[at % 7], 0.9) for at in rows], now)
        assert sum(total.count for total in history.totals("day")) == EVENTS


def million(project):
    if not history_path(project).exists():
        fill(project)
    now = datetime.now().astimezone()
    span = [midnight(now.date() - timedelta(days)) for days in (1, 0)]

    def totals(*arguments):
        with HistoryFile(project) as history:
            history.totals(*arguments)

    def add():
        with HistoryFile(project) as history:
            history.add([Entry(now, "1", "free")], now)

    command = [FEWCAM, "history", project, "--since", "yesterday", "--by", "day"]
    print(f"{EVENTS:,} events in {history_path(project).stat().st_size / 1e6:.0f} MB")
    for title, run in (
        ("A day's totals", partial(totals, "day", *span)),
        ("A day's totals by hour", partial(totals, "hour", *span)),
        ("Every day's totals", partial(totals, "day")),
        ("Writing one more event", add),
        ("The whole command", partial(subprocess.run, command, check=True, capture_output=True)),
        ("fewcam --help", partial(subprocess.run, [FEWCAM, "--help"], check=True, capture_output=True)),
    ):
        print(f"{title}: {seconds(run):.3f} s", flush=True)


def month(project):
    """The real recorder, with a clock that jumps. Every event has a picture of its own, and every fifth is in doubt."""
    clock, chance, largest = [datetime.now().astimezone()], np.random.default_rng(0), 0
    pictures, path = [thing(name) for name in ("lime", "tomato")], history_path(project)
    with HistoryFile(project) as history:
        history.change_settings(clock[0], megabytes=MEGABYTES)

    def counted():
        with HistoryFile(project) as history:
            return sum(total.count for total in history.totals("day"))

    with mock.patch.object(output, "now", lambda: clock[0]):
        recorder = output.Recorder(project, Form(), sys.exit)
        for at in range(1, DAYS * EVENTS_A_DAY + 1):
            clock[0] += timedelta(days=1) / EVENTS_A_DAY
            label, score = "ab"[at % 2], 1 if at % 5 else chance.uniform(0.5, 0.9)
            result = Result("belt", at, Prediction(label, label, {label: score, "c": 1 - score}, 0.9), 1 + at % 2)
            frame = Frame(np.roll(pictures[at % 2], chance.integers(200, size=2), (0, 1)), f"{at}.jpg")
            recorder.observe(ProcessedFrame(frame, Region(), result, None, (StateChanged(result),)), False)
            if at % 100 == 0:
                wait_for(lambda at=at: counted() == at)
                largest = max(largest, path.stat().st_size)
            if at % (5 * EVENTS_A_DAY) == 0:
                memory = psutil.Process().memory_info().rss
                print(f"Day {at // EVENTS_A_DAY}: memory {memory / 1e6:.1f} MB, largest file {largest / 1e6:.1f} MB")
        assert recorder.close()


if __name__ == "__main__":
    for name in sys.argv[1:] or ("month", "million"):
        with tempfile.TemporaryDirectory() as folder:
            {"million": million, "month": month}[name](Path(folder) / "p.fewcam")
