"""Bounds on connections. uvicorn by itself waits for ever for a first request, and for a client that does not read."""

import asyncio
import contextlib
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from functools import partial
from ipaddress import ip_address

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_IDLE = 100
"""With the guard's limits, this stays within the 256 open files that macOS gives a process."""

IDLE_SECONDS, STALL_SECONDS = 10, 30
"""How long a client may take to make a request with the token, and how long it may leave its answer unread."""

_HANDSHAKE = b"\x16"
"""The first byte of TLS, and of no HTTP request."""
_TLS_BUFFER_BYTES = 16 * 1024
"""Left to itself, asyncio holds half a megabyte of old frames for a slow client."""


class Connection:
    """The application finds it in `scope["state"]["connection"]`."""

    def __init__(self, accepted: socket.socket) -> None:
        self.socket, self.busy, self.active_at = accepted, False, time.monotonic()
        self.lacks_tls = False
        """Whether it comes from another device in plain HTTP, although the server uses HTTPS."""
        self._transport: asyncio.Transport | None = None
        self._unsent, self._is_tls = 0, False

    def open(self, protocol: Callable[[], asyncio.Protocol], tls: ssl.SSLContext | None) -> None:
        """In a task of its own, so that a slow handshake holds up nobody else."""
        self._opening = asyncio.create_task(self._open(protocol, tls))
        self._opening.add_done_callback(lambda _: self._transport or self.socket.close())

    def abort(self) -> None:
        if self._transport is None:
            self._opening.cancel()
        elif self._is_ending_tls:
            with contextlib.suppress(OSError):
                self.socket.shutdown(socket.SHUT_RDWR)
        else:
            self._transport.abort()

    @property
    def _is_ending_tls(self) -> bool:
        """Such a transport raises at any call once it has been closed twice, as uvicorn may do."""
        return self._is_tls and self._transport is not None and self._transport.is_closing()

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
        unsent = self._transport.get_write_buffer_size() if self._transport and not self._is_ending_tls else 0
        if unsent != self._unsent or (self.busy and not unsent):
            self.touch()
        self._unsent = unsent
        if time.monotonic() > self.active_at + (STALL_SECONDS if unsent else IDLE_SECONDS):
            self.abort()

    async def _open(self, protocol: Callable[[], asyncio.Protocol], tls: ssl.SSLContext | None) -> None:
        with contextlib.suppress(OSError):  # A browser that shows its warning breaks off the handshake.
            if tls and await self._first_byte() != _HANDSHAKE:
                peer = ip_address(self.socket.getpeername()[0].removeprefix("::ffff:"))
                tls, self.lacks_tls = None, not peer.is_loopback
            loop = asyncio.get_running_loop()
            self._transport, _ = await loop.connect_accepted_socket(protocol, self.socket, ssl=tls)
            self._is_tls = tls is not None
            if tls and not self._is_ending_tls:
                self._transport.set_write_buffer_limits(_TLS_BUFFER_BYTES)

    async def _first_byte(self) -> bytes:
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self.socket, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(self.socket)
        return self.socket.recv(1, socket.MSG_PEEK)


class BoundedServer(uvicorn.Server):
    """It accepts one connection at a time, since asyncio takes a whole backlog before any can be closed."""

    def __init__(self, config: uvicorn.Config, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        super().__init__(config)
        self._listener, self._tls = listener, tls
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
            connection.abort()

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
            oldest.abort()
        protocol = partial(H11Protocol, self.config, self.server_state, {"connection": connection})
        connection.open(protocol, self._tls)
        self._connections.append(connection)
        await asyncio.sleep(0)  # With a backlog, accepting never waits, and nothing else would get a turn.
