"""Kills, full disks and damaged files."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from fewcam.core.data.examples import Example
from fewcam.core.errors import ProjectError
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project import contents, database
from fewcam.core.project.file import Burst
from fewcam.core.project.importing import Import
from fewcam.core.project.migrations import MIGRATIONS
from fewcam.core.workflow.project import Project
from helpers import killing
from helpers.command import json_lines
from helpers.data import photographs, plain

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


@pytest.fixture
def path(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        for file in photographs("Lime")[:4]:
            project.add_shot(1, read_picture(file), Burst("key"))
    return project.path


def shots_in(path):
    with Project(path) as project:
        return len([project.picture(shot) for shot in project.contents().shot_ids])


@posix
def test_a_hundred_kills_lose_no_acknowledged_shot_and_corrupt_nothing(tmp_path):
    command = [sys.executable, "-P", killing.__file__, tmp_path / "p.fewcam", photographs("Lime")[0], "100"]
    rounds, before = json_lines(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout), 0
    for each in rounds:
        assert each["sound"]
        assert each["shots"] - before - each["acknowledged"] in (0, 1)
        before = each["shots"]
    assert (len(rounds), before) == (100, shots_in(tmp_path / "p.fewcam"))
    assert before > 0
    assert any(each["cut"] for each in rounds), "no kill struck inside a transaction"


def test_a_crash_before_any_statement_that_makes_a_project_leaves_a_file_that_can_be_taught(tmp_path, monkeypatch):
    (tmp_path / "new").mkdir()
    crashes, connect = [], database._connect

    def keep_what_a_crash_would_leave(_statement):
        folder = tmp_path / f"crash {len(crashes)}"
        crashes.append(shutil.copytree(tmp_path / "new", folder, ignore=shutil.ignore_patterns("*.lock")) / "p.fewcam")

    def traced(address):
        connection = connect(address)
        connection.set_trace_callback(keep_what_a_crash_would_leave)
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(database, "_connect", traced)
        Project(tmp_path / "new" / "p.fewcam", write=True).close()
    assert len({path.stat().st_size for path in crashes}) > len(MIGRATIONS) + 1, "some stage was never seen"
    for path in crashes:
        with Project(path, write=True) as project:
            project.add_shot(1, plain(0), Burst("key"))
            with project.database.reading() as sql:
                assert sql.execute("PRAGMA auto_vacuum").fetchone() == (1,)
        assert shots_in(path) == 1


@pytest.mark.parametrize("script", ["CREATE TABLE theirs (a)", "PRAGMA application_id = 7", "PRAGMA user_version = 3"])
def test_the_database_of_another_program_is_left_as_it_is_however_little_it_holds(tmp_path, script):
    with closing(sqlite3.connect(path := tmp_path / "theirs.fewcam")) as sql:
        sql.executescript(script)
    before = path.read_bytes()
    with pytest.raises(ProjectError, match="not a fewcam project"):
        Project(path, write=True)
    assert path.read_bytes() == before


def test_a_full_disk_refuses_the_shot_keeps_the_rest_and_takes_more_once_there_is_room(path):
    picture = read_picture(photographs("Banana")[0])
    with Project(path, write=True) as project:
        with project.database.reading() as sql:
            sql.execute("PRAGMA max_page_count = 1")
        with pytest.raises(ProjectError, match=r"is full, so the last change was not saved"):
            project.add_shot(2, picture, Burst("key"))
        assert (len(project.contents().classes), project.contents().undo, shots_in(path)) == (1, None, 4)
        with project.database.reading() as sql:
            sql.execute("PRAGMA max_page_count = 100000")
        project.add_shot(2, picture, Burst("key"))
    assert shots_in(path) == 5


@posix
def test_a_read_only_project_can_be_read_and_says_why_it_cannot_be_written(path):
    script = """if 1:
        import os, sys, pathlib
        from fewcam.core.errors import ProjectError
        from fewcam.core.workflow.project import Project
        os.chdir(sys.argv[1])
        Project(pathlib.Path("p.fewcam")).close()  # Whatever this imports is out of reach after the chroot.
        if os.geteuid() == 0:
            os.chroot(".")
            os.seteuid(65534)
        print(len(Project(pathlib.Path("p.fewcam")).contents().shot_ids))
        try:
            Project(pathlib.Path("p.fewcam"), write=True)
        except ProjectError as error:
            print(error)
    """
    before = path.read_bytes()
    for file, folder in ((0o444, 0o777), (0o666, 0o555)):
        path.chmod(file)
        path.parent.chmod(folder)
        done = subprocess.run([sys.executable, "-c", script, path.parent], capture_output=True, text=True)
        path.parent.chmod(0o755)
        assert done.stdout.startswith("4\n"), done.stderr
        assert "read-only" in done.stdout
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("kept", [1, 50, 100, 4096, 50_000, -4096, -100, -1])
@pytest.mark.parametrize("write", [False, True])
def test_a_truncated_project_is_named_and_left_as_it_is(path, kept, write):
    path.write_bytes(cut := path.read_bytes()[:kept])
    with pytest.raises(ProjectError, match=r"cut short|not a fewcam project"):
        Project(path, write=write)
    assert path.read_bytes() == cut


def test_a_reader_that_holds_the_file_costs_a_message_and_no_data(path):
    with Project(path, write=True) as project, closing(sqlite3.connect(path, isolation_level=None)) as other:
        with project.database.reading() as sql:
            sql.execute("PRAGMA busy_timeout = 50")
        other.executescript("BEGIN; SELECT * FROM shots;")
        with pytest.raises(ProjectError, match="Another program is holding"):
            project.add_shot(1, plain(0), Burst("key"))
        other.rollback()
        project.add_shot(1, plain(0), Burst("key"))
    assert shots_in(path) == 5


def test_past_the_limits_nothing_more_is_added(path, monkeypatch):
    monkeypatch.setattr(contents, "MAX_SHOTS", 5)
    monkeypatch.setattr(contents, "MAX_CLASSES", 2)
    with Project(path, write=True) as project:
        with pytest.raises(ProjectError, match="3 classes, and a project's limit is 2"):
            next(Import(project).steps([Example(name, plain(0)) for name in "abc"], pytest.fail))
        project.add_shot(2, plain(0), Burst("key"))
        with pytest.raises(ProjectError, match="6 shots, and a project's limit is 5"):
            project.add_shot(2, plain(0), Burst("key"))
        with pytest.raises(ProjectError, match="3 classes"):
            project.add_class(3)
        assert len(project.contents().classes) == 2
    assert shots_in(path) == 5
