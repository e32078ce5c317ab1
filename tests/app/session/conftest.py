import pytest

from helpers.cameras import plug_in
from helpers.command import wait_for
from helpers.session import Client


@pytest.fixture
def open_session(tmp_path, fast_model, monkeypatch):
    plug_in(monkeypatch, {})
    clients = []

    def open_session(**flags):
        clients.append(Client(tmp_path / "p.fewcam", fast_model, **flags))
        return clients[-1]

    yield open_session
    for client in clients:
        client.close()


@pytest.fixture
def client(open_session):
    """On the demo scene, with its model in use."""
    client = open_session()
    wait_for(lambda: client.session.snapshot.answer)
    return client
