import contextlib

import pytest

from fewcam.app.server.listener import listen
from fewcam.app.server.server import Server
from helpers.serving import Served
from helpers.session import Client


@pytest.fixture
def start(tmp_path, fast_model, caplog):
    """Starts a server in this process, where a test can shorten its limits."""
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(contextlib.closing(Client(tmp_path / "p.fewcam", fast_model)))

        def start(host="127.0.0.1"):
            server = Server(client.session, listen(host, 0))
            stack.callback(server.stop)
            return Served(server, server.link)

        yield start
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []
