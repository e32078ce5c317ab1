import pytest

from fewcam.app.addresses import is_remote, scrubbed, without_secrets
from fewcam.app.sources.source import parse_source
from fewcam.core.errors import UsageError


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("rtsp://admin:hunter2@cam.test:554/live", "rtsp://cam.test:554/live"),
        ("rtsp://admin:p@ss/w#rd@cam.test/live", "rtsp://cam.test/live"),
        ("http://cam.test/video?u=admin&p=hunter2", "http://cam.test/video"),
        ("http://cam.test/video?aHVudGVyMg==", "http://cam.test/video"),
        ("http://cam.test/video#hunter2", "http://cam.test/video"),
        ("http://cam.test:80?u=me@mail.test&p=hunter2", "http://cam.test:80"),
        ("http://me:pw@cam.test/video?p=hunter@2", "http://cam.test/video"),
        ("http://[::1]:80/video?u=me@mail.test&p=hunter2", "http://[::1]:80/video"),
        ("rtsp://me:p@ss/w?rd=1@cam.test/live", "rtsp://cam.test/live"),
        ("rtsp://me@mail.test:hunter2@cam.test", "rtsp://cam.test"),
        ("rtsp://cam.test/user=a_password=hunter2", "rtsp://cam.test/user="),
        ("http://cam.test:8080/video@2x.mjpg", "http://cam.test:8080/video@2x.mjpg"),
    ],
)
def test_secrets_go_and_the_rest_stays(given, kept):
    assert without_secrets(given) == kept
    assert scrubbed(f"Lost {given}. KeyError('{given} 3')").startswith(f"Lost {kept}. KeyError('{kept}")
    assert "hunter" not in scrubbed(f"Lost {given}. KeyError('{given} 3')")


@pytest.mark.parametrize(
    "typed", ["admin:hunter2@cam.test/live", "cam.test/v?p=hunter2", "rtmp://cam.test/v?p=hunter2"]
)
def test_a_mistyped_address_is_refused_without_its_secrets(typed):
    with pytest.raises(UsageError, match=r"cam\.test/\w+: a stream's address starts with"):
        parse_source(typed, pytest.fail)


def test_an_address_that_was_taken_for_a_path_is_scrubbed_too():
    assert scrubbed("There is no http:/me:hunter2@cam.test/v?p=hunter2.") == "There is no http://cam.test/v."


def test_a_windows_share_is_remote_and_a_drive_is_not():
    assert is_remote(r"\\server\films\a.mp4")
    assert not is_remote(r"C:\films\a.mp4")
