"""Cameras that send JPEG pictures over HTTP: many in one answer (MJPEG), or one for each request."""

import contextlib
import itertools
import ssl
import time
import urllib.parse
import urllib.request
from collections.abc import Generator, Iterator
from functools import partial
from http.client import BadStatusLine, HTTPResponse, RemoteDisconnected
from urllib.error import HTTPError

from ....core.arrays import Picture
from ....core.errors import PictureError
from ....core.pictures.stills import decode_frame
from ...addresses import escaped_parts
from . import faults, mjpeg

SNAPSHOT_SECONDS = 0.1
"""The least time between two requests, to spare a small camera."""

_CHUNK_BYTES = 1 << 16


class OtherFormat(Exception):
    """The address answers with something else, which may be a video."""


def http_pictures(url: str) -> Generator[Picture, None, None]:
    """Ends when a camera that has given pictures stops."""
    seen_at = None
    try:
        address, login = escaped_parts(url)
        opener = _opener(address, login)
        while True:
            asked_at, count = time.monotonic(), 0
            with opener.open(address, timeout=faults.TIMEOUT_SECONDS) as response:
                for data in _encoded_pictures(url, response):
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
    except HTTPError as error:
        error.close()
        raise faults.refusal(url, error.code) from None
    except (OtherFormat, *faults.NETWORK_ERRORS) as error:
        if seen_at is not None:
            return
        if isinstance(error, OtherFormat | BadStatusLine) and not isinstance(error, RemoteDisconnected):
            raise OtherFormat from None
        raise faults.failure(url, error) from None


def _opener(address: str, login: tuple[str, str] | None) -> urllib.request.OpenerDirector:
    # Cameras sign their own certificates. FFmpeg, which reads the other streams, checks none either.
    encryption = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    encryption.check_hostname, encryption.verify_mode = False, ssl.CERT_NONE
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if login:
        passwords.add_password(None, urllib.parse.urljoin(address, "/"), *login)
    return urllib.request.build_opener(
        urllib.request.ProxyHandler(urllib.request.getproxies_environment()),  # A desktop's proxy sees no local camera.
        urllib.request.HTTPSHandler(context=encryption),
        urllib.request.HTTPDigestAuthHandler(passwords),
        urllib.request.HTTPBasicAuthHandler(passwords),
    )


def _encoded_pictures(url: str, response: HTTPResponse) -> Iterator[bytes]:
    """The first bytes count for more than the stated type, which old firmware gets wrong."""
    kind = response.headers.get_content_type()
    if kind.startswith("multipart/"):
        response.length = None  # Some state the length of their first picture, or zero.
    head = response.read(16)
    chunks = itertools.chain([head], iter(partial(response.read1, _CHUNK_BYTES), b""))
    if kind.startswith("multipart/") or head.lstrip().lower().startswith((mjpeg.START, b"--", b"content-")):
        return mjpeg.jpegs(chunks)
    if kind.startswith("image/") or not head:
        return iter([head + response.read(mjpeg.MAX_BYTES)])
    if kind == "text/html" and not head.startswith(b"#EXTM3U"):
        cure = "Right-click the picture on that page, and copy the picture's own address"
        raise faults.no_picture(url, f"that is a web page, and not a stream. {cure}")
    raise OtherFormat
