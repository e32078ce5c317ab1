import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from fewcam.core.errors import ProjectError, UsageError
from fewcam.core.pictures.zone import Zone
from fewcam.core.workflow.project import Project
from helpers.data import data

GATE = Zone.of_percentages("gate", (10, 20, 30, 40))


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        ((1, 2, 3), "left, top, width and height"),
        ((1, 2, 3, "x"), "left, top, width and height"),
        ((1, 2), "from 3 to 100 corners"),
        ((80, 0, 30, 10), "inside the picture"),
        ((0, 0, "nan", 10), "inside the picture"),
        ((50, 50, -10, 10), "too thin"),
        ((0, 0, 50, 50, 100, 100), "too thin"),
    ],
)
def test_a_bad_outline_is_refused_with_its_cause(numbers, cause):
    with pytest.raises(UsageError, match=f"“gate”.*{cause}"):
        Zone.of_percentages("gate", numbers)


def test_nothing_outside_a_polygon_reaches_its_picture():
    frame = np.random.default_rng(0).integers(0, 255, (100, 200, 3), np.uint8)
    other, triangle = frame.copy(), Zone.of_percentages("a", (0, 0, 50, 0, 0, 100)).region
    other[60:, 50:] = 0
    assert np.array_equal(triangle.cut(frame), triangle.cut(other))
    assert np.array_equal(triangle.cut(frame)[:40, :40], frame[:40, :40])
    assert np.array_equal(GATE.region.cut(frame), frame[20:60, 20:80])


def test_a_removed_class_leaves_its_zones_and_undo_brings_it_back(tmp_path):
    with Project(tmp_path / "p.fewcam", write=True) as project:
        project.add_class(1), project.add_class(2)
        project.set_zones([zone := Zone("gate", GATE.points, frozenset({1, 2}), expected=2)])
        project.remove_class(2)
        assert project.zones() == (Zone("gate", GATE.points, frozenset({1})),)
        with pytest.raises(ProjectError, match="no class 2"):
            project.set_zones([zone])
        with pytest.raises(UsageError, match="Two zones are called “gate”"):
            project.set_zones([GATE, Zone(" gate", GATE.points)])
        project.undo()
        assert project.zones() == (zone,)
        project.undo()
        assert project.zones() == ()


def rows(path):
    with closing(sqlite3.connect(path)) as sql:
        tables = [name for (name,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: sql.execute(f"SELECT * FROM {name}").fetchall() for name in tables}


@pytest.mark.parametrize("name", ["format-1", "window-1", "format-2-detect", "format-2-hands", "format-2-inspect"])
def test_a_released_file_is_read_in_place_and_migrated_whole(name, tmp_path):
    path = shutil.copyfile(data("released", f"{name}.fewcam"), tmp_path / "old.fewcam")
    released, before = path.read_bytes(), rows(path)
    with Project(path) as project, project.database.reading() as sql:
        assert sql.execute("PRAGMA database_list").fetchone()[2] == str(path)  # A copy would have no name.
    with Project(path) as project:
        contents, settings = project.contents(), project.settings
    assert (path.read_bytes(), contents.zones, settings.hold) == (released, (), 0)

    with Project(path, write=True) as project:
        assert (project.contents(), project.settings) == (contents, settings)
        project.set_zones([GATE])
    after = rows(path)
    assert {table: after[table] for table in before} == before
    with Project(path) as project, project.database.reading() as sql:
        assert sql.execute("PRAGMA user_version").fetchone()[0] >= 3
    with Project(path) as project:
        assert project.zones() == (GATE,)
