import pytest

from fewcam.app.session.launch import Flags, last_or_new_project
from fewcam.app.session.preferences import Preferences, read_preferences, write_preferences
from fewcam.core.workflow.project import Project


def start(*recent):
    project, remark = last_or_new_project(Preferences(recent=tuple(map(str, recent))), Flags())
    project.close()
    return project.path, remark


def test_the_first_start_makes_a_project_and_the_next_reopens_it(home):
    assert start() == (home / "My project.fewcam", None)
    assert start(home / "My project.fewcam") == (home / "My project.fewcam", None)


def test_a_second_window_gets_a_project_of_its_own(home):
    first, _ = start()
    with Project(first, write=True):
        second, remark = start(first)
    assert second == home / "My project 2.fewcam"
    assert "open in another fewcam window" in remark


def test_a_last_project_that_has_gone_is_not_made_again(tmp_path):
    assert "is no longer there" in start(tmp_path / "gone.fewcam")[1]
    assert not (tmp_path / "gone.fewcam").exists()


@pytest.mark.parametrize("text", ["", "[1]", '{"countdown": "soon"}'])
def test_damaged_preferences_do_not_stop_a_start(home, text):
    write_preferences(Preferences(recent=("a",), mirror=True))
    assert read_preferences() == Preferences(recent=("a",), mirror=True)
    (home / "preferences.json").write_text(text)
    assert read_preferences() == Preferences()
