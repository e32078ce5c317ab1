"""Running the interface on a thread of its own, beside the window or alone."""

import asyncio
import socket
import threading
from ipaddress import ip_address
from urllib.parse import quote

import uvicorn

from ..session.preferences import access_token
from ..session.session import Session
from .api import make_api
from .broadcast import Broadcast
from .certificate import Certificate
from .connections import BoundedServer
from .context import Context
from .guard import Guard
from .listener import reachable_host, url_host
from .projects import ProjectRouter

DEFAULT_PORT = 8720


class Server:
    def __init__(
        self,
        session: Session,
        listener: socket.socket,
        *others: Session,
        certificate: Certificate | None = None,
        remote_actions: bool = False,
    ) -> None:
        """With a certificate it uses HTTPS, and takes plain HTTP only from this computer."""
        host, port, token = reachable_host(listener), listener.getsockname()[1], access_token()
        self.loopback = ip_address(host).is_loopback
        self.link = f"{'https' if certificate else 'http'}://{url_host(host)}:{port}/?token={quote(token, safe='')}"
        # Windows's own kind of loop cannot wait for a socket without reading it.
        sessions, self._loop = (session, *others), asyncio.SelectorEventLoop()
        self._broadcasts = {each: Broadcast(each, self._loop) for each in sessions}
        contexts = [Context(each, self._broadcasts[each], sessions, remote_actions) for each in sessions]
        app = Guard(ProjectRouter([(context.session, make_api(context)) for context in contexts]), token)
        self._server = BoundedServer(
            uvicorn.Config(
                app,
                http="h11",
                ws="websockets-sansio",
                ws_max_size=4096,
                ws_per_message_deflate=False,
                lifespan="off",
                log_config=None,
                # Both the access log and the line for each WebSocket would record the token. Warnings are about bad
                # requests, with which anyone could fill the disk.
                access_log=False,
                log_level="error",
                proxy_headers=False,
                timeout_graceful_shutdown=1,
            ),
            listener,
            certificate and certificate.context,
        )
        self._thread = threading.Thread(target=self._run, args=(listener,), name="server", daemon=True)
        for each, broadcast in self._broadcasts.items():
            each.subscribe(broadcast.handle)
            each.count_objects(self.link, True)
        self._thread.start()

    def stop(self) -> None:
        for session, broadcast in self._broadcasts.items():
            session.unsubscribe(broadcast.handle)
            session.count_objects(self.link, False)
            broadcast.closed = True
        self._server.should_exit = True
        self._thread.join()

    def _run(self, listener: socket.socket) -> None:
        with listener, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._server.serve())
