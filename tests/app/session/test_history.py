import shutil
import sqlite3
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest
from PIL import Image

from fewcam.app.cli.main import run
from fewcam.app.outputs import history as output
from fewcam.app.session import commands, events
from fewcam.app.session.history import commands as history_commands
from fewcam.core import open_project
from fewcam.core.errors import FewcamError
from fewcam.core.history.database import history_path
from fewcam.core.history.entries import Doubt, Entry
from fewcam.core.history.file import HistoryFile
from fewcam.core.history.observer import encode
from fewcam.core.pictures.stills import read_picture
from fewcam.core.workflow.project import Project
from helpers.belt import Belt
from helpers.command import json_lines, wait_for
from helpers.data import class_folders, photographs, write_video
from helpers.scenes import lay, table, write_coco, write_frames, write_parts
from helpers.scenes import scene as fruit_scene
from helpers.session import stored_classes
from helpers.shelf import shelf, thing

PRODUCTS = ("Banana", "Arla-Standard-Milk")


@pytest.fixture
def shop(tmp_path):
    project = open_project(tmp_path / "p.fewcam", model="fast", crops=1, strictness=0)
    project.teach_classes(class_folders(tmp_path / "shots", PRODUCTS, slice(3)))
    return project.path


@pytest.fixture
def lines(capsys):
    def lines(*arguments):
        capsys.readouterr()
        assert run(list(map(str, arguments))) == 0
        return json_lines(capsys.readouterr().out) if "--json" in arguments else None

    return lines


def totals(path):
    with HistoryFile(path) as history:
        return {total.label: total.count for total in history.totals("day")}


def test_history_is_kept_only_on_request_and_adds_up_over_runs(shop, tmp_path, lines):
    video = write_video(tmp_path / "v.avi", [photographs(name)[0] for name in PRODUCTS], 6, (320, 180))
    lines("predict", shop, video)
    assert lines("history", shop, "--json", "--csv", tmp_path / "none.csv") == []
    assert len((tmp_path / "none.csv").read_text("utf-8-sig").splitlines()) == 1
    assert not history_path(shop).exists()
    for _ in range(2):
        lines("predict", shop, video, "--history")
    lines("predict", shop, video)
    found = lines("history", shop, "--json", "--since", "1h")
    assert [line["label"] for line in found] == [*PRODUCTS, *PRODUCTS]
    assert list(found[0]) == ["time", "zone", "label", "score"]
    assert {line["label"]: line["count"] for line in lines("history", shop, "--json", "--by", "day")} == dict.fromkeys(
        PRODUCTS, 2
    )


def test_each_still_and_each_object_on_a_belt_counts_once(shop, tmp_path, lines):
    lines("predict", shop, tmp_path / "shots", "--history")
    assert totals(shop) == dict.fromkeys(PRODUCTS, 3)
    history_path(shop).unlink()
    frames = Belt(0).frames([photographs(name)[0] for name in PRODUCTS], 300)
    video = write_frames(tmp_path / "belt.avi", [Image.fromarray(frame.pixels) for frame in frames], 10)
    passed = lines("predict", shop, video, "--history", "--send", "objects", "--json")
    assert len(passed) == 2
    assert [line["label"] for line in lines("history", shop, "--json")] == [line["label"] for line in passed]


@pytest.mark.parametrize("line", [(), ("--line", "50,0,50,100")])
def test_detected_object_counts_once_with_a_line_or_without(fruit_project, tmp_path, lines, line):
    project, pictures = shutil.copy(fruit_project, tmp_path), [table(0) for _ in range(9)]
    for at, picture in enumerate(pictures):
        lay(picture, "Lime", 0, (60 + 40 * at, 100, 100, 100))
    lines("predict", project, write_frames(tmp_path / "v.avi", pictures), "--history", *line)
    (event,) = lines("history", project, "--json")
    assert (event["label"], event.get("direction")) == ("lime", "right" if line else None)


def test_inspected_part_is_kept_with_its_anomaly(tag_project, tmp_path, lines):
    project = shutil.copy(tag_project, tmp_path)
    (answer,) = lines("predict", project, write_parts(tmp_path / "new", [20]), "--history", "--json")
    (event,) = lines("history", project, "--json")
    assert (event["label"], event["anomaly"]) == (answer["label"], answer["anomaly"])


