"""Whom an encrypted connection trusts: the authorities, and the certificates that the user has accepted."""

import hashlib
import re
import socket
import ssl
from functools import cached_property
from typing import Any

import httpx

from ..core.errors import SourceError, UsageError
from . import private
from .notices import Offer, RetryableError

_expected: set[str] = set()


class Untrusted(RetryableError, SourceError):
    """Nothing but the handshake has been sent."""


def expect(fingerprint: str) -> None:
    """Trust the first server that shows this certificate, from then on."""
    digits = re.sub(r"(?i)^sha-?256( fingerprint)?[:=]|[:\s]", "", fingerprint).lower()
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise UsageError("--trust takes a certificate's SHA-256 fingerprint, which has 64 hexadecimal digits.")
    _expected.add(digits)


def trust(server: str, fingerprint: str) -> None:
    with private.editing() as stored:
        stored.setdefault("certificates", {})[server] = fingerprint


class Verifier(ssl.SSLContext):
    """The context for every encrypted connection. A socket that it returns has been checked."""

    def __new__(cls) -> "Verifier":
        return super().__new__(cls, ssl.PROTOCOL_TLS_CLIENT)

    def __init__(self) -> None:
        self.check_hostname, self.verify_mode = False, ssl.CERT_NONE  # For those that are known by fingerprint.
        self._unsigned: dict[str, str] = {}
        """Why no authority vouches for a server. It spares a camera two handshakes for each snapshot."""

    @cached_property
    def _authorities(self) -> ssl.SSLContext:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        return context

    def wrap_socket(self, sock: socket.socket, *_: Any, server_hostname: Any = None, **__: Any) -> ssl.SSLSocket:  # pyright: ignore[reportIncompatibleMethodOverride]
        peer, timeout = sock.getpeername()[:2], sock.gettimeout()
        if (server := f"{server_hostname}:{peer[1]}") not in self._unsigned:
            try:
                return self._authorities.wrap_socket(sock, server_hostname=server_hostname)
            except ssl.SSLCertVerificationError as error:
                self._unsigned[server] = error.verify_message.rstrip(".")
                sock = socket.create_connection(peer, timeout)
        secured = super().wrap_socket(sock, server_hostname=server_hostname)
        try:
            _check(server, hashlib.sha256(secured.getpeercert(True) or b"").hexdigest(), self._unsigned[server])
        except BaseException:
            secured.close()
            raise
        return secured


def _check(server: str, fingerprint: str, doubt: str) -> None:
    if (known := private.read().get("certificates", {}).get(server)) == fingerprint:
        return
    if fingerprint in _expected:
        return trust(server, fingerprint)
    if known:
        raise Untrusted(
            f"The certificate of {server} has changed, so nothing was sent to it. Another computer may be posing as "
            f"it. If you changed the certificate yourself, start fewcam with --trust {fingerprint}.",
            None,
        )
    raise Untrusted(
        f"The certificate of {server} cannot be verified ({doubt}), so nothing was sent to it. If the device's own "
        f"settings show the SHA-256 fingerprint {fingerprint}, choose Trust in the window, or give that with --trust.",
        Offer("Trust", lambda _: trust(server, fingerprint)),
    )
