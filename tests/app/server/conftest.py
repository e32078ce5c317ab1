import contextlib
import shutil
import ssl

import pytest
from PIL import Image, ImageOps

from fewcam.app.server.listener import listen
from fewcam.app.server.server import Server
from fewcam.core import open_project
from helpers.browser import camera_flags, phone
from helpers.data import photographs
from helpers.page import Page
from helpers.serving import Served
from helpers.session import Client


@pytest.fixture
def serve(tmp_path, fast_model, caplog):
    """Serves tmp_path's p.fewcam in this process, where a test can shorten the limits. `client` is the host's user."""
    with contextlib.ExitStack() as stack:

        def serve(host="127.0.0.1", client=None, port=0, certificate=None, remote_actions=False, **flags):
            client = client or stack.enter_context(
                contextlib.closing(Client(tmp_path / "p.fewcam", fast_model, **flags))
            )
            server = Server(client.session, listen(host, port), certificate=certificate, remote_actions=remote_actions)
            stack.callback(server.stop)
            served = Served(server, server.link, certificate and ssl.create_default_context(cafile=certificate.file))
            served.client = client
            return served

        yield serve
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


@pytest.fixture
def start(serve):
    """Starts one more server for the same session."""
    servers = []

    def start(host="127.0.0.1", **options):
        servers.append(serve(host, servers[0].client if servers else None, **options))
        return servers[-1]

    return start


@pytest.fixture(scope="session")
def _shop(tmp_path_factory):
    project = open_project(tmp_path_factory.mktemp("shop") / "p.fewcam", model="fast", crops=1, strictness=0)
    for name, product in {"<b>x": "Lime", "tomato": "Vine-Tomato"}.items():
        project.teach(name, *photographs(product)[:3])
    return project.path


@pytest.fixture
def shop(_shop, tmp_path):
    """It knows limes, under the name `<b>x`, and tomatoes."""
    return shutil.copyfile(_shop, tmp_path / "p.fewcam")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its camera shows a lime."""
    video = tmp_path_factory.mktemp("camera") / "lime.mjpeg"
    ImageOps.fit(Image.open(photographs("Lime")[0]), (320, 240)).save(video, "JPEG")
    with phone(*camera_flags(video), "ignore-certificate-errors") as browser:
        yield browser


@pytest.fixture
def visit(browser, serve):
    """Opens a server's page. Afterwards, the script must have had no error."""
    yield lambda served: Page(browser, served.link)
    browser.get("about:blank")
    assert [entry["message"] for entry in browser.get_log("browser") if entry["source"] != "network"] == []
