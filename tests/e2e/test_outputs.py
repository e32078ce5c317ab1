"""`predict` on a network camera, with no window, as it runs in a machine."""

import contextlib
import json
import shutil
import subprocess
import threading

import jinja2
import pytest

from fewcam.core import open_project
from fewcam.core.pictures.stills import read_picture
from helpers.certificates import Certificate
from helpers.command import FEWCAM, fewcam, json_lines, wait_for
from helpers.data import class_folders, photographs
from helpers.receivers import board, broker, listening, osc_receiver
from helpers.servers import network_camera


@pytest.fixture(scope="module")
def project(tmp_path_factory, fast_model):
    folder = tmp_path_factory.mktemp("sorter")
    taught = open_project(folder / "p.fewcam", model="fast", strictness=0)
    taught.teach_classes(class_folders(folder / "fruit", ["Banana", "Lime"], slice(3)))
    return taught.path


@contextlib.contextmanager
def running(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([FEWCAM, "predict", *map(str, arguments)], **pipes, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_sorter_counts_two_like_parts_and_then_sees_only_the_new_one(project, tmp_path):
    banana, lime = (read_picture(photographs(name)[0]) for name in ("Banana", "Lime"))
    with network_camera(banana) as camera, board(tmp_path) as port, osc_receiver() as osc:
        outputs = [f"--output={target}" for target in (port.target, osc.target)]
        with running(project, f"http://{camera.address}/", *outputs, "--send", "request") as process:
            process.stdout.readline()
            for _ in range(2):
                port.write(b"?")
                assert port.take()[0].split(",")[::2] == ["1", "Banana"]
            camera.picture = lime
            process.stdin.write("\n")
            process.stdin.flush()
            assert port.take()[0].split(",")[::2] == ["2", "Lime"]
            process.terminate()
            assert (process.communicate()[1].endswith("Stopped.\n"), process.returncode) == (True, 0)
        assert [message[1] for message in osc.take(3)] == [1, 1, 2]
        port.fetch()
        assert port.messages == []


def test_a_stream_that_stalls_and_then_dies_is_reported_as_lost_and_comes_back_each_time(project):
    banana, lime = (read_picture(photographs(name)[0]) for name in ("Banana", "Lime"))
    with osc_receiver() as osc, contextlib.ExitStack() as first:
        camera = first.enter_context(network_camera(banana))
        with running(project, f"http://{camera.address}/", "--output", f"{osc.target}?send=changes") as process:
            assert osc.take()[0][1] == 1
            camera.stalled = True
            assert osc.take()[0][1] == -1
            camera.stalled = False
            assert osc.take()[0][1] == 1
            first.close()
            assert osc.take()[0][1] == -1
            with network_camera(lime, port=camera.server_port):
                assert osc.take()[0][1] == 2
                process.terminate()
                messages = process.communicate()[1]
    assert (messages.count("Trying again every second"), messages.count("is back")) == (2, 2)


def test_every_picture_reaches_every_output_before_the_command_ends(project, tmp_path):
    limes = shutil.copytree(photographs("Lime")[0].parent, tmp_path / "limes")
    with broker(tmp_path) as mqtt, listening(mqtt) as heard, board(tmp_path) as port:
        outputs = [f"--output={target}" for target in (f"mqtt://{mqtt.address}/t", port.target, tmp_path / "a.csv")]
        done = fewcam("predict", project, limes, "--json", *outputs)
        labels = [line["label"] for line in json_lines(done.stdout)]
        assert (done.returncode, len(labels)) == (0, 10)
        assert [each["label"] for each in heard.take(10)] == [line.split(",")[2] for line in port.take(10)] == labels
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 11


def test_dead_receivers_are_named_and_the_answers_come_all_the_same(project, tmp_path):
    with broker(tmp_path) as mqtt:
        mqtt.kill()
    outputs = f"--output=mqtt://{mqtt.address}/t", f"--output=serial:{tmp_path}/absent"
    done = fewcam("predict", project, "demo", "--frames", 5, *outputs)
    assert (done.returncode, done.stdout.count("\n")) == (1, 5)
    assert all(words in done.stderr for words in ("Connection refused", "Plug it in", "did not reach"))


def test_a_request_whose_answer_missed_the_broker_fails_the_command_though_the_broker_came_back(project, tmp_path):
    with broker(tmp_path) as mqtt:
        outputs = f"--output=mqtt://{mqtt.address}/t", f"--output={tmp_path / 'a.jsonl'}"
        mqtt.kill()
        with running(project, "demo", *outputs, "--send", "request") as process:
            process.stdout.readline()
            threading.Thread(target=process.stdout.read, daemon=True).start()
            process.stdin.write("\n")
            process.stdin.flush()
            wait_for(lambda: (tmp_path / "a.jsonl").read_text())
            mqtt.start()
            assert "dropped" in next(line for line in process.stderr if "dropped" in line or "again." in line)
            assert "again." in process.stderr.readline()
            process.terminate()
            assert ("did not reach mqtt://" in process.stderr.read(), process.wait()) == (True, 1)


def test_one_option_trusts_a_camera_from_then_on_and_no_secret_is_printed_or_logged(project, tmp_path, home):
    own = Certificate(tmp_path / "own.pem")
    with network_camera(read_picture(photographs("Lime")[0]), "admin:hunter2", certificate=own) as camera:
        command = "predict", project, f"https://admin:hunter2@{camera.address}/?p=hunter2", "--frames", 1, "--json"
        runs = [fewcam(*command, *more) for more in ([], ["--trust", own.fingerprint], [])]
    assert [done.returncode for done in runs] == [1, 0, 0]
    assert runs[0].stderr.count(own.fingerprint) == 1
    assert "hunter2" not in "".join(done.stdout + done.stderr for done in runs) + (home / "fewcam.log").read_text()


def test_waiting_for_requests_that_cannot_come_is_said(project, tmp_path):
    command = [FEWCAM, "predict", project, "demo", "--frames", "5", "--output", tmp_path / "a.csv", "--send", "request"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert "nothing can request another answer" in done.stderr


def test_a_late_subscriber_gets_the_state_and_discovery_and_hears_when_fewcam_has_gone(fruit_project, tmp_path):
    with broker(tmp_path) as mqtt, listening(mqtt, status=True) as early:
        command = [FEWCAM, "predict", fruit_project, "demo", "--output", f"mqtt://{mqtt.address}/shop?send=changes"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            early.until(lambda message: message[0] == "shop/state")
            with listening(mqtt, status=True) as late:
                retained = dict(late.take(4))
                process.kill()
                assert late.until(lambda message: message[1] == "offline")[0] == "shop/availability"
        sensors = [json.loads(text) for topic, text in retained.items() if topic.startswith("homeassistant/sensor/")]
        state = json.loads(retained[sensors[0]["state_topic"]])
        shown = {each["name"]: jinja2.Template(each["value_template"]).render(value_json=state) for each in sensors}
        assert shown == {"Label": state["label"] or "No objects", "Objects": str(len(state["objects"]))}
        assert retained[sensors[0]["availability_topic"]] == "online"

        fewcam("predict", fruit_project, "demo", "--frames", 1, "--output", f"mqtt://{mqtt.address}/quiet?status=off")
        fewcam("predict", fruit_project, "demo", "--frames", 1, "--output", f"mqtt://{mqtt.address}/ends")
        wait_for(lambda: ("ends/availability", "offline") in early.messages)
        assert not [topic for topic, _ in early.messages if topic.startswith("quiet")]
