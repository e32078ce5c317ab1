"""The outputs against real receivers, with answers made by hand."""

import csv
import errno
import signal
import socket
import time
from functools import partial

import pytest

from fewcam.app.outputs import hub
from fewcam.app.outputs import sender as sender_module
from fewcam.app.outputs.hub import Outputs
from fewcam.app.outputs.messages import Message
from fewcam.app.outputs.sender import trouble_with
from fewcam.app.outputs.targets import parse_target
from fewcam.core import Prediction
from fewcam.core.events.kinds import ObjectPassed
from fewcam.core.pictures.frame import Frame
from fewcam.core.results import LOST, Result
from helpers.command import json_lines, wait_for
from helpers.data import plain
from helpers.receivers import board, broker, listening, osc_receiver

AWKWARD = '=1+1, "é" \\ 香蕉 <b>#'
NUMBERS = {None: 0, "mug": 2, "key": 5, AWKWARD: 7, "香" * 255: 8}


def result(frame, label):
    prediction = Prediction(label, label or "mug", {label or "mug": 0.75, "other": 0.25}, 0.5)
    return Result(frame.source, frame.index, prediction, NUMBERS[label])


class Sender(Outputs):
    def __init__(self):
        self.notices = []
        super().__init__(lambda notice: self.notices.append(notice.text))

    def to(self, *texts):
        self.use(list(map(parse_target, texts)))
        self.wait_until_ready(10)

    def show(self, *labels, alone=None, taken=0.0):
        """`taken` is in seconds from now."""
        for index, label in enumerate(labels):
            frame = Frame(plain(0), "camera:0", index, taken=time.monotonic() + taken)
            self.send(frame, result(frame, label), partial(result, frame, alone))

    def pass_objects(self, *labels):
        for label in labels:
            self.handle(ObjectPassed(result(Frame(plain(0), "camera:0", 0), label)))

    def missed_some(self):
        """Closes the outputs."""
        return [target.kind for target in self.use((), 5)]

    def hear(self, words):
        wait_for(lambda: self.notices and words in self.notices[-1])


@pytest.fixture
def sender():
    sender = Sender()
    yield sender
    sender.use(())


def test_each_kind_gets_a_class_none_and_a_lost_camera_and_a_name_stays_text(sender, tmp_path):
    with osc_receiver() as osc, broker(tmp_path) as mqtt, listening(mqtt) as heard, board(tmp_path) as port:
        files = tmp_path / "a.csv", tmp_path / "a.jsonl"
        sender.to(osc.target, f"mqtt://{mqtt.address}/shop/1", f"{port.target}?wait=0", *map(str, files))
        sender.show(AWKWARD, None)
        sender.lose(Result("camera:0", None, Prediction(), LOST))
        assert sender.use((), 5) == []

        assert osc.take(3) == [
            ["/fewcam", 7, 0.75, AWKWARD, 0.5],
            ["/fewcam", 0, 0, "", 0.5],
            ["/fewcam", -1, 0, "", 0],
        ]
        messages = [(each["topic"], each["class"], each["label"]) for each in heard.take(3)]
        assert messages == [("shop/1", 7, AWKWARD), ("shop/1", 0, None), ("shop/1", -1, None)]
        lines = port.take(3)
    assert [line.encode().decode("unicode_escape") for line in lines] == [f"7,0.75,{AWKWARD}", "0,0.00,", "-1,0.00,"]
    with files[0].open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["class"], row["label"], row["score"]) for row in csv.DictReader(file)]
    assert rows == [("7", f"'{AWKWARD}", "0.7500"), ("0", "", "0.7500"), ("-1", "", "")]
    assert [line["label"] for line in json_lines(files[1].read_text())] == [AWKWARD, None]


def test_a_long_name_fits_a_boards_buffer_and_is_cut_between_characters(sender, tmp_path):
    with board(tmp_path) as port:
        sender.to(f"{port.target}?wait=0")
        sender.show("香" * 255)
        assert port.take() == ["8,0.75," + "\\u9999" * 9]


