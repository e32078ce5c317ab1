import base64
import hashlib
import io
import itertools
import re
import socket
import socketserver
from urllib.request import parse_http_list, parse_keqv_list

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fewcam.app.sources.network import faults, mjpeg
from fewcam.app.sources.source import parse_source
from fewcam.core.errors import SourceError
from fewcam.core.pictures.stills import encode_shot
from helpers.data import photographs, plain, write_video
from helpers.servers import Quiet, network_camera, serving, web_file

RED = plain((200, 0, 0), 320, 240)
JPEGS = [encode_shot(plain((shade, 0, 0), 320, 240)) for shade in (50, 100, 150, 200)]
OK = b"HTTP/1.1 200 OK\r\n"
MULTIPART = OK + b"Content-Type: multipart/x-mixed-replace;boundary=frame\r\n"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(faults, "TIMEOUT_SECONDS", 2)


def frames(url):
    return parse_source(url, pytest.fail).frames()


def shades(url, count):
    return [round(frame.pixels[0, 0, 0] / 50) * 50 for frame in itertools.islice(frames(url), count)]


def failure(url):
    with pytest.raises(SourceError) as caught:
        next(frames(url))
    return str(caught.value)


def answering(answers):
    """A server that sends the next of these, byte for byte, to each request. None keeps it silent."""
    answers = iter(answers)

    class Raw(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            if (answer := next(answers)) is None:
                self.server.stopping.wait()
            else:
                self.wfile.write(answer)

    return serving(Raw)


def parts(before, after=b"\r\n"):
    return b"".join(before.replace(b"SIZE", b"%d" % len(jpeg)) + jpeg + after for jpeg in JPEGS)


def chunked(body):
    pieces = (body[at : at + 999] for at in range(0, len(body), 999))
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)


