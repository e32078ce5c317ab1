from ipaddress import ip_address

import pytest

from fewcam.app.server.listener import listen
from fewcam.core.errors import FewcamError
from helpers.serving import Served, next_message


def test_every_kind_of_host_gives_a_link_that_works(start):
    for host in ("localhost", "::1", "[::1]", "0:0:0:0:0:0:0:1", "::ffff:127.0.0.1", "0.0.0.0", "::"):
        server = start(host)
        with server.socket() as stream:
            assert (server.ask("GET", "/")[0], next_message(stream, "state")["task"]) == (200, "classify")
        assert not ip_address(server.host).is_unspecified


def test_all_addresses_means_both_versions_of_ip(start):
    server = start("::")
    for host in ("127.0.0.1", "[::1]"):
        assert Served(None, f"http://{host}:{server.port}/?{server.query}").ask("GET", "/")[0] == 200


@pytest.mark.parametrize("host", ["2001:db8::5", "a..b"])
def test_a_host_that_is_not_this_computer_is_refused(host):
    with pytest.raises(FewcamError, match=f"Cannot listen on port 0 of {host}"):
        listen(host, 0)