def test_a_file_is_added_to_with_one_header_even_if_its_last_line_was_left_open(sender, tmp_path):
    path = tmp_path / "a.csv"
    for label in ("mug", "key"):
        sender.to(str(path))
        sender.show(label)
        sender.use((), 5)
        path.write_bytes(path.read_bytes().rstrip())
    assert [line.split(",")[4] for line in path.read_text().splitlines()] == ["label", "mug", "key"]


def test_only_changes(sender):
    with osc_receiver() as osc:
        sender.to(f"{osc.target}?send=changes")
        sender.show("mug", "mug", None, None, "mug", "key", "key")
        sender.lose(Result("camera:0", None, Prediction(), LOST))
        sender.show("key")
        assert [message[1] for message in osc.take(6)] == [2, 0, 2, 5, -1, 5]


def test_each_request_gets_one_answer_from_a_later_frame_judged_alone(sender):
    with osc_receiver() as osc:
        sender.to(f"{osc.target}?send=request")
        sender.show("key")
        for _ in range(2):
            sender.request()
            sender.show("key", alone="key", taken=-0.01)
            sender.show("key", "key", alone="mug", taken=1)
        sender.request()
        sender.lose(Result("camera:0", None, Prediction(), LOST))
        sender.request()
        assert [message[1] for message in osc.take(4)] == [2, 2, -1, -1]


def test_a_request_that_got_no_frame_in_time_is_never_answered(sender, monkeypatch):
    with osc_receiver() as osc:
        sender.to(f"{osc.target}?send=request")
        with monkeypatch.context() as patch:
            patch.setattr(hub, "REQUEST_SECONDS", 0.05)
            sender.request()
            time.sleep(0.1)
            sender.show("key", alone="key", taken=1)
        sender.hear("A request for an answer was dropped")
        sender.request()
        sender.show("mug", alone="mug", taken=1)
        assert osc.take()[0][3] == "mug"
        assert sender.missed_some() == ["osc"]


def test_a_requested_answer_that_a_board_was_not_ready_for_is_never_sent(sender, tmp_path, monkeypatch):
    monkeypatch.setattr(sender_module, "REQUEST_SECONDS", 0.5)
    with board(tmp_path) as port:
        sender.use([parse_target(f"{port.target}?wait=1&send=request")])
        sender.request()
        sender.show("key", alone="key", taken=1)
        sender.hear("An answer was dropped")
        sender.request()
        sender.show("mug", alone="mug", taken=1)
        assert port.take() == ["2,0.75,mug"]
        assert sender.missed_some() == ["serial"]


def test_objects_that_pass_while_a_board_is_unplugged_are_reported_when_it_is_back(sender, tmp_path):
    with board(tmp_path) as port:
        sender.to(f"{port.target}?wait=0&send=objects")
        port.unplug()
        sender.hear("Cannot send answers to")
        sender.pass_objects("mug", "mug")
        port.plug_in()
        sender.hear("again.")
        sender.pass_objects("key")
        assert port.take() == ["5,0.75,key"]
        assert sender.notices[1].startswith("2 answers were dropped")
        assert sender.missed_some() == ["serial"]


def test_answers_that_overflow_the_queue_are_reported_once(sender, tmp_path, monkeypatch):
    monkeypatch.setattr(sender_module, "MAX_WAITING", 2)
    (stick := tmp_path / "stick").mkdir()
    sender.to(str(stick / "a.jsonl"))
    stick.rename(tmp_path / "pulled")
    sender.show("mug")
    sender.hear("Cannot write answers to")
    sender.show(*["key"] * 6)
    (tmp_path / "pulled").rename(stick)
    sender.hear("again.")
    assert sender.missed_some() == ["jsonl"]
    assert ["later ones were waiting" in text for text in sender.notices] == [False, True, False]


def test_objects_and_requests_that_wait_when_an_output_closes_are_reported(sender, tmp_path):
    with board(tmp_path) as port, osc_receiver() as osc:
        sender.use(list(map(parse_target, [f"{port.target}?wait=60&send=objects", f"{osc.target}?send=request"])))
        sender.pass_objects("mug")
        sender.request()
        assert [target.kind for target in sender.use((), -60)] == ["serial", "osc"]
    assert [text.split(" dropped")[0] for text in sender.notices] == ["A request for an answer was", "An answer was"]


