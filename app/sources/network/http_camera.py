"""Cameras that send JPEG pictures over HTTP: many in one answer (MJPEG), or one for each request."""

import contextlib
import itertools
import time
import urllib.request
from collections.abc import Generator, Iterator
from typing import Any

import httpx

from ....core.arrays import Picture
from ....core.errors import PictureError
from ....core.pictures.stills import decode_frame
from ... import web
from ...addresses import escaped_parts
from . import faults, mjpeg

SNAPSHOT_SECONDS = 0.1
"""The least time between two requests, to spare a small camera."""

_CHUNK_BYTES = 1 << 16


class OtherFormat(Exception):
    """The address answers with something else, which may be a video."""


class NotHttp(OtherFormat):
    """It does not even keep to the protocol."""


def camera_client(url: str) -> httpx.Client:
    address, login = escaped_parts(url)
    proxy = urllib.request.getproxies_environment().get(address.partition(":")[0])
    if proxy and urllib.request.proxy_bypass(httpx.URL(address).netloc.decode()):
        proxy = None
    proxy = proxy if not proxy or "://" in proxy else f"http://{proxy}"
    client = web.client(faults.TIMEOUT_SECONDS, auth=login and web.Login(address, *login), proxy=proxy)
    client.follow_redirects = True
    return client


def http_pictures(url: str) -> Generator[Picture, None, None]:
    """Ends when a camera that has given pictures stops."""
    seen_at, tap = None, _Tap()
    try:
        with camera_client(url) as client:
            while True:
                asked_at, count = time.monotonic(), 0
                with client.stream("GET", escaped_parts(url)[0], extensions={"trace": tap.trace}) as response:
                    if not response.is_success:
                        raise faults.refusal(url, response.status_code)
                    for data in _encoded_pictures(url, response, tap):
                        count += 1
                        with contextlib.suppress(PictureError):  # A weak signal damages some.
                            picture, seen_at = decode_frame(data), time.monotonic()
                            yield picture
                        if time.monotonic() > (seen_at or asked_at) + faults.TIMEOUT_SECONDS:
                            break
                if seen_at is None:
                    raise faults.no_picture(url, "it answers, but with no picture that can be read")
                if count > 1 or time.monotonic() > seen_at + faults.TIMEOUT_SECONDS:
                    return
                time.sleep(max(asked_at + SNAPSHOT_SECONDS - time.monotonic(), 0))
    except (OtherFormat, *web.ERRORS) as error:
        if seen_at is not None:
            return
        if isinstance(error, OtherFormat):
            raise
        if isinstance(error, httpx.RemoteProtocolError) and tap.last:
            raise NotHttp from None
        raise faults.failure(url, error) from None


class _Tap:
    """Reads on where httpx stops. Some cameras give a stream the length of its first picture, or zero."""

    last = b""

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            connection = details["return_value"]
            self._read, connection.read = connection.read, self.read

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self.last = self._read(max_bytes, timeout)
        return self.last

    def chunks(self) -> Iterator[bytes]:
        """From those that ended the headers."""
        try:
            yield self.last
            while self.read(_CHUNK_BYTES, faults.TIMEOUT_SECONDS):
                yield self.last
        except Exception as error:  # Those of the library beneath httpx.
            raise web.root_cause(error) from None


def _encoded_pictures(url: str, response: httpx.Response, tap: _Tap) -> Iterator[bytes]:
    """The first bytes count for more than the stated type, which old firmware gets wrong."""
    kind = response.headers.get("Content-Type", "").lower()
    if kind.startswith("multipart/"):
        return mjpeg.jpegs(response.iter_bytes() if "Transfer-Encoding" in response.headers else tap.chunks())
    chunks = response.iter_bytes()
    head = _first(16, chunks)
    if head.lstrip().lower().startswith((mjpeg.START, b"--", b"content-")):
        return mjpeg.jpegs(itertools.chain([head], chunks))
    if kind.startswith("image/") or not head:
        return iter([head + _first(mjpeg.MAX_BYTES, chunks)])
    if kind.startswith("text/html") and not head.startswith(b"#EXTM3U"):
        cure = "Right-click the picture on that page, and copy the picture's own address"
        raise faults.no_picture(url, f"that is a web page, and not a stream. {cure}")
    raise OtherFormat


def _first(size: int, chunks: Iterator[bytes]) -> bytes:
    """At least so many bytes, if there are."""
    data = bytearray()
    while len(data) < size and (chunk := next(chunks, b"")):
        data += chunk
    return bytes(data)
