"""What the page's routes allow and refuse."""

import io
import json

import pytest
from PIL import Image

from fewcam.app.server import devices
from fewcam.app.session import commands, events
from fewcam.app.sources import browser
from fewcam.core.project.actions import Actions
from fewcam.core.workflow.project import Project
from helpers.command import wait_for
from helpers.data import photographs
from helpers.serving import next_message

LIME, TOMATO = (photographs(product)[0].read_bytes() for product in ("Lime", "Vine-Tomato"))
HOOK = "http://127.0.0.1:9/webhook/SECRET"


def actions_of(served, number):
    return served.client.session.snapshot.contents.classes[number - 1].actions


def agreed(served):
    return [each.partition(": ")[2] for each in served.client.session.preferences.agreed]


@pytest.fixture
def foreign(shop):
    """Its tomatoes would press a key and call an address, to which this user has not agreed."""
    with Project(shop, write=True) as project:
        project.set_actions(2, Actions(key="a", address=HOOK))


def test_the_token_alone_sets_no_key_or_address_agrees_to_none_and_learns_no_secret(foreign, serve, tmp_path):
    served = serve()
    for change in {"key": "b"}, {"address": "http://127.0.0.1:9/"}, {"post": True}, {"hold": True}, {"save_frame": 1}:
        assert served.ask("PATCH", "/api/classes/2/actions", change)[0] == 403
    shown = served.ask("GET", "/api/classes/2/actions")[1]["actions"]
    assert served.ask("PATCH", "/api/classes/2/actions", shown | {"sound": "beep"})[0] == 200
    assert (actions_of(served, 2), agreed(served)) == (Actions("beep", key="a", address=HOOK), [])
    copy = served.ask("GET", "/api/project.fewcam")[1]
    assert b"SECRET" not in copy + json.dumps([shown, served.ask("GET", "/api/health")]).encode()
    (tmp_path / "copy.fewcam").write_bytes(copy)
    with Project(tmp_path / "copy.fewcam") as project:
        assert project.contents().classes[1].actions == Actions("beep", key="a")


def test_with_remote_actions_only_what_the_client_gave_is_agreed_to(foreign, serve):
    served = serve(remote_actions=True, source="browser")
    assert served.ask("PATCH", "/api/classes/2/actions", {"key": " F9 "})[0] == 200
    assert (actions_of(served, 2), agreed(served)) == (Actions(key="f9", address=HOOK), ["press f9"])
    assert served.ask("PATCH", "/api/classes/2/actions", {"address": "http://127.0.0.1:9/…/b"})[0] == 409
    _, reply = served.ask("PATCH", "/api/classes/1/actions", {"address": "http://127.0.0.1:9/on?key=HIDDEN"})
    copy = served.ask("GET", "/api/project.fewcam")[1]
    assert (reply["actions"]["address"], b"HIDDEN" in copy, b"SECRET" in copy) == ("http://127.0.0.1:9/…", False, True)


def test_bad_requests_name_their_cause_and_change_nothing(shop, serve, tmp_path):
    (tmp_path / "private.fewcam").write_bytes(shop.read_bytes())
    served = serve()
    before = served.client.session.snapshot.contents
    for method, path, body, status, cause in (
        ("POST", "shots/move", {"shots": [1], "class": 9}, 404, "no class 9"),
        ("POST", "shots/remove", {"shots": [10**30]}, 422, "shots"),
        ("GET", "shots/99/thumbnail.jpg", None, 404, "no shot 99"),
        ("PUT", "strictness", {"strictness": float("nan")}, 422, "strictness"),
        ("PUT", "region", {"corners": [0.5, 0, 0.5, 1]}, 400, "region"),
        ("PUT", "line", {"corners": [0, 0, 1, 1]}, 400, "no counting line"),
        ("POST", "drafts?shot=1", None, 409, "takes no boxes"),
        ("GET", "drafts/gone", None, 404, "no longer open"),
        ("POST", "classes/1/take", None, 400, "not with takes"),
        ("POST", "classes/1/capture?device=nobody", None, 503, "no picture"),
        ("DELETE", "classes/1?project=7", None, 409, "Another project"),
        ("PATCH", "classes/1/actions", {"picture": "beep"}, 409, "no picture called"),
        ("PATCH", "classes/1/actions", {"rest": -1}, 409, "rest time"),
        ("POST", "frames?device=a", LIME, 409, "--source browser"),
        ("GET", "history/1/picture.jpg", None, 404, "no history"),
        ("GET", "history?day=0001-01-01", None, 422, "day"),
        ("POST", "review/answer", {"pictures": [str(shop)], "class": 1}, 404, "no longer in the review"),
        ("POST", "project/new", {"name": "../x", "kind": "classify"}, 400, "name"),
        ("POST", "project/new", {"name": "P", "kind": "classify"}, 409, "already a project"),
        ("POST", "project/new", {"name": "x", "kind": "easy"}, 400, "no such kind"),
        ("POST", "project/open", {"name": "private", "first": True}, 404, "no such project"),
        ("POST", "project/open", {"name": "../private"}, 404, "no such project"),
    ):
        code, reply = served.ask(method, f"/api/{path}", body)
        assert (code, cause in reply["detail"]) == (status, True), (path, reply)
    assert served.client.session.snapshot.contents == before
    assert sorted(path.name for path in tmp_path.glob("*.fewcam*")) == ["p.fewcam", "p.fewcam.lock", "private.fewcam"]


def test_a_new_project_keeps_a_source_that_has_given_no_picture_and_opens_no_other_camera(serve):
    served = serve(source="browser")
    status, state = served.ask("POST", "/api/project/new", {"name": "x", "kind": "classify"})
    assert (status, state["project"], state["browser_camera"]) == (201, "x", True)


def test_each_device_gets_its_own_answers_and_only_the_first_reaches_the_computer(shop, serve, monkeypatch):
    monkeypatch.setattr(browser, "LOST_SECONDS", 600)
    monkeypatch.setattr(devices, "FORGET_SECONDS", 600)
    monkeypatch.setattr(devices, "MAX_DEVICES", 2)
    served = serve(source="browser")
    served.client.run(commands.set_actions, 2, Actions("beep", save_frame=True, min_score=0), None, None)

    def send(device, picture):
        return served.ask("POST", f"/api/frames?device={device}", picture)

    with served.socket(max_queue=None) as stream:
        assert send("a", LIME)[1]["leads"]
        assert next_message(stream, "result")["label"] == "<b>x"
        reply = send("b", TOMATO)[1]
    assert not reply["leads"]
    assert [(each["type"], each["label"]) for each in reply["messages"]] == [("result", "tomato"), ("action", "tomato")]
    assert not any(isinstance(event, events.ActionFired) for event in served.client.events)
    assert not shop.with_name("p frames").exists()
    assert served.ask("GET", "/api/result")[1]["label"] == "<b>x"

    Image.new("RGB", (4000, 3000)).save(large := io.BytesIO(), "JPEG")
    assert [send(*each)[0] for each in (("c", LIME), ("a", b"text"), ("a", large.getvalue()))] == [503, 400, 400]


def test_a_device_that_stops_is_a_lost_camera(serve, monkeypatch):
    monkeypatch.setattr(browser, "LOST_SECONDS", 0.3)
    served = serve(source="browser")
    wait_for(lambda: served.ask("POST", "/api/frames?device=a", LIME) and served.client.session.frame)
    wait_for(lambda: "No device is sending" in (served.ask("GET", "/api/health")[1]["trouble"] or ""))
    assert served.ask("GET", "/frame.jpg")[0] == 503
