"""What goes wrong when a session's threads, commands and long work meet."""

import threading

import pytest
from PIL import Image

from fewcam.app.outputs import hub
from fewcam.app.outputs.targets import parse_target
from fewcam.app.session import commands, events, model_loader
from fewcam.app.session.jobs import importer
from fewcam.app.sources import source
from fewcam.core.backbones.model import Model
from fewcam.core.errors import Cancelled, ModelError, ProjectError
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.command import wait_for
from helpers.data import PRODUCTS, class_folders, plain
from helpers.session import stored_classes


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """Three classes of ten pictures, which are imported one to a step."""
    monkeypatch.setattr(importer, "STEP_SECONDS", 0)
    return class_folders(tmp_path / "shop", PRODUCTS[2:5], slice(10))


def in_one_go(client, *calls):
    """Their futures. All are queued before the first runs, so no background step comes between them."""
    queued = threading.Event()
    client.submit(lambda workspace: queued.wait(60))
    futures = [client.submit(*call) for call in calls]
    queued.set()
    return futures


def once_importing(client, *calls):
    """Submit these as soon as the first picture is in."""
    waiting = list(calls)

    def subscriber(event):
        while waiting and isinstance(event, events.ContentsChanged) and event.contents.shot_ids:
            client.submit(*waiting.pop(0))

    client.session.subscribe(subscriber)


def test_an_unexpected_error_in_a_source_is_shown_and_the_source_is_opened_again(client, monkeypatch, faults):
    attempts = iter([lambda: 1 / 0, source.demo_frames])
    monkeypatch.setattr(source, "demo_frames", lambda: next(attempts)())
    client.run(commands.choose_source, "demo")
    wait_for(lambda: any("ZeroDivisionError" in (getattr(event, "trouble", "") or "") for event in list(client.events)))
    client.next(events.Answer)
    assert faults() == [ZeroDivisionError]


def test_a_request_made_during_a_pause_is_dropped_and_not_answered_afterwards(client, tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "REQUEST_SECONDS", 0.2)
    client.run(commands.choose_outputs, [parse_target(str(tmp_path / "a.jsonl"), "request")])
    client.session.pause(True)
    client.session.outputs.request()
    wait_for(lambda: client.notices("A request for an answer was dropped"))
    client.session.pause(False)
    for _ in range(5):
        client.next(events.Answer)
    client.close()
    assert (tmp_path / "a.jsonl").read_text() == ""


def test_closing_finishes_the_imports_that_are_queued(client, shop):
    imports = [client.submit(commands.add_files, [folder]) for folder in sorted(shop.iterdir())]
    client.close()
    assert [each.result(0) for each in imports] == [10, 10, 10]
    assert stored_classes(client.path) == dict.fromkeys(PRODUCTS[2:5], 10)


def test_switching_project_finishes_the_imports_and_the_commands_of_the_old_one(client, shop, tmp_path):
    other = tmp_path / "other.fewcam"
    calls = (commands.add_files, [shop]), (commands.open_project, other, True), (commands.add_class, 9)
    assert [future.result(60) for future in in_one_go(client, *calls)] == [30, None, None]
    assert stored_classes(client.path) == {**dict.fromkeys(PRODUCTS[2:5], 10), "Class 9": 0}
    assert (client.session.snapshot.project.path, stored_classes(other)) == (other, {})


def test_a_command_that_arrives_after_its_project_was_closed_is_refused(client, tmp_path):
    first = client.session.snapshot.project.project_id
    client.run(commands.open_project, tmp_path / "other.fewcam", new=True)
    client.teach(1)
    with pytest.raises(ProjectError, match="Another project was opened"):
        client.session.submit_for(first, commands.remove_class, 1).result(60)
    assert stored_classes(tmp_path / "other.fewcam") == {"Class 1": 1}


def test_a_cancelled_import_says_how_far_it_came(client, shop):
    once_importing(client, (commands.cancel, "import"))
    with pytest.raises(Cancelled, match="Added 1 shot"):
        client.run(commands.add_files, [shop])


