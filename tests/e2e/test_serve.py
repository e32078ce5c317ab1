import contextlib
import re
import shutil
import signal
import subprocess
import sys
import threading
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest
from PIL import Image
from selenium.webdriver import Keys
from websockets.exceptions import InvalidStatus

from fewcam.app.server.guard import MAX_WATCHERS
from fewcam.app.server.uploads import MAX_UPLOAD_BYTES
from fewcam.core.project.actions import Actions
from fewcam.core.workflow.project import Project
from helpers.belt import Belt
from helpers.browser import phone
from helpers.command import fewcam, json_lines, wait_for
from helpers.data import CHECKOUT, need, photographs, write_video
from helpers.overload import idle_clients, large_png, post_at_once
from helpers.scenes import write_frames
from helpers.serving import next_message, serving
from helpers.session import stored_classes

QUICK = "--model", "fast", "--crops", 2
EXAMPLES = CHECKOUT / "docs" / "examples"
LIME, TOMATO = photographs("Lime"), photographs("Vine-Tomato")


@pytest.fixture
def server(tmp_path, fast_model):
    video = write_video(tmp_path / "lime.avi", LIME[:1], 30, (320, 240), 10)
    with serving(tmp_path / "p.fewcam", "--source", video, *QUICK) as server:
        yield server


def teach(server, name, file):
    number = server.ask("POST", "/api/classes", {"name": name})[1]["number"]
    return server.ask("POST", f"/api/classes/{number}/shots", file.read_bytes())


def test_a_project_is_taught_asked_and_edited_over_http(server):
    assert teach(server, "lime", LIME[1]) == (201, {"number": 1, "name": "lime", "shots": 1, "boxes": 0})
    teach(server, "<b>tomato", TOMATO[0])
    status, answer = server.ask("POST", "/api/predict", TOMATO[1].read_bytes())
    assert (status, answer["best"], answer["class"] in (0, 2)) == (200, "<b>tomato", True)
    server.wait_for_answers()
    for _ in range(2):
        server.ask("POST", "/api/classes/1/capture?gesture=held")
    with server.socket() as stream:
        next_message(stream, "result", lambda message: message["label"] == "lime")
        server.ask("PATCH", "/api/classes/1", {"name": "green"})
        next_message(stream, "state", lambda message: message["classes"][0]["name"] == "green")
    assert (server.ask("DELETE", "/api/classes/2")[0], server.classes()) == (204, {"green": 3})
    for _ in range(3):
        server.ask("POST", "/api/undo")
    assert server.classes() == {"lime": 1, "<b>tomato": 1}
    paths, page = server.ask("GET", "/openapi.json")[1]["paths"], server.ask("GET", "/docs")[1].decode()
    assert (all(path in page for path in paths), "/api/predict" in paths, "//" in page) == (True, True, False)


def test_bad_requests_are_refused_with_their_cause_and_change_nothing(server):
    teach(server, "lime", LIME[1])
    chunks = (b"x" * 10**6 for _ in range(MAX_UPLOAD_BYTES // 10**6 + 1))
    for request, headers, status, cause in (
        (("POST", "/api/predict", str(LIME[0]).encode()), {}, 400, "not a picture"),
        (("POST", "/api/classes", {"name": "lime"}), {}, 409, "already a class"),
        (("POST", "/api/classes", {"name": " "}), {}, 409, "needs a name"),
        (("POST", "/api/classes", b"name=x"), {}, 422, "Content-Type"),
        (("POST", "/api/classes/9/capture"), {}, 404, "no class 9"),
        (("POST", "/api/classes/1/shots?box=1,2", LIME[2].read_bytes()), {}, 400, "A box is"),
        (("POST", "/api/classes/1/shots?box=1,2,30,40", LIME[2].read_bytes()), {}, 409, "takes no boxes"),
        (("POST", "/api/predict"), {"Content-Length": str(10**9)}, 413, "20 MB"),
        (("POST", "/api/classes", {"name": "x" * 10**6}), {}, 413, "1 MB"),
        (("POST", "/api/predict", chunks), {}, 413, "20 MB"),
    ):
        refusal = server.ask(*request, **headers)
        assert (refusal[0], cause in refusal[1]["detail"]) == (status, True), refusal
    assert server.classes() == {"lime": 1}


def test_everyone_needs_the_token_and_it_reaches_no_log(server, home, tmp_path):
    paths = server.ask("GET", "/openapi.json")[1]["paths"]
    routes = [(method.upper(), re.sub(r"{\w+}", "1", path)) for path in paths for method in paths[path]]
    for method, path in [*routes, ("GET", "/"), ("GET", "/docs"), ("GET", "/openapi.json"), ("POST", "/page.js")]:
        for query in ("", "?token=", "?token=%C3%A9", f"?token={server.token[:-1]}"):
            status, answer = server.ask(method, path + query, token=False)
            assert (status, "token" in answer["detail"]) == (401, True), path
    assert [
        server.ask("POST", "/api/undo", token=False, Origin="http://example.org", Authorization=f"Bearer {token}")[0]
        for token in ("x", server.token)
    ] == [401, 200]
    with pytest.raises(InvalidStatus, match="401"):
        server.socket(token=False)
    with server.socket(origin="http://example.org") as stream:
        assert next_message(stream, "state")["task"] == "classify"
    for path in (tmp_path / "p.log", home / "fewcam.log"):
        wait_for(lambda path=path: "Watching" in path.read_text())
        assert server.token not in path.read_text()


def test_the_link_for_all_addresses_works_and_other_devices_get_a_code(tmp_path):
    with serving(tmp_path / "p.fewcam", "--source", "demo", "--host", "::", *QUICK, FEWCAM_TOKEN="a/b &+é") as server:
        with server.socket() as stream:
            assert (server.ask("GET", "/")[0], next_message(stream, "state")["task"]) == (200, "classify")
        assert server.link.startswith("https://")
        server.process.terminate()
        assert ("█" in server.process.stdout.read()) != ip_address(server.host).is_loopback


def test_stalled_clients_hold_up_nobody_and_one_too_many_is_refused(server):
    server.wait_for_answers()
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(server.socket())
        for _ in range(MAX_WATCHERS - 1):
            stalled = stack.enter_context(server.send(server.head("GET", "/preview.mjpg")))
            assert stalled.recv(12).endswith(b"200")
        assert server.ask("GET", "/preview.mjpg")[0] == 503
        assert len({next_message(stream, "result")["frame"] for _ in range(40)}) > 10
        assert teach(server, "lime", LIME[0])[0] == 201
    wait_for(lambda: server.ask("GET", "/preview.mjpg")[0] == 200)


def test_it_answers_under_caps_on_memory_and_files_despite_idle_clients_and_large_pictures(server):
    need(sys.platform == "linux", "Linux's limits on a process")
    picture, process = large_png(4500), psutil.Process(server.process.pid)
    assert server.ask("POST", "/api/predict", picture)[0] == 200
    process.rlimit(psutil.RLIMIT_NOFILE, (256, 256))
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 3 * 4 * 4500**2,) * 2)
    with idle_clients(server, 600):
        assert post_at_once(server, [picture[:-9999]] * 4) == [400] * 4
        assert post_at_once(server, [picture] * 8) == [200] * 8
        assert teach(server, "lime", LIME[0])[0] == 201