def test_more_requests_than_may_wait_are_reported(sender, tmp_path):
    sender.to(f"{tmp_path / 'a.csv'}?send=request")
    for _ in range(hub.MAX_REQUESTS + 1):
        sender.request()
    sender.show("mug", alone="mug", taken=1)
    assert (sender.missed_some(), len(sender.notices)) == (["csv"], 1)


def test_an_object_that_the_broker_may_not_pass_on_is_reported(sender, tmp_path):
    (tmp_path / "rights").write_text("topic readwrite open/#\n")
    with broker(tmp_path, more=f"acl_file {tmp_path / 'rights'}") as mqtt:
        sender.to(*(f"mqtt://{mqtt.address}/{topic}?send=objects&status=off" for topic in ("open", "shut")))
        sender.pass_objects("mug")
        assert [target.topic for target in sender.use((), 5)] == ["shut"]
    assert ["Not authorized" in text for text in sender.notices] == [True]


def test_a_broker_that_knows_only_the_older_protocol_is_spoken_to_in_that(sender):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(10)
        sender.use([parse_target(f"mqtt://127.0.0.1:{server.getsockname()[1]}/t?status=off")])
        for version, code in (5, 1), (4, 0):  # MQTT 3.1.1, section 3.1.2.2: code 1 refuses the version.
            with server.accept()[0] as client:
                assert b"MQTT%c" % version in client.recv(1000)
                client.sendall(bytes([0x20, 2, 0, code]))
                if not code:
                    sender.show("mug")
                    assert b'"label": "mug"' in client.recv(1000)


def test_an_object_sent_to_a_port_where_nothing_listens_is_reported(sender):
    with osc_receiver() as osc:
        sender.to(f"{osc.target}?send=objects", f"{osc.target}/frames")
        sender.pass_objects("mug")
        assert osc.take()[0][3] == "mug"
    sender.show("key", "key")
    sender.pass_objects("key")
    assert [target.send for target in sender.use((), 5)] == ["objects"]
    assert ["nothing listens" in text for text in sender.notices] == [True]


def test_a_request_is_not_answered_to_the_outputs_that_replace_its_own(sender):
    with osc_receiver() as old, osc_receiver() as new:
        sender.to(f"{old.target}?send=request")
        sender.request()
        sender.to(f"{new.target}?send=request")
        sender.show("key", alone="key", taken=1)
        sender.request()
        sender.show("mug", alone="mug", taken=1)
        assert new.take()[0][3] == "mug"


def test_an_unexpected_error_in_an_output_is_reported_and_later_answers_arrive(sender, tmp_path, monkeypatch, faults):
    json_line = Message.json_line
    monkeypatch.setattr(Message, "json_line", lambda self: 1 / (self.result.class_number - 2) and json_line(self))
    sender.to(str(tmp_path / "a.jsonl"))
    sender.show("mug", "key")
    wait_for(lambda: [line["label"] for line in json_lines((tmp_path / "a.jsonl").read_text())] == ["key"])
    assert "ZeroDivisionError" in sender.notices[0]
    assert faults() == [ZeroDivisionError]
    assert sender.missed_some() == ["jsonl"]


def test_a_board_that_resets_hears_nothing_until_it_has_started_or_asks(sender, tmp_path):
    with board(tmp_path) as port:
        sender.use([parse_target(f"{port.target}?wait=60&send=changes")])
        sender.show("mug")
        time.sleep(1)
        port.fetch()
        assert port.messages == []
        port.write(b"?\r\n")
        assert port.take() == ["2,0.75,mug"]
        wait_for(lambda: sender.show("mug", alone="key") or port.fetch() or port.messages)
        assert port.take() == ["5,0.75,key"]


def test_a_board_that_is_plugged_in_again_gets_the_present_state_and_no_old_ones(sender, tmp_path):
    with board(tmp_path) as port:
        sender.to(f"{port.target}?wait=0&send=changes")
        port.unplug()
        sender.hear("Cannot send answers to")
        sender.show("mug", None, "key")
        port.plug_in()
        assert port.take() == ["5,0.75,key"]
        sender.hear("again.")
        assert sender.missed_some() == []


