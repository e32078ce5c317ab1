"""Behind a real nginx on loopback."""

import contextlib
import os
import shutil
import socket
import ssl
import subprocess

import pytest
from websockets.exceptions import InvalidStatus

from fewcam.app.server.uploads import MAX_UPLOAD_BYTES
from helpers.browser import phone
from helpers.command import wait_for
from helpers.data import CHECKOUT, need, photographs
from helpers.serving import Served, next_message

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
EXAMPLES = CHECKOUT / "docs" / "examples"


@contextlib.contextmanager
def nginx(folder, site):
    """Gives the port that it put in the place of 443. It logs as Debian's does, unless the site says otherwise."""
    need(NGINX, "nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
        f"http {{ access_log access.log; {scratch}\n{site.replace('listen 443', f'listen 127.0.0.1:{port}')} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            wait_for(lambda: (folder / "nginx.pid").exists() or process.poll())
            yield port
        finally:
            process.kill()


def test_a_bare_proxy_pass_lets_nobody_in_without_the_token(start, tmp_path):
    server = start()
    with nginx(tmp_path, f"server {{ listen 443; location / {{ proxy_pass {server.base}; }} }}") as port:
        proxied = Served(None, f"http://127.0.0.1:{port}/?{server.query}")
        for method, path in (("GET", "/"), ("GET", "/api/health"), ("GET", "/preview.mjpg"), ("POST", "/api/undo")):
            assert [proxied.ask(method, path, token=token)[0] for token in (False, True)] == [401, 200]


def test_the_manuals_configuration_carries_the_page_the_examples_and_uploads_and_logs_no_token(start, tmp_path):
    need(shutil.which("openssl"), "openssl")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*certify.split(), "-keyout", "fewcam.key", "-out", "fewcam.crt"], cwd=tmp_path, check=True)
    server, lime = start(), photographs("Lime")[0]
    site = (EXAMPLES / "nginx.conf").read_text().replace("/etc/ssl", str(tmp_path)).replace("8720", str(server.port))
    with nginx(tmp_path, site) as port, phone("ignore-certificate-errors") as browser:
        trust = ssl.create_default_context(cafile=tmp_path / "fewcam.crt")
        proxied = Served(None, f"https://127.0.0.1:{port}/fewcam/?{server.query}", trust)
        assert proxied.ask("GET", "/frame.jpg", token=False)[0] == 401
        with pytest.raises(InvalidStatus, match="401"):
            proxied.socket(token=False)
        with proxied.socket() as stream:
            assert next_message(stream, "result")["source"] == "demo"
        environment = os.environ | {"CURL_CA_BUNDLE": str(tmp_path / "fewcam.crt"), "no_proxy": "*"}
        subprocess.run(["sh", EXAMPLES / "teach.sh", proxied.link, lime, lime], env=environment, check=True)
        assert proxied.ask("POST", "/api/predict", lime.read_bytes().ljust(MAX_UPLOAD_BYTES))[1]["best"] == "mug"
        assert "20 MB" in proxied.ask("POST", "/api/predict", bytes(MAX_UPLOAD_BYTES + 1))[1]["detail"]

        browser.get((EXAMPLES / "sketch.html").as_uri())
        browser.find_element("id", "link").send_keys(proxied.link, "\n")
        wait_for(lambda: browser.execute_script("return video.naturalWidth"))
        browser.get(proxied.link)
        wait_for(lambda: browser.find_element("id", "preview").get_property("naturalWidth"))
        browser.find_element("css selector", ".teach").click()
        wait_for(lambda: browser.find_element("css selector", ".amount").text not in ("", "1 shot"))

        server.process.stop()
        assert proxied.ask("GET", "/api/health")[0] == 502
        wait_for(lambda: "fewcam cannot be reached." in browser.find_element("id", "answer").text)
    assert [server.token in (tmp_path / name).read_text() for name in ("access.log", "error.log")] == [False, False]
