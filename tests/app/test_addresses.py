import pytest

from fewcam.app.addresses import is_remote, without_secrets


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("rtsp://admin:hunter2@cam.test:554/live", "rtsp://cam.test:554/live"),
        ("rtsp://admin:p@ss/w#rd@cam.test/live", "rtsp://cam.test/live"),
        ("http://cam.test/video?user=a&pwd=hunter2&size=2", "http://cam.test/video?user=a&pwd=&size=2"),
        ("rtsp://cam.test/user=a_password=hunter2", "rtsp://cam.test/user=a_password="),
        ("https://cam.test/v?access_token=hunter2", "https://cam.test/v?access_token="),
        ("http://cam.test:8080/video@2x.mjpg", "http://cam.test:8080/video@2x.mjpg"),
    ],
)
def test_secrets_go_and_the_rest_stays(given, kept):
    assert without_secrets(given) == kept


def test_a_windows_share_is_remote_and_a_drive_is_not():
    assert is_remote(r"\\server\films\a.mp4")
    assert not is_remote(r"C:\films\a.mp4")