def test_a_board_that_reads_nothing_holds_up_neither_other_outputs_nor_the_end(sender, tmp_path, monkeypatch):
    monkeypatch.setattr(sender_module, "STALE_SECONDS", 600)  # Or a slow computer drops them before the buffer is full.
    with board(tmp_path) as port:
        sender.to(f"{port.target}?wait=0&baud=4000000", str(tmp_path / "a.jsonl"))
        sender.show(*["香" * 255] * 3000)  # Far more than the terminal's buffer holds.
        wait_for(lambda: (tmp_path / "a.jsonl").read_text().count("\n") == 3000)
        assert [target.kind for target in sender.use(())] == ["serial"]


def test_a_slow_board_skips_old_answers_and_gets_the_last(sender, tmp_path):
    with board(tmp_path) as port:
        sender.to(f"{port.target}?wait=0&baud=1200")
        sender.show(*["mug"] * 500, "key")
        assert sender.use((), 5) == []
        port.fetch()
    assert (port.messages[-1], len(port.messages) < 20) == ("5,0.75,key", True)


@pytest.mark.parametrize("fault", ["dies", "hangs"])
def test_a_broker_that_fails_is_named_and_taken_up_again(sender, tmp_path, fault):
    with broker(tmp_path) as mqtt:
        sender.to(f"mqtt://{mqtt.address}/t")
        mqtt.process.send_signal(signal.SIGKILL if fault == "dies" else signal.SIGSTOP)
        sender.show("mug")
        sender.hear("Trying again")
        mqtt.kill()
        mqtt.start()
        with listening(mqtt) as heard:
            wait_for(lambda: sender.show("key") or heard.messages)
            assert heard.until(lambda message: message["label"] == "key")["class"] == 5
        sender.hear("again.")
    assert len([text for text in sender.notices if "again." in text]) == 1


def test_a_brokers_password_is_used_outlasts_other_changes_and_is_never_repeated(sender, tmp_path):
    with broker(tmp_path, ("me", "hunter@2")) as mqtt, listening(mqtt) as heard:
        sender.to(f"mqtt://me:hunter3@{mqtt.address}/t")
        sender.hear("Not authorized")
        sender.to(f"mqtt://me:hunter@2@{mqtt.address}/t")
        sender.to(sender.targets[0].address, str(tmp_path / "a.csv"))
        sender.show("mug")
        assert heard.take()[0]["label"] == "mug"
    assert "hunter" not in repr((sender.notices, sender.targets))


def test_a_file_that_goes_away_loses_nothing_once_it_is_back(sender, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    sender.to(str(stick / "a.jsonl"))
    stick.rename(tmp_path / "pulled")
    sender.show("mug", "key")
    sender.hear("Cannot write answers to")
    (tmp_path / "pulled").rename(stick)
    wait_for(lambda: [line["label"] for line in json_lines((stick / "a.jsonl").read_text())] == ["mug", "key"])


def test_a_port_that_fails_while_it_is_set_up_is_tried_again(sender, tmp_path, monkeypatch):
    with board(tmp_path) as port, monkeypatch.context() as patch:
        import termios

        def restarting(*_):
            raise termios.error(errno.EIO, "Input/output error")

        patch.setattr(termios, "tcflush", restarting)
        sender.to(f"{port.target}?wait=0")
        sender.hear("Input/output error")
        patch.undo()
        sender.hear("again.")


@pytest.mark.parametrize(
    ("target", "error", "words"),
    [
        ("osc://a.test:9", socket.gaierror(8, "nodename nor servname provided"), "nodename nor servname provided."),
        ("mqtt://a.test/t", OSError(10061, "The target machine refused it."), "The target machine refused it."),
        (
            "serial:COM3",
            OSError("could not open port 'COM3': PermissionError(13, 'Access is denied.', None, 5)"),
            "Access is denied. Close the other program that uses it.",
        ),
    ],
)
def test_the_errors_of_macos_and_windows_keep_their_own_words(target, error, words):
    assert trouble_with(parse_target(target), error).endswith(f": {words}")
