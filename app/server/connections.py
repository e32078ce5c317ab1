"""Bounds on connections. uvicorn by itself waits for ever for a first request, and for a client that does not read."""

import asyncio
import contextlib
import socket
import time
from collections.abc import Iterator
from functools import partial

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_IDLE = 100
"""With the guard's limits, this stays within the 256 open files that macOS gives a process."""

IDLE_SECONDS, STALL_SECONDS = 10, 30
"""How long a client may take to make a request with the token, and how long it may leave its answer unread."""


class Connection:
    """The application finds it in `scope["state"]["connection"]`."""

    transport: asyncio.Transport

    def __init__(self, accepted: socket.socket) -> None:
        self.socket, self.busy, self.active_at = accepted, False, time.monotonic()
        self._unsent = 0

    def touch(self) -> None:
        self.active_at = time.monotonic()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Meanwhile it is not idle, so the caller must limit how many are in use."""
        self.busy = True
        try:
            yield
        finally:
            self.busy = False
            self.touch()

    def abort_if_overdue(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent or (self.busy and not unsent):
            self.touch()
        self._unsent = unsent
        if time.monotonic() > self.active_at + (STALL_SECONDS if unsent else IDLE_SECONDS):
            self.transport.abort()


class BoundedServer(uvicorn.Server):
    """It accepts one connection at a time, since asyncio takes a whole backlog before any can be closed."""

    def __init__(self, config: uvicorn.Config, listener: socket.socket) -> None:
        super().__init__(config)
        self._listener = listener
        self._connections: list[Connection] = []

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._listener.setblocking(False)
        self._accepting = asyncio.create_task(self._accept_all())

    async def on_tick(self, counter: int) -> bool:
        for connection in self._open():
            connection.abort_if_overdue()
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._accepting.cancel()
        asyncio.get_running_loop().call_later(0.5, self._abort_all)
        await super().shutdown()
        self._abort_all()

    def _open(self) -> list[Connection]:
        self._connections = [each for each in self._connections if each.socket.fileno() != -1]
        return self._connections

    def _abort_all(self) -> None:
        for connection in self._open():
            connection.transport.abort()

    async def _accept_all(self) -> None:
        while True:
            try:
                await self._accept()
            except OSError:  # The client has left already, or the process has no file to spare.
                await asyncio.sleep(0.01)

    async def _accept(self) -> None:
        loop = asyncio.get_running_loop()
        connection = Connection((await loop.sock_accept(self._listener))[0])
        idle = sorted((each for each in self._open() if not each.busy), key=lambda each: -each.active_at)
        for oldest in idle[MAX_IDLE - 1 :]:
            oldest.transport.abort()
        protocol = partial(H11Protocol, self.config, self.server_state, {"connection": connection})
        connection.transport, _ = await loop.connect_accepted_socket(protocol, connection.socket)
        self._connections.append(connection)
