"""Running the interface on a thread of its own, beside the window or alone."""

import asyncio
import contextlib
import ipaddress
import socket
import threading
from urllib.parse import quote

import uvicorn

from ...core.errors import FewcamError
from ..session.preferences import access_token
from ..session.session import Session
from .api import make_api
from .broadcast import Broadcast
from .guard import LOOPBACK_NAMES, Guard

DEFAULT_PORT = 8720
SEND_BUFFER_BYTES = 128 * 1024
"""Left to itself, the system queues seconds of old frames for a slow client."""


def listen(host: str, port: int) -> socket.socket:
    """Before anything slow has started. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise FewcamError(f"Cannot listen on port {port} of {host}: {cause}. Choose another.") from error
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server:
    def __init__(self, session: Session, listener: socket.socket) -> None:
        (host, port), token = listener.getsockname()[:2], access_token()
        self.loopback = host in LOOPBACK_NAMES
        host = _own_address() if ipaddress.ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
        self.link = f"http://{host}:{port}/?token={quote(token)}"
        self._session, self._loop = session, asyncio.new_event_loop()
        self._broadcast = Broadcast(session, self._loop)
        app = Guard(make_api(session, self._broadcast), token, loopback=self.loopback)
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                http="h11",
                ws="websockets-sansio",
                ws_max_size=4096,
                ws_per_message_deflate=False,
                lifespan="off",
                log_config=None,
                access_log=False,  # It would record the token.
                proxy_headers=False,
                timeout_graceful_shutdown=1,
            )
        )
        self._thread = threading.Thread(target=self._run, args=(listener,), name="server", daemon=True)
        session.subscribe(self._broadcast.handle)
        session.count_objects(self.link, True)
        self._thread.start()

    def stop(self) -> None:
        self._session.unsubscribe(self._broadcast.handle)
        self._session.count_objects(self.link, False)
        self._broadcast.closed = self._server.should_exit = True
        self._thread.join()

    def _run(self, listener: socket.socket) -> None:
        with listener, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._server.serve([listener]))


def _own_address() -> str:
    """That by which other devices reach this one. Connecting a UDP socket looks up a route, and sends nothing."""
    with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))
        return probe.getsockname()[0]
    return socket.gethostname()
