"""Every kind of stream, from real TLS servers."""

import base64
import contextlib
import itertools
import logging
import re
import socketserver
import struct

import pytest

from fewcam.app import certificates
from fewcam.app.certificates import Untrusted
from fewcam.app.sources.source import parse_source
from fewcam.core.errors import SourceError
from fewcam.core.pictures.opencv import cv2
from fewcam.core.pictures.stills import encode_shot
from helpers.certificates import Certificate
from helpers.data import plain
from helpers.servers import Quiet, serving

LOGIN = f"Basic {base64.b64encode(b'admin:hunter2').decode()}"
KINDS = ["https://HOST/a.jpg", "https://HOST/a.mp4", "https://HOST/a.m3u8", "https://HOST/moved", "rtsps://HOST/live"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, codec in ("a.mp4", "mp4v"), ("a.ts", "mpg2"):
        writer = cv2.VideoWriter(str(folder / name), cv2.VideoWriter.fourcc(*codec), 25, (320, 240))
        for _ in range(200):
            writer.write(plain((0, 0, 200), 320, 240))
        writer.release()
    return {f"/{file.name}": file.read_bytes() for file in folder.iterdir()} | {
        "/a.jpg": encode_shot(plain((200, 0, 0)))
    }


def playlist(*links):
    parts = "".join(f"#EXTINF:8,\r\n{link}\r\n" for link in links)
    return f"#EXTM3U\r\n#EXT-X-TARGETDURATION:8\r\n{parts}#EXT-X-ENDLIST\r\n".encode()


class Site(Quiet):
    def do_GET(self):
        self.server.heard.append(self.headers["Authorization"])
        if (path := self.path.partition("?")[0]) == "/moved":
            return self.reply(302, {"Location": self.server.moved_to, "Content-Length": 0})
        if self.server.login and self.headers["Authorization"] != LOGIN:
            return self.reply(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
        own = playlist("a.ts", "/a.ts?n=2", f"https://{self.server.address}/a.ts")
        body, start = self.server.files.get(path, own), int(re.search(r"\d+", self.headers["Range"] or "0")[0])
        span = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"} if self.headers["Range"] else {}
        self.reply(206 if span else 200, {"Content-Length": len(body) - start, **span})
        self.wfile.write(body[start:])


class Rtsp(socketserver.StreamRequestHandler):
    """RFC 2326, with an MPEG transport stream (RFC 2250) interleaved on the same connection."""

    def handle(self):
        with contextlib.suppress(OSError):
            while request := b"".join(itertools.takewhile(bytes.strip, self.rfile)).decode("latin-1"):
                self.server.heard.append(request)
                self.answer(request)

    def answer(self, request):
        status, headers, body = "200 OK", [re.search(r"CSeq: \d+", request)[0], "Session: 1"], ""
        if self.server.moved_to.startswith("rtsps:"):
            status, headers = "302 Moved", [*headers, f"Location: {self.server.moved_to}"]
        elif LOGIN not in request:
            status, headers = "401 Unauthorized", [*headers, 'WWW-Authenticate: Basic realm="camera"']
        elif request.startswith("DESCRIBE"):
            body = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 33\r\na=control:track\r\n"
            headers += [f"Content-Base: rtsps://{self.server.address}/live/", f"Content-Length: {len(body)}"]
        elif request.startswith("SETUP"):
            headers.append("Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        self.wfile.write("\r\n".join([f"RTSP/1.0 {status}", *headers, "", body]).encode())
        if request.startswith("PLAY") and LOGIN in request:
            video, size = self.server.files["/a.ts"], 7 * 188
            for number, at in enumerate(range(0, len(video), size)):
                packet = struct.pack(">BBHII", 0x80, 33, number, 3600 * number, 1) + video[at : at + size]
                self.wfile.write(b"$\0" + len(packet).to_bytes(2) + packet)


@pytest.fixture
def start(files, tmp_path, monkeypatch):
    """Starts a server for such an address. It has its whole `url`, and a `certificate` that can be replaced."""
    monkeypatch.setattr(certificates, "_expected", set())
    with contextlib.ExitStack() as servers:

        def start(kind, host="192.0.2.1", **state):
            state = {"files": files, "heard": [], "login": True, "moved_to": "/a.mp4"} | state
            certificate = Certificate(tmp_path / "server.pem", host) if "s://" in kind else None
            server = servers.enter_context(serving(Rtsp if "rtsp" in kind else Site, certificate=certificate, **state))
            server.url = kind.replace("HOST", f"admin:hunter2@{server.address}") + "?p=hunter2"
            return server

        yield start


def frames(url, ask=lambda error: None):
    return parse_source(url, ask).frames()


def is_red(url):
    with contextlib.closing(frames(url)) as stream:
        return abs(int(next(stream).pixels[0, 0, 0]) - 200) < 10


@pytest.mark.parametrize("kind", KINDS)
def test_a_camera_hears_nothing_until_its_certificate_is_trusted_nor_once_that_has_changed(
    kind, start, tmp_path, capfd, caplog
):
    caplog.set_level(logging.INFO)
    camera, asked = start(kind), []
    with pytest.raises(Untrusted, match=camera.certificate.fingerprint):
        next(frames(camera.url, asked.append))
    assert camera.heard == []

    asked.pop().offer.command(None)
    assert is_red(camera.url)

    camera.certificate, camera.heard = Certificate(tmp_path / "other.pem"), []
    with pytest.raises(Untrusted, match="has changed"):
        next(frames(camera.url, asked.append))
    assert (camera.heard, asked.pop().offer) == ([], None)

    certificates.expect(bytes.fromhex(camera.certificate.fingerprint).hex(":").upper())  # As OpenSSL prints it.
    assert is_red(camera.url)
    assert "hunter2" not in "".join(capfd.readouterr()) + caplog.text


@pytest.mark.parametrize("kind", [KINDS[0], KINDS[-1]])
def test_an_authoritys_certificate_needs_no_question_unless_it_is_for_another_host(kind, start, monkeypatch):
    camera = start(kind, "127.0.0.1")
    monkeypatch.setenv("SSL_CERT_FILE", str(camera.certificate.file))
    assert is_red(camera.url)
    with pytest.raises(Untrusted, match="mismatch"):
        next(frames(start(kind).url))


def test_every_part_of_a_playlist_is_played_however_it_is_named(start):
    camera = start("https://HOST/a.m3u8")
    certificates.expect(camera.certificate.fingerprint)
    assert sum(1 for _ in frames(camera.url)) == 600


def test_a_playlist_or_a_redirect_gets_no_other_server_past_the_check(start, files):
    other, stream = start("https://HOST/"), start("rtsps://HOST/live")
    video = f"https://{other.address}/a.ts"
    site = start("http://HOST/", files=files | {"/a.m3u8": playlist(video)}, moved_to=video)
    for path in ("a.m3u8", "moved"):
        with pytest.raises(Untrusted):
            next(frames(site.url.replace("/?", f"/{path}?")))
    with pytest.raises(SourceError):
        next(frames(start("rtsp://HOST/live", moved_to=f"rtsps://{stream.address}/live").url))
    assert other.heard + stream.heard == []


def test_a_login_for_an_encrypted_camera_does_not_follow_it_to_a_plain_one(start):
    plain_site = start("http://HOST/")
    camera = start("https://HOST/moved", moved_to=f"http://{plain_site.address}/a.jpg")
    certificates.expect(camera.certificate.fingerprint)
    with pytest.raises(SourceError, match="401"):
        next(frames(camera.url))
    assert plain_site.heard == [None]


def test_a_wrong_password_for_an_encrypted_stream_is_named(start):
    camera = start("rtsps://HOST/live")
    certificates.expect(camera.certificate.fingerprint)
    with pytest.raises(SourceError, match="refuses this user name"):
        next(frames(camera.url.replace("admin", "guest")))
