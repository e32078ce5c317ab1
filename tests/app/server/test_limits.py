import asyncio
import contextlib
import logging
import select
from asyncio.selector_events import BaseSelectorEventLoop

import pytest
from fastapi import FastAPI

from fewcam.app.server import connections, guard, uploads
from helpers.command import wait_for
from helpers.data import photographs
from helpers.overload import idle_clients
from helpers.serving import next_message

LIME = photographs("Lime")[0].read_bytes()


def is_closed(client, more=b""):
    try:
        client.sendall(more)
        return bool(select.select([client], [], [], 0.02)[0]) and not client.recv(2**16)
    except ConnectionError:
        return True


def half_upload(server):
    """The server's 100 Continue shows that it has a place."""
    client = server.send(server.head("POST", "/api/predict", f"Content-Length: {len(LIME)}", "Expect: 100-continue"))
    assert b" 100 " in client.recv(100)
    return client


def test_silent_and_trickling_clients_are_closed_but_a_quiet_watcher_and_a_slow_upload_stay(start, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 1)
    server = start()
    with server.socket(max_queue=None) as stream, half_upload(server) as upload, idle_clients(server, 3) as clients:
        wait_for(lambda: is_closed(clients[1], b"s"))
        wait_for(lambda: all(map(is_closed, clients)))
        upload.sendall(LIME)
        assert upload.recv(12).endswith(b"200")
        server.ask("POST", "/api/classes", {"name": "mug"})
        next_message(stream, "state", lambda state: state["classes"])


def test_a_request_whose_answer_is_slow_is_not_taken_for_idle(start, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.5)
    serve = FastAPI.__call__

    async def slowly(app, scope, receive, send):
        await asyncio.sleep(1.5)
        await serve(app, scope, receive, send)

    server = start()
    monkeypatch.setattr(FastAPI, "__call__", slowly)
    assert server.ask("GET", "/api/health")[0] == 200


def test_the_oldest_idle_connections_make_way(start, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 600)
    monkeypatch.setattr(connections, "MAX_IDLE", 5)
    server = start()
    with half_upload(server) as upload, idle_clients(server, 10) as clients:
        wait_for(lambda: all(map(is_closed, clients[:5])))
        assert not any(map(is_closed, clients[5:]))
        assert server.ask("GET", "/api/health")[0] == 200
        upload.sendall(LIME)
        assert upload.recv(12).endswith(b"200")


def test_a_client_that_stops_reading_loses_its_place(start, monkeypatch):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.5)
    monkeypatch.setattr(guard, "MAX_WATCHERS", 1)
    server = start()
    with server.send(server.head("GET", "/preview.mjpg")) as stalled:
        assert stalled.recv(12).endswith(b"200")
        assert server.ask("GET", "/preview.mjpg")[0] == 503
        wait_for(lambda: server.ask("GET", "/preview.mjpg")[0] == 200)


def test_the_slowest_upload_makes_way_and_the_others_finish(start):
    server = start()
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(half_upload(server)) for _ in range(guard.MAX_REQUESTS)]
        slowest = clients.pop(3)
        for client in clients:
            client.sendall(LIME[:-1])
        assert server.ask("GET", "/api/health")[0] == 200
        assert server.ask("POST", "/api/predict", LIME)[0] == 200
        assert slowest.recv(12).endswith(b"503")
        for client in clients:
            client.sendall(LIME[-1:])
        assert {client.recv(12)[-3:] for client in clients} == {b"200"}


def test_an_upload_that_is_late_or_abandoned_teaches_nothing(start, monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_SECONDS", 0.5)
    server = start()
    server.ask("POST", "/api/classes", {"name": "lime"})
    unfinished = server.head("POST", "/api/classes/1/shots", f"Content-Length: {len(LIME) + 1}") + LIME
    server.send(unfinished).close()
    with server.send(unfinished) as late:
        assert late.recv(12).endswith(b"408")
    assert server.classes() == {"lime": 0}


def test_it_stops_quietly_whatever_its_clients_do_and_never_logs_the_token(start, caplog):
    caplog.set_level(logging.DEBUG)
    server = start()
    with half_upload(server) as upload, server.send(server.head("GET", "/preview.mjpg")) as preview, server.socket():
        assert preview.recv(12).endswith(b"200")
        server.process.stop()
        assert is_closed(upload)
    assert [
        record for record in caplog.records if server.token in record.getMessage() and "client" not in record.name
    ] == []
    with pytest.raises(ConnectionRefusedError):
        server.ask("GET", "/")


def test_a_connection_that_is_aborted_while_it_is_accepted_does_not_end_the_listening(start, monkeypatch):
    """On Windows that raises in `sock_accept`, after which asyncio's own server closes its socket."""
    accept, faults = (
        BaseSelectorEventLoop.sock_accept,
        [OSError(64, "The specified network name is no longer available")],
    )

    async def aborted_once(loop, listener):
        if faults:
            raise faults.pop()
        return await accept(loop, listener)

    monkeypatch.setattr(BaseSelectorEventLoop, "sock_accept", aborted_once)
    assert (start().ask("GET", "/api/health")[0], faults) == (200, [])