def test_full_disk_stops_no_answer_and_the_events_are_written_afterwards(shop, open_session, tmp_path, monkeypatch):
    full, connect = [True], sqlite3.connect

    def cramped(path, **options):
        connection = connect(path, **options)
        if full and path == history_path(shop):
            connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk.
        return connection

    HistoryFile(shop).close()
    monkeypatch.setattr(sqlite3, "connect", cramped)
    monkeypatch.setattr(output, "RETRY_SECONDS", 0.05)
    client = open_session(history=True, source=str(photographs("Banana")[0]))
    wait_for(lambda: client.notices("is full"))
    client.next(events.Answer)
    full.clear()
    wait_for(lambda: client.notices("kept again"))
    assert totals(shop) == {"Banana": 1}
    assert len(client.notices("is full")) == 1


def test_switch_lasts_until_it_is_switched_off(shop, open_session):
    for flag, recording in (None, False), (True, True), (None, True), (False, False), (None, False):
        client = open_session(history=flag)
        assert client.run(lambda workspace: bool(workspace.inference.recorder)) == recording
        client.close()


def keep(path, product, label, indexes):
    """As events that were in doubt."""
    now, jpegs = output.now(), [encode(read_picture(photographs(product)[at])) for at in indexes]
    with HistoryFile(path) as history:
        history.add(
            [each for j in jpegs for each in (Entry(now, None, label, jpeg=j), Doubt(now, None, label, 1, j))], now
        )


def after(client, command, *arguments):
    """The next group of the review."""
    seen = len(client.events)
    client.run(command, *arguments)
    return wait_for(lambda: next((e for e in client.events[seen:] if isinstance(e, events.ReviewChanged)), None))


def test_answer_teaches_and_corrects_and_undo_takes_all_of_it_back(shop, open_session):
    keep(shop, "Lime", "Banana", range(4))
    client = open_session(strictness=0.5)
    first = after(client, history_commands.show_review, True)
    size, before = len(first.group), stored_classes(shop)
    second = after(client, history_commands.answer_review, [each.key for each in first.group], "Lime")
    assert stored_classes(shop) == before | {"Lime": size}
    assert Counter(totals(shop)) == Counter({"Lime": size, "Banana": 4 - size})
    assert second.waiting <= first.waiting - size
    assert after(client, commands.undo) == first
    assert (stored_classes(shop), totals(shop)) == (before, {"Banana": 4})
    client.run(commands.redo)
    assert totals(shop)["Lime"] == size


def test_picture_that_is_sure_now_is_asked_about_only_if_its_label_was_overturned(shop, open_session):
    keep(shop, "Banana", "Banana", [0])
    keep(shop, "Banana", "Arla-Standard-Milk", [1])
    review = after(open_session(), history_commands.show_review, True)
    assert ([each.key for each in review.group], review.guess, review.waiting) == ([2], "Banana", 1)


def test_skipped_group_teaches_nothing_and_comes_back_on_undo(shop, open_session):
    keep(shop, "Lime", "Banana", [0])
    client, before = open_session(strictness=0.5), stored_classes(shop)
    first = after(client, history_commands.show_review, True)
    assert after(client, history_commands.answer_review, [first.group[0].key], None).group == ()
    assert (stored_classes(shop), totals(shop)) == (before, {"Banana": 1})
    assert after(client, commands.undo) == first


def test_event_that_is_corrected_twice_is_taught_once(shop, open_session):
    keep(shop, "Lime", "Banana", [0])
    client, before = open_session(), stored_classes(shop)
    (entry,) = client.run(history_commands.read_day, date.today()).entries
    for name in ("Lemon", "Lime"):
        client.run(history_commands.correct_events, [entry.id], name)
    assert (stored_classes(shop), totals(shop)) == (before | {"Lemon": 0, "Lime": 1}, {"Lime": 1})


def test_corrected_object_is_taught_with_the_others_in_its_picture(fruit_project, open_session, tmp_path, lines):
    project = shutil.copy(fruit_project, tmp_path / "p.fewcam")
    lines("predict", project, write_coco(tmp_path / "new", [fruit_scene(["lime", "tomato"], 9)]), "--history")
    client = open_session(crops=None)
    lime = next(e for e in client.run(history_commands.read_day, date.today()).entries if e.label == "lime")
    client.run(history_commands.correct_events, [lime.id], "apple")
    contents = client.session.snapshot.contents
    names = {entry.number: entry.name for entry in contents.classes}
    assert sorted(names[box.label] for box in contents.scenes[-1].boxes) == ["apple", "tomato"]
    assert totals(project) == {"apple": 1, "tomato": 1}


def shelves(folder, *pairs):
    folder.mkdir()
    for at, pair in enumerate(pairs):
        Image.fromarray(shelf(*pair)).save(folder / f"{at}.png")
    return folder


def change_zones(path, **changes):
    with Project(path, write=True) as project:
        project.set_zones([replace(zone, **changes) for zone in project.zones()])


