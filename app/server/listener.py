"""The listening socket, and the address at which clients reach it."""

import contextlib
import socket
from ipaddress import ip_address

from ...core.errors import FewcamError

SEND_BUFFER_BYTES = 128 * 1024
"""Left to itself, the system queues seconds of old frames for a slow client."""

_ELSEWHERE = {socket.AF_INET: "198.51.100.1", socket.AF_INET6: "2001:db8::1"}
"""Reserved for documentation, so they take the default route."""


def listen(host: str, port: int) -> socket.socket:
    """Before anything slow has started. Port 0 takes any that is free, and `::` takes IPv4 as well."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, backlog=2048, dualstack_ipv6=family == socket.AF_INET6)
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise FewcamError(f"Cannot listen on port {port} of {host}: {cause}. Choose another.") from error
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def reachable_host(listener: socket.socket) -> str:
    """An IP address. One that is link-local has its zone."""
    host, _, *rest = listener.getsockname()
    if ip_address(host).is_unspecified:
        return _own_address({socket.AF_INET, listener.family})
    return f"{host}%{rest[1]}" if rest and rest[1] else host


def is_shared(listener: socket.socket) -> bool:
    """Whether other devices may reach it."""
    return not ip_address(listener.getsockname()[0].removeprefix("::ffff:")).is_loopback


def url_host(host: str) -> str:
    return f"[{host.replace('%', '%25')}]" if ":" in host else host


def _own_address(families: set[socket.AddressFamily]) -> str:
    """That by which other devices reach this one. Connecting a UDP socket looks up a route, and sends nothing."""
    for family in sorted(families):
        with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((_ELSEWHERE[family], 9))
            if not (host := probe.getsockname()[0]).startswith("fe80:"):  # Browsers cannot open a link-local address.
                return host
    # On a network with no router, the computer's name may still give its address. Binding checks that it is ours.
    with contextlib.suppress(OSError, ValueError), socket.socket() as probe:
        probe.bind((socket.gethostname(), 0))
        return probe.getsockname()[0]
    return "127.0.0.1"
