import contextlib
import shutil

import pytest
from PIL import Image

from fewcam.app.server.listener import listen
from fewcam.app.server.server import Server
from helpers.scenes import write_frames
from helpers.serving import Served, next_message
from helpers.session import Client
from helpers.shelf import shelf

TRIANGLE = [[0.5, 0], [1, 0], [1, 1]]


@pytest.fixture
def served(shelf_project, fast_model, tmp_path):
    video = write_frames(tmp_path / "a.avi", [Image.fromarray(shelf("lime", "milk"))] * 5)
    path = shutil.copyfile(shelf_project, tmp_path / "p.fewcam")
    with contextlib.closing(Client(path, fast_model, source=str(video), crops=2)) as client:
        server = Server(client.session, listen("127.0.0.1", 0))
        yield Served(server, server.link)
        server.stop()


def test_zones_are_added_changed_taught_and_removed(served, tmp_path):
    zone = {"name": "a/b c", "points": TRIANGLE, "classes": [1, 3], "expected": None}
    served.wait_for_answers()
    with served.socket() as socket:
        assert served.ask("POST", "/api/zones", zone | {"name": " a/b  c"}) == (201, zone)
        assert next_message(socket, "zone", lambda message: message["zone"] == "a/b c")["best"] == "milk"
    assert served.ask("PATCH", "/api/zones/a%2Fb%20c", {"name": "top", "expected": 1}) == (
        200,
        zone | {"name": "top", "expected": 1},
    )
    Image.fromarray(shelf("lime", "milk", 4)).save(tmp_path / "a.png")
    _, answer = served.ask("POST", "/api/predict", (tmp_path / "a.png").read_bytes())
    assert (answer["label"], answer["failed"], answer["zones"]["left"]["label"]) == ("fail", ["top"], "lime")

    assert served.ask("POST", "/api/classes/2/capture")[0] == 400
    assert served.ask("POST", "/api/classes/2/capture?zone=top")[1]["shots"] == 4
    assert served.ask("GET", "/api/zones")[1][-1]["classes"] == [1, 2, 3]
    assert served.ask("DELETE", "/api/zones/top")[0] == served.ask("PUT", "/api/hold", {"seconds": 2})[0] == 204
    _, state = served.ask("GET", "/api/health")
    assert ([each["name"] for each in state["zones"]], state["hold"]) == (["left", "right"], 2)


def test_a_bad_request_names_its_cause_and_changes_nothing(served):
    before = served.ask("GET", "/api/zones")
    for method, path, body, status, cause in (
        ("POST", "/api/zones", {"name": "left", "points": TRIANGLE}, 400, "Two zones"),
        ("POST", "/api/zones", {"name": "x", "points": []}, 400, "from 3 to"),
        ("POST", "/api/zones", {"name": "x", "points": [[0, 0], [50, 0], [0, 50]]}, 400, "inside the picture"),
        ("PATCH", "/api/zones/left", {"expected": 9}, 409, "no class 9"),
        ("PATCH", "/api/zones/left", {"name": ""}, 400, "name"),
        ("PATCH", "/api/zones/left", {"expect": 1}, 422, "expect"),
        ("DELETE", "/api/zones/middle", None, 404, "no zone called"),
        ("POST", "/api/classes/1/capture?zone=left&box=1,1,9,9", None, 400, "box"),
        ("PUT", "/api/hold", {"seconds": -1}, 400, "hold time"),
    ):
        served.wait_for_answers()
        code, reply = served.ask(method, path, body)
        assert (code, cause in reply["detail"]) == (status, True), reply
    assert served.ask("GET", "/api/zones") == before
