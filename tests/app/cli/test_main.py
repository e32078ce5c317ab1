import logging
import sys
import threading

import pytest

from fewcam.app import log
from fewcam.app.cli import main


@pytest.fixture(autouse=True)
def logging_as_it_was(monkeypatch):
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log.logger, name, getattr(log.logger, name))
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)


def test_patterns_are_expanded_as_a_unix_shell_would(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b [1].jpg", "a.jpg", "c.png"):
        (tmp_path / name).touch()
    given = ["*.jpg", "b [1].*", "*.gif", "--label", "*", "camera:0?size=640x480"]
    assert main.expanded(given) == ["a.jpg", "b [1].jpg", "b [1].jpg", *given[2:]]


def test_an_unexpected_error_names_the_log_which_has_its_traceback_and_no_password(monkeypatch, capsys):
    def broken(arguments):
        raise KeyError("rtsp://admin:" + "hunter2@cam.test/live")

    monkeypatch.setattr(main, "run", broken)
    monkeypatch.setattr(sys, "argv", ["fewcam"])
    with pytest.raises(SystemExit, match="1"):
        main.main()
    (said,), logged = capsys.readouterr().err.splitlines(), log.log_path().read_text(encoding="utf-8")
    assert str(log.log_path()) in said
    assert "in broken" in logged
    assert "admin:hunter2" not in said + logged


def test_the_log_rotates(monkeypatch, home):
    monkeypatch.setattr(log, "MAX_BYTES", 1000)
    log.start_log()
    for _ in range(200):
        logging.getLogger("fewcam").info("A message")
    assert [path.stat().st_size <= 1000 for path in home.iterdir()] == [True] * 3
