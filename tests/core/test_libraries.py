import os
import sys
from types import SimpleNamespace

import pytest

from fewcam.core import libraries


@pytest.mark.parametrize("fresh", [True, False])
def test_a_windows_that_lacks_the_cpp_runtime_borrows_qts(tmp_path, monkeypatch, fresh):
    """Folders that are added are searched before the system's own, whose copy may be newer."""
    for folder in ("System32", "PyQt6/Qt6/bin"):
        (tmp_path / folder).mkdir(parents=True)
    if not fresh:
        (tmp_path / "System32" / "msvcp140_1.dll").touch()
    added, qt = [], SimpleNamespace(submodule_search_locations=[str(tmp_path / "PyQt6")])
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    monkeypatch.setattr(libraries, "find_spec", lambda name: qt)
    monkeypatch.setattr(os, "add_dll_directory", added.append, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    libraries.lend_cpp_runtime()
    monkeypatch.undo()
    assert added == [str(tmp_path / "PyQt6/Qt6/bin")] * fresh
