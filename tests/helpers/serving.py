"""A real `fewcam serve` on loopback."""

import contextlib
import http.client
import json
import os
import socket
import ssl
import subprocess
from urllib.parse import parse_qs, unquote, urlsplit

from websockets.sync.client import connect

from fewcam.app.private import preferences_file

from .command import FEWCAM, wait_for


class Served:
    def __init__(self, process, link, tls=None):
        url = urlsplit(link)
        self._folder, self._tls = url.path.rstrip("/"), {"context": tls} if tls else {}
        self.process, self.link, self.host, self.port = process, link, unquote(url.hostname), url.port
        self.base, self.query, self.token = link.partition("/?")[0], url.query, parse_qs(url.query)["token"][0]

    def ask(self, method, path, body=None, token=True, **headers):
        """The status, and the JSON or the bytes. A dict is sent as JSON."""
        path += f"{'&' if '?' in path else '?'}{self.query}" if token else ""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        kind = http.client.HTTPSConnection if self._tls else http.client.HTTPConnection
        with contextlib.closing(kind(self.host, self.port, timeout=300, **self._tls)) as connection:
            connection.request(method, self._folder + path, body, headers)
            response = connection.getresponse()
            data = b"" if "multipart" in response.getheader("content-type", "") else response.read()
            return response.status, json.loads(data) if data and "json" in response.getheader("content-type") else data

    def socket(self, token=True, **options):
        address = f"{self.base.replace('http', 'ws', 1)}/ws?{self.query if token else ''}"
        return connect(address, proxy=None, ssl=self._tls.get("context"), **options)

    def send(self, data):
        """A connection that has sent this, and has little room for an answer."""
        client = socket.socket()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.settimeout(60)
        client.connect((self.host, self.port))
        client.sendall(data)
        return client

    def head(self, method, path, *headers):
        """The start of a request with the token, for a plain socket."""
        return "\r\n".join([f"{method} {path}?{self.query} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()

    def classes(self):
        return {each["name"]: each["shots"] for each in self.ask("GET", "/api/classes")[1]}

    def wait_for_answers(self):
        wait_for(lambda: self.ask("GET", "/api/result")[0] == 200)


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
            own = preferences_file().with_name("certificate.pem")
            trusted = arguments[arguments.index("--certificate") + 1] if "--certificate" in arguments else own
            yield Served(process, link, ssl.create_default_context(cafile=trusted) if "https:" in link else None)
        finally:
            process.kill()
    assert "Traceback" not in project.with_suffix(".log").read_text()
