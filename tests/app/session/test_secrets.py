"""Whole addresses work from one start to the next, and are nowhere but in the user's preferences."""

import contextlib
import os
import shutil

import pytest

from fewcam.app.outputs.targets import parse_target
from fewcam.app.session import commands, events
from fewcam.app.session.action_runner import consents
from fewcam.app.session.preferences import Preferences, write_preferences
from fewcam.core.project.actions import Actions
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.certificates import Certificate
from helpers.command import wait_for
from helpers.data import plain
from helpers.receivers import broker, listening
from helpers.servers import network_camera, web_file
from helpers.session import Client


@pytest.fixture
def start(tmp_path, fast_model, monkeypatch):
    monkeypatch.setattr("fewcam.app.session.connections.list_cameras", list)
    return lambda name="p", **flags: contextlib.closing(
        Client(tmp_path / f"{name}.fewcam", fast_model, **{"strictness": 0.0, "source": None} | flags)
    )


def remembered(client):
    wait_for(lambda: client.run(lambda workspace: workspace.project.settings.source))


def test_a_camera_a_broker_and_an_action_work_at_the_next_start_and_nothing_else_holds_their_secrets(
    start, tmp_path, home
):
    with (
        network_camera(plain(90), login="admin:hunter2") as camera,
        web_file(b"") as lamp,
        broker(tmp_path, ("me", "hunter2")) as mqtt,
    ):
        source = f"http://admin:hunter2@{camera.address}/v?u=admin&p=hunter2"
        with start(source=source, outputs=(parse_target(f"mqtt://me:hunter2@{mqtt.address}/t"),)) as first:
            first.teach(1)
            first.run(
                commands.set_actions, 1, Actions(address=f"http://{lamp.address}/?k=hunter2&n={{label}}"), None, None
            )
            remembered(first)
            wait_for(lambda: lamp.paths)
        camera.paths, lamp.paths = [], []
        with listening(mqtt) as heard, start() as second:
            message = heard.take()[0]
            assert wait_for(lambda: lamp.paths) == ["/?k=hunter2&n=Class%201"]
    assert (message["source"], set(camera.paths)) == (f"http://{camera.address}/v", {"/v?u=admin&p=hunter2"})
    assert "hunter2" not in repr(first.events + second.events)
    assert b"hunter2" not in first.path.read_bytes()
    assert os.name != "posix" or (home / "preferences.json").stat().st_mode & 0o777 == 0o600


def test_two_channels_of_one_recorder_stay_apart_even_when_their_projects_are_renamed(start, tmp_path):
    with network_camera(plain(90)) as recorder:
        for channel in "12":
            with start(channel, source=f"http://{recorder.address}/v?channel={channel}") as client:
                remembered(client)
        for channel in "12":
            shutil.move(tmp_path / f"{channel}.fewcam", tmp_path / "moved.fewcam")
            with start("moved") as client:
                client.next(events.Answer)
            assert recorder.paths[-1] == f"/v?channel={channel}"


@pytest.mark.parametrize("owner", [True, False])
def test_a_released_project_loses_its_secrets_and_asks_only_a_stranger(start, tmp_path, monkeypatch, owner):
    with network_camera(plain(90)) as camera, web_file(b"") as lamp:
        source, actions = f"http://{camera.address}/?p=hunter2", Actions(address=f"http://{lamp.address}/?k=hunter2")
        with Project(tmp_path / "p.fewcam", write=True) as project:
            project.add_shot(1, plain(90), Burst("key"))
            project.set_actions(1, actions)
            project.change_settings(source=source)
        write_preferences(Preferences(agreed=(source, *consents(project.path, actions)) * owner))
        with start() as client:
            assert b"hunter2" not in client.path.read_bytes()
            questions = client.notices("?")
            assert len(questions) == (0 if owner else 2)
            for question in questions:
                assert "hunter2" not in question.text
                client.run(question.offer.command)
            assert (wait_for(lambda: camera.paths)[0], wait_for(lambda: lamp.paths)[0]) == (
                "/?p=hunter2",
                "/?k=hunter2",
            )

        monkeypatch.setenv("FEWCAM_HOME", str(tmp_path / "another computer"))
        lamp.paths = []
        with start() as client:
            client.run(commands.allow_actions)
            wait_for(lambda: len(client.notices("give the whole address again")) == 2)
        assert lamp.paths == []


def test_a_broker_and_a_lamp_that_sign_their_own_certificates_are_used_once_trusted(start, tmp_path):
    own = Certificate(tmp_path / "own.pem")
    with web_file(b"", certificate=own) as lamp, broker(tmp_path, ("me", "pw"), certificate=own) as mqtt:
        output = parse_target(f"mqtts://me:pw@127.0.0.1:{mqtt.encrypted_port}/t")
        with listening(mqtt) as heard, start(source="demo", outputs=(output,)) as client:
            call = commands.try_actions, 1, Actions(address=f"https://{lamp.address}/on"), None, None
            client.run(*call)
            wait_for(lambda: len(client.notices(own.fingerprint)) == 2)
            assert (lamp.paths, heard.messages) == ([], [])
            for question in client.notices(own.fingerprint):
                client.run(question.offer.command)
            client.run(*call)
            assert (heard.take()[0]["source"], wait_for(lambda: lamp.paths)) == ("demo", ["/on"])