def test_each_zone_has_its_own_events_and_a_restart_repeats_none(shelf_project, tmp_path, lines):
    project = shutil.copy(shelf_project, tmp_path)
    folder = shelves(tmp_path / "day", ("lime", "milk"), ("lime", "milk"), ("tomato", "milk"))
    lines("predict", project, folder, "--history")
    lines("predict", project, folder / "2.png", "--history")
    found = [(line["zone"], line["label"]) for line in lines("history", project, "--json")]
    assert found == [("left", "lime"), ("right", "milk"), ("left", "tomato")]


def test_verdict_is_counted_once_for_each_kit_and_is_no_class(shelf_project, open_session, tmp_path, lines):
    change_zones(project := shutil.copy(shelf_project, tmp_path / "p.fewcam"), expected=1)
    kits = [("milk", "milk"), ("lime", "milk"), ("lime", "lime")]
    video = write_frames(tmp_path / "v.avi", [Image.fromarray(shelf(*kit)) for kit in kits for _ in range(6)])
    for source, counts in (video, {"fail": 1, "pass": 1}), (shelves(tmp_path / "kits", *kits), {"fail": 3, "pass": 2}):
        lines("predict", project, source, "--history")
        by_day = lines("history", project, "--json", "--by", "day")
        assert {line["label"]: line["count"] for line in by_day if line["zone"] is None} == counts
    verdicts = [line["failed"] for line in lines("history", project, "--json") if line["zone"] is None]
    assert verdicts == [["left", "right"], ["right"], []] * 2
    lines("sort", project, tmp_path / "kits", "--into", tmp_path / "out")
    assert sorted(path.parent.name for path in tmp_path.glob("out/*/*")) == ["fail", "fail", "pass"]
    client = open_session()
    verdict = next(entry for entry in client.run(history_commands.read_day, date.today()).entries if not entry.zone)
    with pytest.raises(FewcamError, match="follows from the zones"):
        client.run(history_commands.correct_events, [verdict.id], "lime")


def test_review_guesses_among_a_zones_classes_and_teaches_its_picture(shelf_project, open_session, tmp_path, lines):
    change_zones(project := shutil.copy(shelf_project, tmp_path / "p.fewcam"), classes=frozenset({2, 3}))
    lines("predict", project, shelves(tmp_path / "day", ("black", "milk")), "--history")
    client = open_session(crops=2)
    review = after(client, history_commands.show_review, True)
    assert ([each.caption for each in review.group], review.guess in ("tomato", "milk")) == (["left"], True)
    assert after(client, history_commands.answer_review, [review.group[0].key], "tomato").group == ()
    assert totals(project) == {"tomato": 1, "milk": 1}
    with Project(project) as stored:
        assert stored.picture(max(stored.contents().shot_ids)).shape == thing("black").shape


def test_zone_that_counts_objects_has_an_event_for_each_that_comes(fruit_project, tmp_path, lines):
    project, pictures = shutil.copy(fruit_project, tmp_path), [table(0) for _ in range(9)]
    for at, picture in enumerate(pictures):
        lay(picture, "Lime", 0, (60 + 40 * at, 100, 100, 100))
    lines("predict", project, write_frames(tmp_path / "v.avi", pictures), "--history", "--zone", "end=50,0,50,100")
    by_day = lines("history", project, "--json", "--by", "day")
    assert [(line["zone"], line["label"], line["count"]) for line in by_day] == [(None, "lime", 1), ("end", "lime", 1)]


def test_open_project_follows_what_python_teaches(shop, open_session):
    client = open_session(source=str(photographs("Lime")[0]))
    client.teach(3)
    wait_for(lambda: client.session.snapshot.answer)
    open_project(shop).teach("Lime", *photographs("Lime")[:2])
    client.next(events.Answer, lambda answer: answer.prediction.best == "Lime")
    client.run(commands.undo)  # It would not know of the new shots.
    assert stored_classes(shop) == {"Banana": 3, "Arla-Standard-Milk": 3, "Class 3": 1, "Lime": 2}
    counts = client.run(lambda workspace: workspace.inference._pipeline.counts)
    open_project(shop, strictness=0.9, crops=2).teach("Lime", photographs("Lime")[2])
    wait_for(lambda: client.session.snapshot.strictness == 0.9 and client.session.processed.fitted.extractor.crops == 2)
    assert client.run(lambda workspace: workspace.inference._pipeline.counts) is counts


def test_blank_open_project_takes_the_task_that_it_is_taught(client, tmp_path, lines):
    lines("teach", client.path, write_coco(tmp_path / "boxes", [fruit_scene(["lime"], 0)]))
    client.next(events.Answer, lambda answer: "lime" in (answer.prediction.counts or ()))
