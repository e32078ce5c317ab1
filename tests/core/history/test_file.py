import csv
import json
import sqlite3
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

from fewcam.core.errors import FewcamError
from fewcam.core.history import migrations, reports
from fewcam.core.history.database import history_path
from fewcam.core.history.entries import Doubt, Entry
from fewcam.core.history.file import HistoryFile
from fewcam.core.history.limits import MAX_DOUBTS

NOW = datetime(2026, 10, 26, 12, tzinfo=UTC)


@pytest.fixture
def history(tmp_path):
    with HistoryFile(tmp_path / "p.fewcam") as history:
        yield history


@pytest.fixture
def clock_of(monkeypatch):
    def choose(rule):
        monkeypatch.setenv("TZ", rule)
        time.tzset()

    yield choose
    monkeypatch.undo()
    time.tzset()


def every_quarter_hour(start, days):
    return [Entry((start + timedelta(minutes=15 * at)).astimezone(), None, "box") for at in range(96 * days)]


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)])
def test_day_on_which_the_clocks_change_has_all_its_hours_once(history, clock_of, day, hours):
    clock_of("CET-1CEST,M3.5.0,M10.5.0/3")
    start, end = reports.midnight(day), reports.midnight(day + timedelta(1))
    history.add(every_quarter_hour(start - timedelta(1), 3), start)
    assert [total.count for total in history.totals("hour", start, end)] == [4] * hours
    clock_of("UTC0")  # The totals are those of the place where they were counted.
    assert [total.count for total in history.totals("day") if total.start == day] == [4 * hours]


def test_hours_begin_by_the_local_clock_and_a_part_of_one_is_exact(history):
    start = datetime(2026, 10, 26, 9, tzinfo=timezone(timedelta(hours=5, minutes=45)))
    history.add([Entry(start + timedelta(minutes=10 * at), None, "box") for at in range(12)], NOW)
    totals = history.totals("hour", start + timedelta(minutes=25))
    assert [(total.start.isoformat()[11:], total.count) for total in totals] == [
        ("09:00:00+05:45", 3),
        ("10:00:00+05:45", 6),
    ]


def test_full_history_stays_under_its_limit_and_keeps_the_rare_events_and_the_totals(history):
    chance = np.random.default_rng(0)
    history.change_settings(NOW, megabytes=1)
    for batch in range(40):
        labels = ["faulty"] * (batch % 8 == 0) + ["good"] * 10
        history.add([Entry(NOW, None, label, jpeg=chance.bytes(20_000)) for label in labels], NOW)
        assert history.database.path.stat().st_size <= 10**6
    kept = list(history.entries())
    assert sum(entry.label == "faulty" for entry in kept) == 5
    assert all(history.picture_of_event(entry.id) for entry in kept)
    assert {total.label: total.count for total in history.totals("day")} == {"faulty": 5, "good": 400}


def test_old_events_and_their_pictures_leave_the_file(history):
    history.add([Entry(NOW, None, "old", jpeg=b"private"), Doubt(NOW, None, None, 1, b"private too")], NOW)
    later = NOW + timedelta(days=31)
    history.add([Entry(later, None, "new")], later)
    assert [entry.label for entry in history.entries()] == ["new"]
    assert b"private" not in history.database.path.read_bytes()


def test_flood_of_unknown_pictures_leaves_the_other_doubts_in_the_queue(history):
    flood = [Doubt(NOW, None, None, 1, str(at).encode()) for at in range(2 * MAX_DOUBTS)]
    history.add([Doubt(NOW, None, "cup", 0.2, b"cup"), *flood], NOW)
    assert len(waiting := history.waiting()) == MAX_DOUBTS
    assert waiting[-1].label == "cup"


def test_every_event_is_read_though_many_have_one_time(history):
    history.add([Entry(NOW, str(at), "free") for at in range(4500)], NOW)
    assert [entry.zone for entry in history.entries()] == list(map(str, range(4500)))


def test_kill_loses_no_event_that_was_written(tmp_path):
    program = """
import itertools, os, pathlib, sys
from datetime import datetime
from fewcam.core.history.entries import Entry
from fewcam.core.history.file import HistoryFile
history = HistoryFile(pathlib.Path(sys.argv[1]))
for at in itertools.count(1):
    history.add([Entry(now := datetime.now().astimezone(), None, "box", jpeg=os.urandom(200_000))], now)
    print(at, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program, tmp_path / "p"], stdout=subprocess.PIPE) as writer:
        lines = [writer.stdout.readline() for _ in range(20)]
        writer.kill()
        written = int([*lines, *writer.stdout][-1])
    with HistoryFile(tmp_path / "p") as history:
        assert sum(total.count for total in history.totals("day")) == len(list(history.entries())) >= written


def test_file_is_migrated_step_by_step_and_a_newer_one_is_refused(history, tmp_path, monkeypatch):
    history.add([Entry(NOW, None, "box")], NOW)
    with sqlite3.connect(history.database.path) as sql:
        assert sql.execute("PRAGMA user_version").fetchone() == (1,)
    migrations.MIGRATIONS.append("UPDATE events SET label = 'crate'")
    try:
        with HistoryFile(tmp_path / "p.fewcam") as newer:
            assert [entry.label for entry in newer.entries()] == ["crate"]
    finally:
        migrations.MIGRATIONS.pop()
    with pytest.raises(FewcamError, match="newer fewcam"):
        HistoryFile(tmp_path / "p.fewcam")


def test_another_file_in_its_place_is_left_as_it_is(tmp_path):
    (path := history_path(tmp_path / "p.fewcam")).write_text("my notes " * 100)
    with pytest.raises(FewcamError, match="not a fewcam history"):
        HistoryFile(tmp_path / "p.fewcam")
    assert path.read_text() == "my notes " * 100


def test_spreadsheet_keeps_names_as_text_and_replaces_no_other_file(history, tmp_path):
    history.add([Entry(NOW, "café", "=1+1", 0.5, {"source": "a.jpg", "values": {"anomaly": 2}})], NOW)
    reports.write_events(tmp_path / "day.csv", history.entries())
    (row,) = csv.DictReader((tmp_path / "day.csv").read_text("utf-8-sig").splitlines())
    assert (row["time"], row["zone"], row["label"]) == ("2026-10-26 12:00:00", "café", "'=1+1")
    assert json.loads(row["values"]) == {"anomaly": 2}
    with pytest.raises(FewcamError, match="no CSV file"):
        reports.write_totals(history.database.path, [])


@pytest.mark.parametrize(
    ("text", "hours_ago"),
    [("today", 13), ("Yesterday", 38), ("90m", 1.5), ("6:00", 7), ("2026-10-25", 38), ("2026-10-26T11:00Z", 1)],
)
def test_since_is_local_time_or_an_age(clock_of, text, hours_ago):
    clock_of("CET-1CEST,M3.5.0,M10.5.0/3")
    assert NOW - reports.parse_since(text, NOW.astimezone()) == timedelta(hours=hours_ago)


@pytest.mark.parametrize("text", ["", "soon", "25:00", "2026-13-01", "9" * 30 + "d"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(FewcamError, match="not a time"):
        reports.parse_since(text, NOW)
