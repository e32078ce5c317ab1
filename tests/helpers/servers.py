"""Real HTTP servers on loopback."""

import base64
import contextlib
import hashlib
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fewcam.core.pictures.stills import encode_shot


class Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def parse_request(self):
        self.server.paths.append(self.raw_requestline.split()[1].decode())
        return super().parse_request()

    def handle(self):
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


class Server(ThreadingHTTPServer):
    certificate = None

    def get_request(self):
        connection, address = super().get_request()
        return self.certificate.context.wrap_socket(connection, True) if self.certificate else connection, address


@contextlib.contextmanager
def serving(handler, port=0, **state):
    """The server has an `address`, a `stopping` event, the `paths` asked for, and whatever state it is given."""
    with Server(("127.0.0.1", port), handler) as server:
        vars(server).update(state, paths=[], address=f"127.0.0.1:{server.server_port}", stopping=threading.Event())
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


def network_camera(picture, login=None, port=0, certificate=None):
    """Sends its `picture` as MJPEG while its `on` is true. If `stalled`, it goes silent.

    It counts its `visits`, and the frames `sent` in the last one.
    """

    class Camera(Quiet):
        def do_GET(self):
            self.server.visits += 1
            self.server.sent = 0
            if login and self.headers["Authorization"] != f"Basic {base64.b64encode(login.encode()).decode()}":
                return self.reply(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
            self.reply(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
            while self.server.on and not self.server.stopping.is_set():
                if not self.server.stalled:
                    jpeg = encode_shot(self.server.picture)
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg + b"\r\n")
                    self.server.sent += 1
                time.sleep(1 / 30)

    return serving(Camera, port, picture=picture, on=True, stalled=False, visits=0, sent=0, certificate=certificate)


def model_hub(weights, revision):
    """Serves one weights file. Its `fault` is None, "cut" or "stall", which strike half way through."""
    etag = f'"{hashlib.sha256(weights).hexdigest()}"'

    class Hub(Quiet):
        def do_HEAD(self):
            self.reply(200, {"X-Repo-Commit": revision, "ETag": etag, "Content-Length": len(weights)})

        def do_GET(self):
            if self.server.fault and self.headers["Range"]:
                return self.reply(403, {"Content-Length": 0})
            self.do_HEAD()
            self.wfile.write(weights[: len(weights) // 2] if self.server.fault else weights)
            if self.server.fault == "stall":
                self.server.stopping.wait()

    return serving(Hub, fault=None)


def web_file(contents, certificate=None):
    class File(Quiet):
        def do_HEAD(self):
            self.reply(200, {"Content-Length": len(contents)})

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(contents)

    return serving(File, certificate=certificate)
