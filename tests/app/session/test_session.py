"""Commands, futures, events and snapshots."""

import time

import pytest

from fewcam.app.session import commands, events
from fewcam.app.session.session import Session
from fewcam.app.sources.source import file_sources, parse_source
from fewcam.core import FewcamError, load_head, open_project
from fewcam.core.errors import Cancelled, PictureError, ProjectError, SourceError
from fewcam.core.tasks.catalogue import TASKS
from fewcam.core.workflow.fitting import FitContext, Overrides
from fewcam.core.workflow.project import Project
from helpers.cameras import plug_in
from helpers.command import wait_for
from helpers.data import class_folders, photographs, write_video


def test_files_are_taught_and_recognised_and_the_snapshot_says_so(client, tmp_path):
    before = client.session.snapshot
    assert client.run(commands.add_files, [class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(3))]) == 6
    client.run(commands.choose_head, "ncm")
    client.run(commands.choose_source, str(photographs("Lime")[1]))
    wait_for(lambda: (answer := client.session.snapshot.answer) and answer.prediction.label == "Lime")
    now = client.session.snapshot
    assert (now.answer.result.class_number, now.head, now.model.name, now.jobs) == (2, "ncm", "fast", set())
    assert [entry.name for entry in now.contents.classes] == ["Banana", "Lime"]
    assert (before.contents.classes, before.head) == ((), "fusion")


@pytest.mark.parametrize("model_loaded", [True, False])
@pytest.mark.parametrize("kind", [events.Checked, events.Evaluated])
def test_a_check_or_test_includes_the_shots_that_were_still_on_their_way(client, tmp_path, kind, model_loaded):
    fruit = class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(3))

    def in_one_go(workspace):
        if not model_loaded:
            workspace.choose_task(TASKS["classify"])
        commands.add_files(workspace, [fruit])
        commands.check(workspace) if kind is events.Checked else commands.evaluate(workspace, fruit)

    client.run(in_one_go)
    event = wait_for(lambda: next((event for event in list(client.events) if isinstance(event, kind)), None))
    if kind is events.Checked:
        assert len(event.check.verdicts) == 6
    else:
        assert [(row[0], sum(map(int, row[1:]))) for row in event.evaluation.table.rows] == [("Banana", 3), ("Lime", 3)]
        assert not event.evaluation.mistakes


def test_a_commands_error_goes_to_its_sender_and_the_next_command_runs(client, faults):
    with pytest.raises(ProjectError, match="no class 7"):
        client.run(commands.rename_class, 7, "mug")
    with pytest.raises(FewcamError, match="ZeroDivisionError"):
        client.run(lambda workspace: 1 / 0)
    with pytest.raises(FewcamError, match="There is no model at"):
        client.run(commands.choose_model, "/no/such/model")
    client.teach(1)
    assert (faults(), client.notices("")) == ([ZeroDivisionError], [])


def test_after_closing_a_command_is_refused_and_not_left_waiting(client):
    client.close()
    with pytest.raises(Cancelled, match="closed"):
        client.run(commands.add_class, 1)


def test_a_subscriber_that_fails_stops_no_thread(client, faults):
    client.session.subscribe(lambda event: 1 / 0)
    client.teach(1)
    client.next(events.Answer, lambda answer: answer.prediction.best)
    client.close()
    assert set(faults()) == {ZeroDivisionError}


@pytest.fixture
def reader(tmp_path, fast_model):
    """A read-only session, as `predict` has, and the results that it has given."""
    taught = open_project(tmp_path / "p.fewcam", model="fast", crops=2)
    taught.teach_classes(class_folders(tmp_path / "fruit", ["Banana", "Lime"], slice(2)))
    session, results = Session(Project(taught.path)), []
    session.subscribe(lambda event: isinstance(event, events.Answer) and results.append(event.result))
    session.submit(
        commands.fit_once, Overrides(), FitContext(pytest.fail, loaded_model=fast_model), load_head("ncm")
    ).result(60)
    yield session, results
    session.close()


def slowed(session):
    session.subscribe(lambda event: isinstance(event, events.Answer) and time.sleep(0.15))


def test_a_video_that_is_played_once_loses_no_frame_to_a_slow_reader(reader, tmp_path):
    session, results = reader
    slowed(session)
    (video,) = file_sources(write_video(tmp_path / "v.avi", photographs("Lime")[:1], 6), pytest.fail)
    session.submit(commands.play, video).result(60)
    session.submit(commands.play, video, 2).result(60)
    assert [(result.frame, result.prediction.best) for result in results] == [(n, "Lime") for n in (*range(6), 0, 1)]


def test_a_slow_reader_gets_a_cameras_newest_frames_and_exactly_as_many_as_it_asked_for(reader, monkeypatch):
    session, results = reader
    slowed(session)
    camera = plug_in(monkeypatch, {0: "Built-in"})
    session.submit(commands.play, parse_source("camera:0", pytest.fail), 4).result(60)
    wait_for(lambda: camera.open == 0)
    assert (len(results), results[-1].frame > 4) == (4, True)


def test_a_source_that_never_gives_a_frame_ends_the_playing_with_its_error(reader, tmp_path, monkeypatch):
    plug_in(monkeypatch, {})
    with pytest.raises(SourceError, match="There is no camera 0"):
        reader[0].submit(commands.play, parse_source("camera:0", pytest.fail)).result(60)
    with pytest.raises(PictureError, match="absent"):
        reader[0].submit(commands.play, *file_sources(tmp_path / "absent.jpg", pytest.fail)).result(60)


def test_a_dropped_picture_that_is_in_another_class_moves_and_the_notice_says_so(client):
    lime = [photographs("Lime")[0]]
    assert [client.run(commands.add_files, lime, number) for number in (1, 2)] == [1, 1]
    (notice,) = wait_for(lambda: client.notices("1 shot from “Class 1” to “Class 2”"))
    assert not notice.transient
    client.run(commands.undo)
    assert [(entry.number, len(entry.shots)) for entry in client.session.snapshot.contents.classes] == [(1, 1)]
