"""Servers on loopback, through which FFmpeg reads an encrypted stream.

FFmpeg cannot trust a certificate by its fingerprint, and what else it checks depends on its build. So it is given
plain connections, and fewcam makes the encrypted ones.
"""

import contextlib
import itertools
import re
import secrets
import selectors
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from urllib.parse import urljoin, urlsplit

import httpx

from ...certificates import Verifier
from . import faults
from .http_camera import camera_client

Failed = Callable[[Exception], None]

_PORTS = {"rtsps": 322, "https": 443}
_PASSED_ON = ("Content-Type", "Content-Length", "Content-Range", "Accept-Ranges")
_PLAYLIST_LINK = re.compile(r'(?m)^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]*')


@contextlib.contextmanager
def tunnel(address: str, failed: Failed) -> Iterator[str]:
    """Gives the address without its `s`, at a port that passes the bytes on unchanged."""
    url, verifier = urlsplit(address), Verifier()
    server = url.hostname, url.port or _PORTS[url.scheme]

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            try:
                plain = socket.create_connection(server, faults.TIMEOUT_SECONDS)
                secured = verifier.wrap_socket(plain, server_hostname=url.hostname)
            except Exception as error:
                return failed(error)
            with secured, contextlib.suppress(OSError):
                _pass_bytes(self.request, secured)

    with _serving(Handler) as place:
        yield url._replace(scheme=url.scheme[:-1], netloc=place).geturl()


def _pass_bytes(near: socket.socket, far: ssl.SSLSocket) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(near, selectors.EVENT_READ, (near, far))
        selector.register(far, selectors.EVENT_READ, (far, near))
        while True:
            for key, _ in selector.select():
                source, sink = key.data
                with contextlib.suppress(ssl.SSLWantReadError):  # What came was for the encryption alone.
                    source.setblocking(False)
                    if not (data := source.recv(1 << 16)):  # More than a TLS record, so none is left half read.
                        return
                    sink.setblocking(True)
                    sink.sendall(data)


@contextlib.contextmanager
def web_relay(url: str, address: str, failed: Failed) -> Iterator[str]:
    """Gives an address for the same video. Redirects, and the parts that an HLS playlist names, come this way too."""
    key = f"/{secrets.token_hex()}/"  # Or another user of this computer could borrow the login.

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not self.path.startswith(key):
                return self.send_error(404)
            wanted = {"Range": self.headers["Range"]} if self.headers["Range"] else {}
            try:
                with client.stream("GET", self.path.removeprefix(key), headers=wanted) as response:
                    if response.is_error:
                        failed(faults.refusal(url, response.status_code))
                    with contextlib.suppress(ConnectionError):  # FFmpeg hangs up whenever it seeks.
                        self._pass_on(response)
            except Exception as error:
                failed(error)

        def _pass_on(self, response: httpx.Response) -> None:
            def relayed(link: re.Match[str]) -> str:
                whole = urljoin(str(response.url), link[0])
                return base + whole if whole.startswith("http") else whole

            chunks, status = response.iter_bytes(), response.status_code
            headers = {name: response.headers[name] for name in _PASSED_ON if name in response.headers}
            if "Content-Encoding" in response.headers:
                headers.pop("Content-Length", None)
            if (head := next(chunks, b"")).startswith(b"#EXTM3U"):
                head = _PLAYLIST_LINK.sub(relayed, b"".join([head, *chunks]).decode(errors="replace")).encode()
                status, headers = 200, {"Content-Type": "application/vnd.apple.mpegurl", "Content-Length": len(head)}
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.writelines(itertools.chain([head], chunks))

        def log_message(self, format: str, *args: object) -> None:
            """It would print the whole address."""

    with camera_client(url) as client, _serving(Handler) as place:
        base = f"http://{place}{key}"
        yield base + address


@contextlib.contextmanager
def _serving(handler: type[socketserver.BaseRequestHandler]) -> Iterator[str]:
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.1,), name="relay", daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
