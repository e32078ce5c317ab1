"""A real `fewcam serve` on loopback."""

import contextlib
import http.client
import json
import os
import subprocess
from urllib.parse import urlsplit

from websockets.sync.client import connect

from .command import FEWCAM, wait_for


class Served:
    def __init__(self, process, link):
        url = urlsplit(link)
        self.process, self.link, self.host, self.port, self.token = process, link, url.hostname, url.port, url.query[6:]
        self.base = f"http://{url.netloc}"

    def ask(self, method, path, body=None, **headers):
        """The status, and the JSON or the bytes. A dict is sent as JSON."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        with contextlib.closing(http.client.HTTPConnection(self.host, self.port, timeout=90)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            data = b"" if "multipart" in response.getheader("content-type", "") else response.read()
            return response.status, json.loads(data) if data and "json" in response.getheader("content-type") else data

    def socket(self, query="", **options):
        return connect(f"ws://{self.host}:{self.port}/ws{query}", proxy=None, **options)

    def classes(self):
        return {each["name"]: each["shots"] for each in self.ask("GET", f"/api/classes?token={self.token}")[1]}

    def wait_for_answers(self):
        wait_for(lambda: self.ask("GET", f"/api/result?token={self.token}")[0] == 200)


def next_message(socket, kind, wanted=lambda message: True):
    return wait_for(lambda: (message := json.loads(socket.recv(60)))["type"] == kind and wanted(message) and message)


@contextlib.contextmanager
def serving(project, *options, command=(FEWCAM,), **environment):
    arguments = [*command, "serve", str(project), "--port", "0", *map(str, options)]
    with (
        project.with_suffix(".log").open("w") as log,
        subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | environment
        ) as process,
    ):
        try:
            link = process.stdout.readline().strip()
            assert link, project.with_suffix(".log").read_text()
            yield Served(process, link)
        finally:
            process.kill()
    assert "Traceback" not in project.with_suffix(".log").read_text()