@pytest.mark.parametrize("ending", ["switch", "close"])
def test_a_folder_export_is_whole_though_its_shots_are_removed_and_the_project_left(client, shop, tmp_path, ending):
    client.run(commands.add_files, [shop])
    started, edited = threading.Event(), threading.Event()

    def hold_the_export(event):
        if isinstance(event, events.Working) and event.job == "export":
            started.set()
            edited.wait(60)

    client.session.subscribe(hold_the_export)
    export = client.submit(commands.export, tmp_path / "out")
    assert started.wait(60)
    client.run(commands.clear_shots)
    threading.Timer(0.3, edited.set).start()
    client.close() if ending == "close" else client.run(commands.open_project, tmp_path / "other.fewcam", new=True)
    export.result(60)
    assert len([Image.open(file).size for file in tmp_path.glob("out/*/*.jpg")]) == 30


@pytest.mark.parametrize("into", [None, 1])
def test_a_class_that_is_renamed_during_an_import_gets_the_rest_of_its_pictures(client, shop, into):
    once_importing(client, (commands.rename_class, 1, "eggplant"))
    client.run(commands.add_files, [shop / "Aubergine"], into)
    assert stored_classes(client.path) == {"eggplant": 10}


@pytest.mark.parametrize("into", [None, 1])
def test_a_class_that_is_removed_during_an_import_stays_removed_even_if_its_number_is_reused(client, shop, into):
    once_importing(client, (commands.remove_class, 1), (commands.add_shot, 1, plain(0), Burst("key")))
    client.run(commands.add_files, [shop / "Aubergine"], into)
    assert stored_classes(client.path) == {"Class 1": 1}
    assert client.notices("was removed during the import")


def test_an_import_that_is_still_queued_follows_a_rename_and_a_removal(client, shop):
    for number, name in enumerate(PRODUCTS[2:4], 1):
        client.run(commands.add_class, number)
        client.run(commands.rename_class, number, name)
    calls = (commands.add_files, [shop]), (commands.rename_class, 1, "eggplant"), (commands.remove_class, 2)
    assert in_one_go(client, *calls)[0].result(60) == 20
    assert stored_classes(client.path) == {"eggplant": 10, "Garlic": 10}


@pytest.mark.parametrize("crops_first", [False, True])
def test_a_change_of_crops_and_a_change_of_model_do_not_cancel_each_other(client, crops_first):
    client.teach(1)
    calls = [(commands.choose_model, "easy"), (commands.choose_crops, 3)]
    in_one_go(client, *(calls[::-1] if crops_first else calls))[1].result(60)
    with Project(client.path) as project:
        assert (project.settings.model, project.settings.crops) == ("easy", 3)


def test_choosing_crops_while_the_first_model_loads_keeps_the_model_of_the_flags(open_session, monkeypatch):
    ready, load = threading.Event(), model_loader.load_model
    monkeypatch.setattr(model_loader, "load_model", lambda *given: ready.wait(60) and load(*given))
    client = open_session(model="easy")
    changed = client.submit(commands.choose_crops, 2)
    client.run(commands.find_ports)
    ready.set()
    changed.result(60)
    assert (client.session.snapshot.model.name, client.session.snapshot.model.crops) == ("easy", 2)


def test_a_feature_cache_that_cannot_be_written_is_mentioned_once_and_stalls_nothing(client, shop):
    def refuse_features(workspace):
        with workspace.project.database.writing() as sql:
            sql.execute("CREATE TEMP TRIGGER refusal BEFORE INSERT ON features BEGIN SELECT RAISE(ABORT, 'no'); END")

    client.run(refuse_features)
    assert client.run(commands.add_files, [shop]) == 30
    client.next(events.Answer, lambda answer: len(answer.prediction.scores) == 3)
    assert len(client.notices("only cached features")) == 1


def test_a_model_that_fails_on_the_shots_does_not_stall_an_import(client, shop, monkeypatch):
    def out_of_memory(*_):
        raise ModelError("The model cannot run.")

    monkeypatch.setattr(Model, "embed", out_of_memory)
    assert client.run(commands.add_files, [shop]) == 30
    assert client.notices("The model cannot run.")
