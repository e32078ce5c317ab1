import contextlib
import ssl
import stat
from datetime import timedelta
from ipaddress import ip_address

import pytest

from fewcam.app.server import certificate, connections
from fewcam.app.server.certificate import Certificate, own_certificate
from fewcam.app.server.listener import listen, reachable_host
from fewcam.core.errors import FewcamError
from helpers import certificates
from helpers.command import fewcam, wait_for
from helpers.data import need
from helpers.serving import Served, next_message, serving


def test_the_certificate_is_kept_and_signed_anew_only_when_it_must_be(home, monkeypatch):
    first = own_certificate("192.0.2.1").fingerprint
    key = (home / "certificate-key.pem").read_bytes()
    assert stat.S_IMODE((home / "certificate-key.pem").stat().st_mode) == 0o600
    assert own_certificate("192.0.2.1").fingerprint == first
    moved = own_certificate("192.0.2.2").fingerprint
    assert first != moved == own_certificate("192.0.2.1").fingerprint
    monkeypatch.setattr(certificate, "RENEWAL", timedelta(days=900))
    assert own_certificate("192.0.2.1").fingerprint != moved
    (home / "certificate.pem").write_text("damaged")
    assert own_certificate("192.0.2.1").fingerprint
    assert (home / "certificate-key.pem").read_bytes() == key


def test_plain_http_works_from_this_computer_and_elsewhere_is_told_to_use_https(serve):
    with listen("0.0.0.0", 0) as listener:
        host = reachable_host(listener)
    need(not ip_address(host).is_loopback, "an address on a network")
    served = serve("0.0.0.0", certificate=own_certificate(host))
    with served.socket() as stream:
        assert (served.ask("GET", "/")[0], next_message(stream, "state")["task"]) == (200, "classify")
    here, elsewhere = (Served(None, f"http://{each}:{served.port}/?{served.query}") for each in ("127.0.0.1", host))
    assert (here.ask("GET", "/api/health")[0], elsewhere.ask("GET", "/")[0]) == (200, 307)
    status, reply = elsewhere.ask("POST", "/api/classes", {"name": "mug"})
    assert (status, "https://" in reply["detail"], served.classes()) == (400, True, {})


def test_handshakes_that_stall_or_fail_hold_up_nobody_and_are_closed(serve, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 2)
    served = serve(certificate=own_certificate("127.0.0.1"))
    with served.send(b"") as silent, served.send(b"\x16\x03") as stalled:
        with pytest.raises(ssl.SSLCertVerificationError):
            Served(None, served.link, ssl.create_default_context()).ask("GET", "/")
        assert served.ask("GET", "/api/health")[0] == 200
        for client in silent, stalled:
            with contextlib.suppress(ConnectionResetError):
                assert client.recv(1) == b""


def test_the_users_own_certificate_is_used_and_a_bad_one_is_refused_before_a_project_is_made(tmp_path, home):
    own, project = certificates.Certificate(tmp_path / "own.pem", "127.0.0.1"), tmp_path / "p.fewcam"
    (tmp_path / "other.pem").write_bytes(certificates.Certificate(tmp_path / "b.pem").file.read_bytes())
    with pytest.raises(FewcamError, match="Cannot use the certificate"):
        Certificate(own.file, tmp_path / "other.pem")
    refused = fewcam("serve", project, "--port", 0, "--certificate", tmp_path / "missing.pem")
    assert (refused.returncode, "Cannot read the certificate" in refused.stderr, project.exists()) == (1, True, False)
    with serving(project, "--source", "browser", "--model", "fast", "--certificate", own.file) as served:
        assert (served.link.startswith("https://"), served.ask("GET", "/api/health")[0]) == (True, 200)
    assert not (home / "certificate.pem").exists()


def test_a_connection_that_is_closed_twice_does_not_end_the_server(serve, monkeypatch):
    """uvicorn does that now and then. asyncio's transport for TLS is then unusable, though its socket is open."""
    served = serve(certificate=own_certificate("127.0.0.1"))
    trust = ssl.create_default_context(cafile=own_certificate("127.0.0.1").file)
    with trust.wrap_socket(served.send(b""), server_hostname="127.0.0.1") as client:
        client.sendall(served.head("GET", "/api/tally"))
        assert client.recv(12).endswith(b"200")
        (connection,) = served.process._server._connections
        for _ in range(2):
            served.process._loop.call_soon_threadsafe(connection._transport.close)
        monkeypatch.setattr(connections, "IDLE_SECONDS", 0.5)
        wait_for(lambda: connection.socket.fileno() == -1, 20)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 10)
    assert served.ask("GET", "/api/health")[0] == 200
