"""A command that is refused changes nothing."""

import shutil

import click
import pytest

from fewcam.app.cli.main import fewcam, run
from fewcam.core.project import contents
from fewcam.core.workflow.project import Project
from helpers.data import class_folders
from helpers.interface import RELEASE


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(class_folders(tmp_path / "work" / "fruit", ["Garlic", "Lime"], slice(2)).parent)
    shutil.copyfile(RELEASE / "project.fewcam", "old.fewcam")
    (tmp_path / "work" / "bad.jpg").write_text("no picture")
    return tmp_path / "work"


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("project", ["old.fewcam", "new.fewcam", "more/new.fewcam"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fruit --line 50,0,50,100", "does not apply"),
        ("fruit --model ./absent", "no model"),
        ("bad.jpg --label a --strictness 0.9", "Cannot read bad.jpg"),
        ("fruit --region 0,0,50,50 --region 50,50,50,50", "takes one value"),
    ],
)
def test_a_refused_teach_leaves_every_file_as_it_was(folder, capsys, project, arguments, message):
    before = files(folder)
    assert run(["teach", project, *arguments.split()]) in (1, 2)
    assert (message in capsys.readouterr().err, files(folder) == before) == (True, True)


def test_so_does_one_for_another_task(folder, capsys):
    before = files(folder)
    assert run(["teach", "old.fewcam", "fruit", "--task", "inspect", "--label", "good"]) == 2
    assert ("Start a new project" in capsys.readouterr().err, files(folder) == before) == (True, True)


@pytest.mark.parametrize(("limit", "value"), [("MAX_SHOTS", 6), ("MAX_CLASSES", 3)])
def test_so_does_one_that_passes_a_limit_with_what_the_project_has(folder, capsys, monkeypatch, limit, value):
    monkeypatch.setattr(contents, limit, value)
    before = files(folder)
    assert run(["teach", "old.fewcam", "fruit"]) == 1
    assert (f"limit is {value}" in capsys.readouterr().err, files(folder) == before) == (True, True)


def test_a_blank_file_is_taught_and_repeats_do_not_count_towards_a_limit(folder, monkeypatch, fast_model):
    monkeypatch.setattr(contents, "MAX_SHOTS", 4)
    (folder / "blank.fewcam").touch()
    assert [run(["teach", "blank.fewcam", "fruit", "--model", "fast", "--crops", "1"]) for _ in range(2)] == [0, 0]
    with Project(folder / "blank.fewcam") as project:
        assert len(project.contents().shot_ids) == 4


def test_every_option_that_takes_one_value_is_refused_twice(folder, capsys):
    single = [
        (name, option)
        for name, command in fewcam.commands.items()
        for option in command.params
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag)
    ]
    assert {name for name, option in single if option.name == "region"} >= {"live", "teach", "predict", "evaluate"}
    for name, option in single:
        assert run([name, option.opts[0], "1", f"{option.opts[-1]}=2"]) == 2
        assert "takes one value, and was given 2 times" in capsys.readouterr().err
