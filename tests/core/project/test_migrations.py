"""A file of the first release, opened by a fewcam that has further steps."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from fewcam.core.errors import ProjectError
from fewcam.core.project import migrations
from fewcam.core.workflow.project import Project
from helpers.interface import RELEASE

NOTES = "CREATE TABLE notes (text); INSERT INTO notes SELECT name FROM classes"


@pytest.fixture
def old(tmp_path):
    return shutil.copyfile(RELEASE / "project.fewcam", tmp_path / "old.fewcam")


def add_steps(monkeypatch, *steps):
    """Returns the format before them."""
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, *steps])
    return migrations.latest_format() - len(steps)


def format_and_tables(path):
    with closing(sqlite3.connect(path)) as sql:
        return migrations.format_of(sql), {name for (name,) in sql.execute("SELECT name FROM sqlite_master")}


@pytest.mark.parametrize("write", [False, True])
def test_a_writer_migrates_the_file_and_a_reader_leaves_it_as_it_is(old, monkeypatch, write):
    before, base = old.read_bytes(), add_steps(monkeypatch, NOTES)
    with Project(old, write=write) as project, project.database.reading() as sql:
        assert sorted(sql.execute("SELECT text FROM notes")) == [("=Limões",), ("Bananas",)]
    assert format_and_tables(old)[0] == base + 1 if write else old.read_bytes() == before


@pytest.mark.parametrize("write", [False, True])
def test_a_step_may_rebuild_a_table_and_change_rows(old, monkeypatch, write):
    with Project(old) as project:
        pictures = [project.jpeg(shot) for shot in project.contents().shot_ids]
    before = old.read_bytes()
    add_steps(
        monkeypatch,
        """CREATE TABLE wider (id INTEGER PRIMARY KEY AUTOINCREMENT, class, origin, burst, digest, thumbnail, zone);
        INSERT INTO wider SELECT *, 1 FROM shots; DROP TABLE shots; ALTER TABLE wider RENAME TO shots;
        UPDATE classes SET name = 'class ' || number""",
    )
    with Project(old, write=write) as project:
        assert all(entry.name == f"class {entry.number}" for entry in project.contents().classes)
        assert [project.jpeg(shot) for shot in project.contents().shot_ids] == pictures != []
    assert (old.read_bytes() != before, list(old.parent.iterdir())) == (write, [old])


def test_a_step_that_fails_is_rolled_back_whole_and_the_ones_before_it_stay(old, monkeypatch):
    base = add_steps(monkeypatch, NOTES, "CREATE TABLE half (way); DROP TABLE absent")
    with pytest.raises(ProjectError, match="no such table"):
        Project(old, write=True)
    version, tables = format_and_tables(old)
    assert (version, tables & {"notes", "half"}) == (base + 1, {"notes"})


def test_a_new_file_has_the_tables_of_a_migrated_one_and_shrinks_when_shots_go(old, tmp_path):
    for path in (old, tmp_path / "new.fewcam"):
        with Project(path, write=True) as project, project.database.reading() as sql:
            assert sql.execute("PRAGMA auto_vacuum").fetchone() == (1,)
    assert format_and_tables(old) == format_and_tables(tmp_path / "new.fewcam")
