"""A program that was written against the first release keeps working."""

import pytest

from helpers.interface import REPORTS, command_line, head_options, key_paths, python_api, released


def test_every_public_name_takes_its_released_arguments():
    now = python_api()
    assert released("python").keys() - now.keys() == set()
    for name, before in released("python").items():
        if before is not None:
            positional = [parameter for parameter in before if "KEYWORD_ONLY" not in parameter]
            assert now[name][: len(positional)] == positional, name
            assert set(before) <= set(now[name]), name
            assert not [added for added in set(now[name]) - set(before) if added.endswith(" required")], name


def test_every_released_flag_is_taken_as_it_was():
    now, flags = command_line(), released("command line")
    for name, before in flags.items():
        assert now[name]["takes"] == before["takes"], name
        assert now[name]["required"] <= before["required"], name
        assert not now[name]["choices"] or set(before["choices"] or [None]) <= set(now[name]["choices"]), name
    commands = {name.split()[0] for name in flags}
    assert not [name for name in now.keys() - flags.keys() if name.split()[0] in commands and now[name]["required"]]


def test_every_released_option_of_a_head_is_still_there():
    assert set(released("head options")) <= set(head_options())


@pytest.mark.usefixtures("fast_model")
@pytest.mark.parametrize("name", [name for name in REPORTS if name != "speed"])  # Its own test checks that one.
def test_every_released_key_and_column_is_still_written(name, tmp_path):
    assert set(released(name)) - key_paths(REPORTS[name](tmp_path)) == set()