def test_it_waits_for_its_camera_loads_no_qt_and_stops_cleanly(tmp_path):
    need(sys.platform == "linux", "Linux's list of loaded libraries")
    with serving(tmp_path / "p.fewcam", "--source", "camera:63", *QUICK, DISPLAY="") as server, server.socket():
        teach(server, "lime", LIME[0])
        assert server.ask("POST", "/api/predict", LIME[0].read_bytes())[1]["best"] == "lime"
        health = server.ask("GET", "/api/health")[1]
        assert (health["camera_ready"], bool(health["trouble"]), server.ask("POST", "/api/classes/1/capture")[0]) == (
            False,
            True,
            503,
        )
        assert "libQt" not in Path(f"/proc/{server.process.pid}/maps").read_text()
        taken = fewcam("serve", tmp_path / "other.fewcam", "--port", server.port)
        assert (taken.returncode, "Cannot listen" in taken.stderr, (tmp_path / "other.fewcam").exists()) == (
            1,
            True,
            False,
        )
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(20) == 0
    assert [path.name for path in tmp_path.glob("p.fewcam*")] == ["p.fewcam"]


def test_a_kill_during_teaching_loses_no_acknowledged_shot(server, tmp_path):
    acknowledged = teach(server, "lime", LIME[0])[1]["shots"]
    threading.Timer(0.7, server.process.kill).start()
    with contextlib.suppress(Exception):
        while True:
            acknowledged = server.ask("POST", "/api/classes/1/shots", LIME[acknowledged % 10].read_bytes())[1]["shots"]
    assert stored_classes(tmp_path / "p.fewcam")["lime"] - acknowledged in (0, 1)


def test_the_curl_and_python_examples_work(tmp_path):
    need(shutil.which("curl"), "curl")
    video = write_frames(
        tmp_path / "belt.avi", (Image.fromarray(frame.pixels) for frame in Belt(1).frames(LIME[:1], 200)), 10
    )
    with serving(tmp_path / "p.fewcam", "--source", video, "--no-unknown", *QUICK) as server:
        printed = subprocess.check_output(["sh", EXAMPLES / "teach.sh", server.link, *LIME[:2]], text=True)
        assert json_lines(printed)[-1]["label"] == "mug"
        refused = subprocess.run(["sh", EXAMPLES / "teach.sh", server.base, *LIME[:2]], capture_output=True, text=True)
        assert (refused.returncode != 0, "401" in refused.stderr) == (True, True)
        with subprocess.Popen([sys.executable, EXAMPLES / "client.py", server.link], stdout=subprocess.PIPE) as client:
            line = client.stdout.readline()
            client.kill()
        assert (line.strip(), wait_for(lambda: server.ask("GET", "/api/tally")[1])[-1]["label"]) == (b"mug", "mug")


def test_a_sketch_on_another_site_follows_with_the_token_and_sees_nothing_without(server):
    teach(server, "<i>lime", LIME[0])
    server.wait_for_answers()
    server.ask("POST", "/api/classes/1/capture")
    with phone() as browser:
        browser.get((EXAMPLES / "sketch.html").as_uri())
        peek = "const [url, done] = arguments, i = new Image(); i.onload = i.onerror = e => done(e.type); i.src = url"
        assert [
            browser.execute_async_script(peek, f"{server.base}/frame.jpg{query}")
            for query in ("", f"?token={server.token}")
        ] == ["error", "load"]
        browser.find_element("id", "link").send_keys(server.link, Keys.ENTER)
        wait_for(lambda: browser.execute_script("return label === '<i>lime' && pen.getImageData(9, 9, 1, 1).data[3]"))


def test_it_says_which_actions_wait_for_consent(tmp_path):
    with Project(path := tmp_path / "p.fewcam", write=True) as project:
        project.set_actions(project.add_named_class("mug"), Actions(key="a"))
    with serving(path, "--source", "demo", *QUICK) as server:
        assert server.ask("PATCH", "/api/classes/1/actions", {"key": "b"})[0] == 403
    assert "would press a. Allow that? To agree, start it with --allow-actions" in path.with_suffix(".log").read_text()