HEADERS = b"Content-Type: image/jpeg\r\nContent-Length: SIZE\r\n\r\n"
DIALECTS = {
    "the boundary follows, in chunks": MULTIPART
    + b"Transfer-Encoding: chunked\r\n\r\n"
    + chunked(parts(HEADERS, b"\r\n--frame\r\n")),
    "no lengths": MULTIPART + b"\r\n" + parts(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n"),
    "a boundary without dashes": MULTIPART + b"\r\n" + parts(b"frame\r\n" + HEADERS),
    "wrong lengths": MULTIPART + b"Content-Length: 0\r\n\r\n" + parts(b"--frame\r\nContent-Length: 7\r\n\r\n"),
    "bare line feeds": (MULTIPART + b"\r\n").replace(b"\r", b"")
    + parts(b"--frame\nContent-type: image/jpg\n\n", b"\n"),
    "the wrong type": OK + b"Content-Type: text/html\r\n\r\n" + parts(b"--frame\r\n" + HEADERS),
    "nothing between": OK + b"\r\n" + parts(b"", b""),
    "padding": MULTIPART + b"\r\n" + parts(b"--frame\r\n\r\n", bytes(50)),
    "damaged frames": MULTIPART + b"\r\n" + parts(b"--frame\r\n\r\n" + JPEGS[0][:900] + b"--frame\r\n\r\n"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_hobby_cameras_dialects_of_mjpeg(dialect):
    with answering(itertools.repeat(DIALECTS[dialect])) as camera:
        assert shades(f"http://{camera.address}/stream", 4) == [50, 100, 150, 200]


def test_a_camera_that_sends_no_status_line():
    with answering(itertools.repeat(parts(b"--frame\r\n" + HEADERS))) as camera:
        assert set(shades(f"http://{camera.address}/stream", 2)) < {50, 100, 150, 200}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 700))
def test_a_thumbnail_inside_a_frame_and_any_size_of_chunk_make_no_difference(size):
    thumbnail = b"Exif\0\0" + encode_shot(plain((0, 0, 0), 8, 8))
    whole = b"\xff\xd8\xff\xe1" + (len(thumbnail) + 2).to_bytes(2) + thumbnail + JPEGS[0][2:]
    stream = b"--a\r\n" + whole + b"\r\n--a\r\n" + JPEGS[1]
    assert list(mjpeg.jpegs(stream[at : at + size] for at in range(0, len(stream), size))) == [whole, JPEGS[1]]


def test_an_address_that_gives_one_picture_for_each_request_is_one_unbroken_stream():
    Image.fromarray(RED).save(png := io.BytesIO(), "PNG")
    bodies = [(b"jpeg", JPEGS[0]), (b"jpeg", b""), (b"jpeg", JPEGS[1]), (b"png", png.getvalue())]
    answers = [OK + b"Content-Type: image/%s\r\nContent-Length: %d\r\n\r\n%s" % (k, len(b), b) for k, b in bodies]
    with answering([*answers, b""]) as camera:
        stream = frames(f"http://{camera.address}/capture")
        assert [(f.index, round(f.pixels[0, 0, 0] / 50)) for f in itertools.islice(stream, 3)] == [
            (0, 1),
            (1, 2),
            (2, 4),
        ]
        with pytest.raises(SourceError, match="stopped"):
            next(stream)


@pytest.mark.parametrize(("typed", "meant"), [("p#ss", "p#ss"), ("p%23ss", "p#ss"), ("a@b/c?d é", "a@b/c?d é")])
def test_a_password_works_as_people_type_it_and_is_never_repeated(typed, meant):
    with network_camera(RED, login=f"admin:{meant}") as camera:
        frame = next(frames(f"http://admin:{typed}@{camera.address}/video"))
        wrong, missing = (failure(f"http://{login}{camera.address}/video") for login in ("admin:hunter#2@", ""))
    assert frame.source == f"http://{camera.address}/video"
    np.testing.assert_allclose(frame.pixels[0, 0], (200, 0, 0), atol=4)
    assert "refuses this user name and password (401)" in wrong
    assert "hunter" not in wrong
    assert "needs a user name and password (401)" in missing


def test_a_digest_login_and_a_password_in_the_query():
    def md5(*words):
        return hashlib.md5(":".join(words).encode()).hexdigest()

    class Camera(Quiet):
        def do_GET(self):
            said = parse_keqv_list(parse_http_list(self.headers.get("Authorization", "").removeprefix("Digest ")))
            steps = [said.get(key, "") for key in ("nonce", "nc", "cnonce", "qop")]
            if said.get("response") != md5(md5("admin", "cam", "p#ss"), *steps, md5("GET", "/s?pwd=a%23b&n=1")):
                return self.reply(401, {"WWW-Authenticate": 'Digest realm="cam", nonce="abc", qop="auth"'})
            self.reply(200, {"Content-Type": "image/jpeg"})
            self.wfile.write(JPEGS[1])

    with serving(Camera) as camera:
        assert shades(f"http://admin:p#ss@{camera.address}/s?pwd=a#b&n=1", 2) == [100, 100]
        assert "refuses this user name" in failure(f"http://admin:no@{camera.address}/s")


@pytest.mark.parametrize(
    ("scheme", "answer", "words"),
    [
        ("http", b"HTTP/1.1 404 Not Found\r\n\r\n", "nothing at that path (404)"),
        ("http", b"HTTP/1.1 503 Busy\r\n\r\n", "error 503"),
        ("http", OK + b"Content-Type: text/html\r\n\r\n\n<!doctype html><img src=/stream>", "a web page"),
        ("http", OK + b"Content-Type: text/html\r\n\r\nWelcome to the camera", "a web page"),
        ("http", None, "nothing came for 2 seconds"),
        ("http", b"", "hung up"),
        ("http", MULTIPART + b"\r\n--frame\r\n\r\nno picture", "no picture that can be read"),
        ("http", OK + b"Content-Type: application/json\r\n\r\n{}", "no video could be read"),
        ("https", OK, "nothing came|encrypted"),
        ("rtsp", b"RTSP/1.0 401 Unauthorized\r\nCSeq: 1\r\n\r\n", "needs a user name"),
        ("rtsp", b"RTSP/1.0 404 Not Found\r\nCSeq: 1\r\n\r\n", "(404)"),
        ("rtsp", b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak RTSP"),
        ("rtsp", None, "nothing came"),
    ],
)
def test_each_way_of_failing_has_its_own_words(scheme, answer, words):
    with answering(itertools.repeat(answer)) as server:
        said = failure(f"{scheme}://{server.address}/live")
    assert any(some in said for some in words.split("|"))


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_closed_port_is_named(scheme, monkeypatch):
    monkeypatch.setattr(faults, "TIMEOUT_SECONDS", 5)  # Windows knocks for two seconds.
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "nothing listens at that port" in failure(f"{scheme}://127.0.0.1:{unused.getsockname()[1]}/")


def test_a_video_on_a_web_server_plays_at_its_own_speed(tmp_path):
    with web_file(write_video(tmp_path / "v.avi", photographs("Lime")[:1], 10).read_bytes()) as server:
        assert [frame.seconds for frame in frames(f"http://{server.address}/v.avi")] == [1 / 30] * 10


def test_an_rtsp_camera_that_asks_for_a_login_first_still_tells_a_wrong_path_from_a_wrong_password():
    class Camera(socketserver.StreamRequestHandler):
        def handle(self):
            while request := b"".join(itertools.takewhile(bytes.strip, self.rfile)):
                known = base64.b64encode(b"admin:p#ss") in request
                status = b"404 Not Found" if known else b'401 Unauthorized\r\nWWW-Authenticate: Basic realm="cam"'
                self.wfile.write(b"RTSP/1.0 %s\r\n%s\r\n\r\n" % (status, re.search(rb"CSeq: \d+", request)[0]))

    with serving(Camera) as camera:
        assert "(404)" in failure(f"rtsp://admin:p#ss@{camera.address}/nope")
        assert "(401)" in failure(f"rtsp://admin:other@{camera.address}/nope")
