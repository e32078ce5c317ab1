"""Asking an RTSP server why it gave no picture, since OpenCV keeps FFmpeg's reason to itself."""

import base64
import hashlib
import re
import socket
from urllib.parse import urlsplit

from ....core.errors import SourceError
from ...addresses import escaped_parts
from . import faults

DEFAULT_PORT = 554


def diagnosis(url: str, address: str) -> SourceError:
    """`address` is what FFmpeg was given, without the login."""
    login = escaped_parts(url)[1]
    try:
        parts = urlsplit(address)
        with socket.create_connection((parts.hostname, parts.port or DEFAULT_PORT), faults.TIMEOUT_SECONDS) as server:
            answer = _describe(server, address, "CSeq: 1")
            if login and _status(answer) == 401:
                answer = (
                    _describe(server, address, f"CSeq: 2\r\nAuthorization: {_proof(answer, address, *login)}") or answer
                )
    except (OSError, ValueError) as error:
        return faults.failure(url, error)
    if (status := _status(answer)) is None:
        return faults.no_picture(url, "the server there does not speak RTSP. Check the port, or try http://")
    return faults.refusal(url, status) if status >= 400 else faults.no_video(url)


def _describe(server: socket.socket, address: str, headers: str) -> str:
    server.sendall(f"DESCRIBE {address} RTSP/1.0\r\n{headers}\r\nAccept: application/sdp\r\n\r\n".encode())
    return server.recv(4096).decode("latin-1")


def _status(answer: str) -> int | None:
    return int(found[1]) if (found := re.match(r"RTSP/\S+ (\d{3})", answer)) else None


def _proof(challenge: str, address: str, user: str, password: str) -> str:
    """Digest as in RFC 2069, which RTSP refers to, where the server offers it."""

    def md5(*words: str) -> str:
        return hashlib.md5(":".join(words).encode(), usedforsecurity=False).hexdigest()

    fields = dict(re.findall(r'(realm|nonce)="([^"]*)"', challenge))
    if len(fields) < 2:
        return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"
    response = md5(md5(user, fields["realm"], password), fields["nonce"], md5("DESCRIBE", address))
    fields |= {"username": user, "uri": address, "response": response}
    return "Digest " + ", ".join(f'{name}="{value}"' for name, value in fields.items())
